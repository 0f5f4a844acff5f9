SAMPLING = asking("sample", seeds=STUDY.seeds)


rule import_samples:
    """Read samples made elsewhere."""
    input:
        sources=lambda w: keyed(FOLDER.source, STUDY.datasets_of(w.model)),
    output:
        replies=FOLDER.replies(*PAIR),
    log:
        "logs/import_samples@{dataset}@{model}.log",
    wildcard_constraints:
        model=PLAN.models(imported=True),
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


rule fetch_engine_for_sample:
    """Count the missing replies. If there are any, fetch the engine and the weights."""
    input:
        after_twins(FOLDER.replies, STUDY.asked),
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
