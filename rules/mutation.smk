from functools import partial

from crosstest.experiments.mutation.views import strengths_file


rule mutate:
    """Run the cases that the reference passes on its mutants, and trace them on the reference."""
    input:
        tasks=FOLDER.tasks(DATASET),
        matrices=FOLDER.matrices(*PAIR),
    output:
        strengths=strengths_file(FOLDER, *PAIR),
    log:
        "logs/mutate@{dataset}@{model}.log",
    benchmark:
        "logs/benchmarks/mutate@{dataset}@{model}.tsv"
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage("mutate", store=FOLDER.store, settings=STUDY.mutation, execution=EXECUTION),
    shell:
        RUN


rule score_mutation:
    """Give mutation score and coverage against the number of suites."""
    input:
        strengths=keyed(partial(strengths_file, FOLDER), STUDY.pairs),
    output:
        tables=tables_of("mutation"),
    log:
        "logs/score_mutation.log",
    benchmark:
        "logs/benchmarks/score_mutation.tsv"
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage("score_mutation"),
    shell:
        RUN
