from functools import partial

from crosstest.experiments.questions.views import dialogues_file


rule ask_questions:
    """Ask the reference what the calls that split the programs should return."""
    input:
        tasks=FOLDER.tasks(DATASET),
        matrices=FOLDER.matrices(*PAIR),
    output:
        dialogues=dialogues_file(FOLDER, *PAIR),
    log:
        "logs/ask_questions@{dataset}@{model}.log",
    benchmark:
        "logs/benchmarks/ask_questions@{dataset}@{model}.tsv"
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage("ask_questions", store=FOLDER.store, settings=STUDY.questions, execution=EXECUTION),
    shell:
        RUN


rule score_questions:
    """Score the selectors after each answer."""
    input:
        matrices=keyed(FOLDER.matrices, STUDY.pairs),
        dialogues=keyed(partial(dialogues_file, FOLDER), STUDY.pairs),
    output:
        tables=tables_of("questions"),
    log:
        "logs/score_questions.log",
    benchmark:
        "logs/benchmarks/score_questions.tsv"
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage("score_questions", settings=STUDY.questions, **SELECTING),
    shell:
        RUN
