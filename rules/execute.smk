SHARDS = PLAN.site.shards(STUDY)
EVERY_INPUT = any(experiment.every_input for experiment, _ in STUDY.experiments)


rule execute:
    """Run every program of some tasks against every case, and against the hidden test."""
    input:
        tasks=FOLDER.tasks(DATASET),
        programs=FOLDER.programs(*PAIR),
        suites=FOLDER.suites(*PAIR),
        judged=lambda w: [judged_elsewhere(w.dataset, w.model)] if model_of(w).path else [],
    output:
        matrices=FOLDER.shard(*PAIR, "{shard}", SHARDS),
    log:
        "logs/execute@{dataset}@{model}@{shard}.log",
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage("execute", store=FOLDER.store, shards=SHARDS, execution=EXECUTION, every_input=EVERY_INPUT),
    shell:
        RUN


rule join_shards:
    """Put the shards together."""
    input:
        tasks=FOLDER.tasks(DATASET),
        shards=[STUDY.shard_to_join(FOLDER.shard(*PAIR, shard, SHARDS)) for shard in range(SHARDS)],
    output:
        matrices=FOLDER.matrices(*PAIR),
    log:
        "logs/join_shards@{dataset}@{model}.log",
    localrule: True
    params:
        **stage("join_shards"),
    shell:
        RUN


rule export_samples:
    """Write each program with its verdict."""
    input:
        checked=FOLDER.checked(DATASET),
        replies=FOLDER.replies(*PAIR),
        programs=FOLDER.programs(*PAIR),
        matrices=FOLDER.matrices(*PAIR),
    output:
        samples=FOLDER.samples(*PAIR),
    log:
        "logs/export_samples@{dataset}@{model}.log",
    localrule: True
    params:
        **stage("export_samples"),
    shell:
        RUN
