"""The table of what the new inputs change."""

from crosstest.records.tables import PAIR, Table, number, share, text

FUZZING = Table(
    "fuzzing",
    "pass@1 with and without the new inputs",
    "For each selector whose scores they change. `inputs` is the mean number that a task kept.",
    (
        *PAIR,
        *text("selector"),
        *number("inputs"),
        *share("with_inputs", "without_inputs"),
        *share("difference", interval=True),
    ),
)
TABLES = (FUZZING,)
