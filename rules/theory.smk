rule simulate:
    """Simulate the theory, which needs no model."""
    input:
        BIRTH,
    output:
        tables=tables_of("theory"),
    log:
        "logs/simulate.log",
    localrule: True
    params:
        **stage("simulate"),
    shell:
        RUN
