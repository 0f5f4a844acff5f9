"""The tables of backprompting, and of what worked examples add to it."""

from crosstest.records.tables import PAIR, Table, count, number, share, text

_ARM = text("feedback", "order", "memory", "strategy")
_ROUND = (*PAIR, *_ARM, *count("round"))
_TWINS = (*PAIR, *text("plain_dataset"), *_ARM)

SCORES = Table(
    "backprompting",
    "pass@1 after the last round",
    "The CSV file has every round. Tokens are a task's mean so far.",
    (*_ROUND, *text("selector"), *share("pass_at_1", interval=True), *number("tokens")),
)
GAIN = Table(
    "backprompting_gain",
    "Gain after the last round",
    "`samples` is the number of independent programs that match the arm's rounds or tokens. Against an oracle "
    "arm, which writes no suites, sampling is charged for its programs only. Each p-value is for its row alone.",
    (
        *_ROUND,
        *text("selector", "matched"),
        *number("samples"),
        *share("pass_at_1", "sampling"),
        *share("gain", interval=True),
        *count("tasks"),
        *number("p_value"),
    ),
)
ACCURACY = Table(
    "backprompting_accuracy",
    "Accuracy by round",
    "The round's program on the hidden test and on its own suite, and the reference on that suite's cases.",
    (*_ROUND, *text("measure"), *share("value", interval=True)),
)
REGRET = Table(
    "backprompting_regret",
    "Regret by round",
    "Summed over the rounds so far.",
    (*_ROUND, *number("regret", interval=True)),
)
DELTA = Table(
    "backprompting_delta",
    "Δ by round",
    "One less the mean similarity between programs, or one less their mean pass rate.",
    (*_ROUND, *text("estimator"), *number("delta", interval=True)),
)
EXAMPLES_GAIN = Table(
    "examples_gain",
    "With and without examples",
    "After the last round. The `overlapping` rows have seen the hidden test.",
    (
        *_TWINS,
        *text("overlap", "measure"),
        *count("tasks"),
        *share("with_examples", "without_examples"),
        *share("difference", interval=True),
    ),
)
EXAMPLES_TASKS = Table(
    "examples_tasks",
    "Gain by task",
    "Each task's gain over sampling. The `overlapping` rows have seen the hidden test.",
    (*_TWINS, *text("task_id", "overlap"), *share("gain_with_examples", "gain_without_examples", "difference")),
)
TABLES = (SCORES, GAIN, ACCURACY, REGRET, DELTA, EXAMPLES_GAIN, EXAMPLES_TASKS)
