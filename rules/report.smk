from crosstest.records.claims import CLAIMS

EMPTY_TABLES = {table.name: table.header for experiment in STUDY.idle for table in experiment.tables}
CLAIMS_FILES = [FOLDER.claims(experiment) for experiment in targets.claiming(STUDY)]


rule leave_empty:
    """Stand in for the experiments that need generated tests, in a study that has none."""
    input:
        BIRTH,
    output:
        tables=keyed(FOLDER.table, EMPTY_TABLES),
        claims=[FOLDER.claims(experiment.name) for experiment in STUDY.idle if experiment.claims],
    log:
        "logs/leave_empty.log",
    localrule: True
    params:
        **stage("leave_empty", headers=EMPTY_TABLES),
    shell:
        RUN


for experiment in STUDY.idle:
    workflow.ruleorder("leave_empty", experiment.rule)


rule join_claims:
    """Collect each stage's claims."""
    input:
        claims=CLAIMS_FILES,
    output:
        tables=tables([CLAIMS], "findings"),
    log:
        "logs/join_claims.log",
    localrule: True
    params:
        **stage("join_claims"),
    shell:
        RUN


checkpoint report:
    """Draw the figures and write the page."""
    input:
        views=[*targets.views(STUDY, FOLDER), *targets.for_the_report(STUDY, FOLDER)],
        tables=keyed(FOLDER.table, [table.name for table in targets.tables(STUDY)]),
        claims=CLAIMS_FILES,
    output:
        own_tables=tables(OWN_TABLES, "what the scores rest on"),
        typeset=directory(FOLDER.typeset),
        drawn=directory(FOLDER.drawn),
        page=report(FOLDER.report, category="findings", labels={"page": "report"}),
    log:
        "logs/report.log",
    threads: PLAN.threads(Workload.DRAWING)
    resources:
        **PLAN.resources(Workload.DRAWING),
    params:
        **stage("report", files=SELECTING["files"], study=STUDY),
    shell:
        RUN


rule figure:
    """Put one of the report's figures in its place."""
    input:
        unpack(drawn_figure),
    output:
        png=report(FOLDER.figures / "{figure}.png", category="figures", labels={"figure": "{figure}"}),
        pdf=FOLDER.figures / "{figure}.pdf",
    log:
        "logs/figures/{figure}.log",
    localrule: True
    shell:
        "cp {input.png:q} {output.png:q} 2>{log:q} && cp {input.pdf:q} {output.pdf:q} 2>>{log:q}"


rule latex:
    """Put one of the report's LaTeX tables in its place."""
    input:
        lambda w: f"{checkpoints.report.get().output.typeset}/{w.table}.tex",
    output:
        FOLDER.latex("{table}"),
    log:
        "logs/latex/{table}.log",
    localrule: True
    shell:
        "cp {input:q} {output:q} 2>{log:q}"


rule finish:
    """Mark the results complete, so that they can be archived."""
    input:
        RESULTS,
        figures,
        lambda w: FOLDER.latex_files(checkpoints.report.get().output.typeset),
    output:
        finished=FOLDER.finished,
    log:
        "logs/finish.log",
    localrule: True
    params:
        **stage(
            "finish",
            inputs=lambda w: [source_hash(str(path)) for path in STUDY.user_files],
        ),
    shell:
        RUN
