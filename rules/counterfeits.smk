from functools import partial

from crosstest.experiments.counterfeits.views import judgements_file, judging, sets_file

JUDGES = judging(STUDY, STUDY.counterfeits)
SETS, JUDGEMENTS = partial(sets_file, FOLDER), partial(judgements_file, FOLDER)
PROTOCOL = dict(counterfeits=STUDY.counterfeits, seed=STUDY.seeds[0])
JUDGING = asking("judge", **PROTOCOL)


rule mine:
    """Label programs, and build balanced sets of correct ones and counterfeits."""
    input:
        tasks=FOLDER.tasks(DATASET),
        matrices=FOLDER.matrices(*PAIR),
    output:
        sets=SETS(*PAIR),
    log:
        "logs/mine@{dataset}@{model}.log",
    benchmark:
        "logs/benchmarks/mine@{dataset}@{model}.tsv"
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage(
            "mine",
            store=FOLDER.store,
            execution=EXECUTION,
            **PROTOCOL,
        ),
    shell:
        RUN


rule fetch_engine_for_judge:
    """Count the missing answers. If there are any, fetch the engine and the weights."""
    input:
        after_twins(JUDGEMENTS, JUDGES, sampled_alike=False),
        after_replicas("judge"),
        tasks=FOLDER.tasks(DATASET),
        sets=of_every_model(SETS),
    output:
        pending=temp(FOLDER.pending(*PAIR, "judge")),
    log:
        "logs/fetch_engine_for_judge@{dataset}@{model}.log",
    localrule: True
    params:
        **stage("fetch_engine_for_judge", **JUDGING),
    shell:
        RUN


rule judge:
    """Ask one model to check, predict and repair every generator's programs."""
    input:
        FOLDER.pending(*PAIR, "judge"),
        tasks=FOLDER.tasks(DATASET),
        sets=of_every_model(SETS),
    output:
        usage=FOLDER.usage(*PAIR, "judge"),
        judgements=JUDGEMENTS(*PAIR),
    log:
        "logs/judge@{dataset}@{model}.log",
    benchmark:
        "logs/benchmarks/judge@{dataset}@{model}.tsv"
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage("judge", account=account(sampled_alike=False), execution=EXECUTION, **JUDGING),
    shell:
        RUN


use rule fetch_engine_for_judge as fetch_engine_for_judge_replica with:
    input:
        after_twins(JUDGEMENTS, JUDGES, sampled_alike=False),
        tasks=share_of_tasks,
        sets=of_every_model(SETS),
    output:
        pending=temp(of_replica("judge.pending")),
    log:
        "logs/fetch_engine_for_judge@{dataset}@{model}@{replica}.log",


use rule judge as judge_replica with:
    input:
        of_replica("judge.pending"),
        tasks=share_of_tasks,
        sets=of_every_model(SETS),
    output:
        usage=of_replica("judge.usage.jsonl"),
        judgements=temp(of_replica("judgements.jsonl")),
    log:
        "logs/judge@{dataset}@{model}@{replica}.log",
    benchmark:
        "logs/benchmarks/judge@{dataset}@{model}@{replica}.tsv"


rule score_counterfeits:
    """Score the mining and the judges."""
    input:
        sets=keyed(SETS, STUDY.pairs),
        matrices=keyed(FOLDER.matrices, STUDY.pairs),
        judgements=keyed(JUDGEMENTS, JUDGES),
        tasks=keyed(FOLDER.tasks, STUDY.datasets),
    output:
        tables=tables_of("counterfeits"),
        claims=FOLDER.claims("counterfeits"),
    log:
        "logs/score_counterfeits.log",
    benchmark:
        "logs/benchmarks/score_counterfeits.tsv"
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage("score_counterfeits", **SELECTING),
    shell:
        RUN
