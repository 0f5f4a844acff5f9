rule diagnose:
    """Measure why the selectors do as they do."""
    input:
        matrices=keyed(FOLDER.matrices, STUDY.pairs),
        tasks=keyed(FOLDER.tasks, STUDY.datasets),
    output:
        tables=tables_of("diagnostics"),
        claims=FOLDER.claims("diagnostics"),
    log:
        "logs/diagnose.log",
    benchmark:
        "logs/benchmarks/diagnose.tsv"
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage("diagnose", **SELECTING),
    shell:
        RUN
