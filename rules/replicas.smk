# A model's replicas. Each runs a stage that asks the model on a share of the tasks, which fills the store. The stage's
# own job comes after them, finds nothing missing, and writes the same views as it would have alone.
SHARE_OF_TASKS = "work/datasets/{dataset}/shares/{replica}-of-{replicas}.jsonl"


wildcard_constraints:
    replica=r"\d+",
    replicas=r"\d+",


def share_of_tasks(wildcards):
    return SHARE_OF_TASKS.format(**wildcards, replicas=model_of(wildcards).replicas)


def of_replica(name):
    return str(FOLDER.pair_view(*PAIR, f"replica-{{replica}}/{name}"))


def after_replicas(rule):
    def usage_files(wildcards):
        count = model_of(wildcards).replicas
        numbers = range(1, count + 1) if count > 1 else ()
        return [of_replica(f"{rule}.usage.jsonl").format(**wildcards, replica=number) for number in numbers]

    return usage_files


rule split_tasks:
    """Write one replica's share of the tasks."""
    input:
        tasks=FOLDER.tasks(DATASET),
    output:
        share=SHARE_OF_TASKS,
    log:
        "logs/split_tasks@{dataset}@{replica}-of-{replicas}.log",
    localrule: True
    params:
        **stage("split_tasks"),
    shell:
        RUN
