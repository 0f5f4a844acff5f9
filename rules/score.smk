rule score:
    """Score the selectors."""
    input:
        each(FOLDER.matrices, STUDY.pairs),
    output:
        [FOLDER.table(name) for name in TABLES["score"]],
    log:
        "logs/score.log",
    priority: 1  # the main table comes before the diagnostics
    threads: PLAN.threads("score")
    resources:
        **PLAN.resources("score"),
    params:
        job=PLAN.param("score"),
    shell:
        RUN


rule diagnose:
    """Measure why the selectors do as they do."""
    input:
        each(FOLDER.matrices, STUDY.pairs),
        [FOLDER.tasks(dataset) for dataset in STUDY.datasets],
    output:
        [FOLDER.table(name) for name in TABLES["diagnose"]],
        FOLDER.claims("selection"),
    log:
        "logs/diagnose.log",
    threads: PLAN.threads("diagnose")
    resources:
        **PLAN.resources("diagnose"),
    params:
        job=PLAN.param("diagnose"),
    shell:
        RUN


rule simulate:
    """Simulate the theory, which needs no model."""
    input:
        BIRTH,
    output:
        [FOLDER.table(name) for name in TABLES["simulate"]],
    log:
        "logs/simulate.log",
    localrule: True
    params:
        job=PLAN.param("simulate"),
    shell:
        RUN


rule join_claims:
    """Collect each stage's claims."""
    input:
        [FOLDER.claims(stage) for stage in claim_stages(STUDY)],
    output:
        FOLDER.table("claims"),
    log:
        "logs/join_claims.log",
    localrule: True
    params:
        job=PLAN.param("join_claims"),
    shell:
        RUN
