# A model's replicas. Each runs a stage that asks the model on a share of the tasks, which fills the store. The stage's
# own job comes after them, finds nothing missing, and writes the same views as it would have alone.


wildcard_constraints:
    replica=r"\d+",
    replicas=r"\d+",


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
