from crosstest.experiments.fuzzing.views import fuzzed_shard


rule fuzz:
    """Run a shard's programs on new inputs."""
    input:
        tasks=FOLDER.tasks(DATASET),
        matrices=FOLDER.shard(*PAIR, "{shard}", SHARDS),
    output:
        fuzzed=fuzzed_shard(FOLDER.shard(*PAIR, "{shard}", SHARDS)),
    log:
        "logs/fuzz@{dataset}@{model}@{shard}.log",
    benchmark:
        "logs/benchmarks/fuzz@{dataset}@{model}@{shard}.tsv"
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage("fuzz", store=FOLDER.store, settings=STUDY.fuzzing, execution=EXECUTION),
    shell:
        RUN


rule score_fuzzing:
    """Measure what the new inputs change."""
    input:
        matrices=keyed(FOLDER.matrices, STUDY.pairs),
    output:
        tables=tables_of("fuzzing"),
    log:
        "logs/score_fuzzing.log",
    benchmark:
        "logs/benchmarks/score_fuzzing.tsv"
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage("score_fuzzing", selection=STUDY.selection),
    shell:
        RUN
