rule load_tasks:
    """Get a benchmark and read it."""
    input:
        BIRTH,
    output:
        source=FOLDER.source(DATASET),
    log:
        "logs/load_tasks@{dataset}.log",
    localrule: True
    params:
        **stage(
            "load_tasks",
            files=lambda w: source_hash(STUDY.datasets[w.dataset].path),
            settings=lambda w: STUDY.datasets[w.dataset].model_copy(update={"limit": None, "examples": None}),
            tested=STUDY.scored,
        ),
    shell:
        RUN


rule prepare_image:
    """Build the sandbox image, unless the cache has it."""
    input:
        source=FOLDER.source(DATASET),
    output:
        image=FOLDER.image(DATASET),
    log:
        "logs/prepare_image@{dataset}.log",
    localrule: True
    params:
        **stage(
            "prepare_image",
            store=FOLDER.store,
            settings=lambda w: STUDY.datasets[w.dataset].model_copy(update={"examples": None}),
            execution=EXECUTION,
        ),
    shell:
        RUN


rule check_references:
    """Leave out tasks whose test is not to be trusted, and set time limits."""
    input:
        FOLDER.image(DATASET),
        source=FOLDER.source(DATASET),
        replies=lambda w: [FOLDER.replies(w.dataset, model) for model in STUDY.only_imported(w.dataset)],
    output:
        checked=FOLDER.checked(DATASET),
    log:
        "logs/check_references@{dataset}.log",
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage(
            "check_references",
            store=FOLDER.store,
            settings=lambda w: STUDY.datasets[w.dataset].model_copy(update={"examples": None}),
            execution=EXECUTION,
        ),
    shell:
        RUN


rule add_examples:
    """Write the tasks kept, with worked examples if the dataset asks for them."""
    input:
        checked=FOLDER.checked(DATASET),
    output:
        tasks=FOLDER.tasks(DATASET),
    log:
        "logs/add_examples@{dataset}.log",
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage(
            "add_examples",
            store=FOLDER.store,
            examples=lambda w: STUDY.datasets[w.dataset].examples,
            given=lambda w: STUDY.given_examples(w.dataset),
            execution=EXECUTION,
        ),
    shell:
        RUN
