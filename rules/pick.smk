rule pick:
    """Pick each task's best program, among the samples and the rounds of feedback."""
    input:
        matrices=keyed(FOLDER.matrices, STUDY.pairs),
        trajectories=keyed(FOLDER.trajectories, STUDY.backprompted),
        tasks=keyed(FOLDER.tasks, STUDY.datasets),
    output:
        picks=FOLDER.picks,
    log:
        "logs/pick.log",
    benchmark:
        "logs/benchmarks/pick.tsv"
    threads: PLAN.threads(Work.CELLS)
    resources:
        **PLAN.resources(Work.CELLS),
    params:
        **stage(
            "pick",
            store=FOLDER.store,
            settings=STUDY.pick,
            execution=EXECUTION,
            **SELECTING,
        ),
    shell:
        RUN
