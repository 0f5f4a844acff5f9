from functools import partial

from crosstest.experiments.backprompting.views import backprompted, trajectories_file

BACKPROMPTED = backprompted(STUDY, STUDY.backprompting)
TRAJECTORIES = partial(trajectories_file, FOLDER)
BACKPROMPTING = asking(
    "backprompt",
    seeds=STUDY.seeds,
    backprompting=STUDY.backprompting,
    execution=EXECUTION,
    own_code=[arm.file for arm in STUDY.backprompting.arms if arm.file] if STUDY.backprompting else [],
)


rule fetch_engine_for_backprompt:
    """Count the missing requests. If there are any, fetch the engine and the weights."""
    input:
        after_twins(TRAJECTORIES, BACKPROMPTED),
        FOLDER.replies(*PAIR),
        after_replicas("backprompt"),
        tasks=FOLDER.tasks(DATASET),
    output:
        pending=temp(FOLDER.pending(*PAIR, "backprompt")),
    log:
        "logs/fetch_engine_for_backprompt@{dataset}@{model}.log",
    localrule: True
    params:
        **stage("fetch_engine_for_backprompt", **BACKPROMPTING),
    shell:
        RUN


rule backprompt:
    """Run all trajectories in one job: a job a round would wait in the queue and load the model each time."""
    input:
        FOLDER.pending(*PAIR, "backprompt"),
        tasks=FOLDER.tasks(DATASET),
    output:
        usage=FOLDER.usage(*PAIR, "backprompt"),
        trajectories=TRAJECTORIES(*PAIR),
    log:
        "logs/backprompt@{dataset}@{model}.log",
    benchmark:
        "logs/benchmarks/backprompt@{dataset}@{model}.tsv"
    threads: PLAN.threads(Workload.CELLS)
    resources:
        **PLAN.resources(Workload.CELLS),
    params:
        **stage("backprompt", account=account(), **BACKPROMPTING),
    shell:
        RUN


use rule fetch_engine_for_backprompt as fetch_engine_for_backprompt_replica with:
    input:
        after_twins(TRAJECTORIES, BACKPROMPTED),
        FOLDER.replies(*PAIR),
        tasks=share_of_tasks,
    output:
        pending=temp(of_replica("backprompt.pending")),
    log:
        "logs/fetch_engine_for_backprompt@{dataset}@{model}@{replica}.log",


use rule backprompt as backprompt_replica with:
    input:
        of_replica("backprompt.pending"),
        tasks=share_of_tasks,
    output:
        usage=of_replica("backprompt.usage.jsonl"),
        trajectories=temp(of_replica("trajectories.jsonl")),
    log:
        "logs/backprompt@{dataset}@{model}@{replica}.log",
    benchmark:
        "logs/benchmarks/backprompt@{dataset}@{model}@{replica}.tsv"


rule score_rounds:
    """Score the arms round by round, beside independent sampling."""
    input:
        trajectories=keyed(TRAJECTORIES, BACKPROMPTED),
        matrices=keyed(FOLDER.matrices, BACKPROMPTED),
        replies=keyed(FOLDER.replies, BACKPROMPTED),
        tasks=keyed(FOLDER.tasks, STUDY.datasets),
    output:
        tables=tables_of("backprompting"),
        claims=FOLDER.claims("backprompting"),
    log:
        "logs/score_rounds.log",
    benchmark:
        "logs/benchmarks/score_rounds.tsv"
    threads: PLAN.threads()
    resources:
        **PLAN.resources(),
    params:
        **stage("score_rounds", **SELECTING),
    shell:
        RUN
