SAMPLING = asking("sample", seeds=STUDY.seeds)


rule import_samples:
    """Read samples made elsewhere."""
    input:
        sources=lambda w: keyed(FOLDER.source, STUDY.datasets_of(w.model)),
        tests_from=lent_replies,
    output:
        replies=FOLDER.replies(*PAIR),
    log:
        "logs/import_samples@{dataset}@{model}.log",
    wildcard_constraints:
        model=one_of(name for name, model in STUDY.models.items() if model.samples),
    localrule: True
    params:
        **stage(
            "import_samples",
            files=lambda w: [source_hash(model_of(w).samples), source_hash(model_of(w).tests)],
            settings=model_of,
            datasets=lambda w: {name: STUDY.datasets[name] for name in STUDY.datasets_of(w.model)},
            seed=STUDY.seeds[0],
        ),
    shell:
        RUN


rule import_results:
    """Read a model's replies and verdicts from another study."""
    input:
        tasks=FOLDER.tasks(DATASET),
        image=FOLDER.image(DATASET),
        tests_from=lent_replies,
    output:
        replies=FOLDER.replies(*PAIR),
        judged=judged_elsewhere(*PAIR),
    log:
        "logs/import_results@{dataset}@{model}.log",
    wildcard_constraints:
        model=one_of(name for name, model in STUDY.models.items() if model.path),
    localrule: True
    params:
        **stage("import_results", files=lambda w: source_hash(model_of(w).path), settings=model_of, execution=EXECUTION),
    shell:
        RUN


rule fetch_engine_for_sample:
    """Count the missing replies. If there are any, fetch the engine and the weights."""
    input:
        after_twins(FOLDER.replies, STUDY.asked),
        after_replicas("sample"),
        tasks=FOLDER.tasks(DATASET),
    output:
        pending=temp(FOLDER.pending(*PAIR, "sample")),
    log:
        "logs/fetch_engine_for_sample@{dataset}@{model}.log",
    localrule: True
    params:
        **stage("fetch_engine_for_sample", **SAMPLING),
    shell:
        RUN


rule sample:
    """Sample programs and suites."""
    input:
        FOLDER.pending(*PAIR, "sample"),
        tasks=FOLDER.tasks(DATASET),
        tests_from=lent_replies,
    output:
        usage=FOLDER.usage(*PAIR, "sample"),
        replies=FOLDER.replies(*PAIR),
    log:
        "logs/sample@{dataset}@{model}.log",
    benchmark:
        "logs/benchmarks/sample@{dataset}@{model}.tsv"
    wildcard_constraints:
        model=PLAN.models(imported=False),
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage("sample", account=account(), **SAMPLING),
    shell:
        RUN


use rule fetch_engine_for_sample as fetch_engine_for_sample_replica with:
    input:
        after_twins(FOLDER.replies, STUDY.asked),
        tasks=share_of_tasks,
    output:
        pending=temp(of_replica("sample.pending")),
    log:
        "logs/fetch_engine_for_sample@{dataset}@{model}@{replica}.log",


use rule sample as sample_replica with:
    input:
        of_replica("sample.pending"),
        tasks=share_of_tasks,
    output:
        usage=of_replica("sample.usage.jsonl"),
        replies=temp(of_replica("replies.jsonl")),
    log:
        "logs/sample@{dataset}@{model}@{replica}.log",
    benchmark:
        "logs/benchmarks/sample@{dataset}@{model}@{replica}.tsv"


rule extract:
    """Find the code in each reply."""
    input:
        source=FOLDER.source(DATASET),
        replies=FOLDER.replies(*PAIR),
    output:
        programs=FOLDER.programs(*PAIR),
        suites=FOLDER.suites(*PAIR),
    log:
        "logs/extract@{dataset}@{model}.log",
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage("extract", store=FOLDER.store),
    shell:
        RUN
