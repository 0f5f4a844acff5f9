rule score:
    """Score the selectors."""
    input:
        matrices=keyed(FOLDER.matrices, STUDY.pairs),
        tasks=keyed(FOLDER.tasks, STUDY.datasets),
    output:
        own_scores=FOLDER.own_scores,
        tables=tables_of("selection"),
    log:
        "logs/score.log",
    priority: 1  # the main table comes before the others
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage(
            "score",
            baseline=STUDY.baseline or next(iter(STUDY.models)),
            points={name: model.point for name, model in STUDY.models.items() if model.point},
            **SELECTING,
        ),
    shell:
        RUN
