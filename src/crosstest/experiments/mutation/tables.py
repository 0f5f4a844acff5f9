"""The tables of the tests' strength."""

from crosstest.records.tables import PAIR, Table, count, share, text

STRENGTH = Table(
    "test_strength",
    "Mutation score and coverage by the number of suites",
    "The mean over tasks, and over every choice of so many suites. Only cases that the reference passes count.",
    (*PAIR, *count("suites"), *text("measure"), *share("value", interval=True)),
)
BY_TASK = Table(
    "test_strength_tasks",
    "Mutation score and coverage by task",
    "`targets` are the mutants, statements or branches that count, and all of the suites together get `reached`.",
    (*PAIR, *text("task_id"), *count("seed"), *text("measure"), *count("targets", "reached")),
)
GAPS = Table(
    "test_strength_gaps",
    "What no suite reaches",
    "Each mutant that survived, and each statement and branch that never ran. `line` is in the reference.",
    (*PAIR, *text("task_id"), *count("seed"), *text("measure"), *count("line"), *text("what")),
)
TABLES = (STRENGTH, BY_TASK, GAPS)
