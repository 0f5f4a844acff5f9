from crosstest.experiments.pick.views import picks_file, questions_file


rule pick:
    """Pick each task's best program, among the samples and the rounds of feedback."""
    input:
        [path for _, path in STUDY.rounds_files(FOLDER)],
        matrices=keyed(FOLDER.matrices, STUDY.pairs),
        tasks=keyed(FOLDER.tasks, STUDY.datasets),
    output:
        picks=picks_file(FOLDER),
        questions=questions_file(FOLDER),
    log:
        "logs/pick.log",
    benchmark:
        "logs/benchmarks/pick.tsv"
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage(
            "pick",
            store=FOLDER.store,
            settings=STUDY.pick,
            rounds=STUDY.rounds_files(FOLDER),
            execution=EXECUTION,
            selection=STUDY.selection,
            files=lambda w: [*SELECTING["files"](w), source_hash(STUDY.pick.answers)],
        ),
    shell:
        RUN
