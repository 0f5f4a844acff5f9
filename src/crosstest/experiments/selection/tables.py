"""The tables of selection."""

from crosstest.records.tables import PAIR, Table, count, number, share, text

SELECTION = Table(
    "selection",
    "pass@k by selector",
    "The chance that one of a selector's k picks is correct. A task with fewer than k programs submits all it has, "
    "and a k that no task has the programs for is left out.",
    (*PAIR, *text("selector"), *count("k"), *share("pass_at_k", interval=True)),
)
PASS_AT_K = Table(
    "pass_at_k",
    "pass@k with no selection",
    "The chance that one of k programs, drawn at random, passes the hidden test. Each k needs that many programs for "
    "every task. `base` is the benchmark's original inputs, without EvalPlus's extra ones. `official` is by a "
    "contest benchmark's own grader, and `all` by what the statements ask.",
    (*PAIR, *text("tests"), *count("k"), *share("pass_at_k", interval=True)),
)
DIFFERENCES = Table(
    "differences",
    "Paired differences",
    "Each model less the baseline model, and each selector less `random`, on the tasks that both have. Each "
    "p-value is for its row alone.",
    (
        *PAIR,
        *text("selector"),
        *count("k"),
        *text("baseline_model", "baseline_selector"),
        *share("difference", interval=True),
        *count("tasks"),
        *number("p_value"),
    ),
)
TIES = Table(
    "selector_ties",
    "Each selector against the one with the highest score",
    "At the lowest k. `best` was chosen on these same tasks, so `p adjusted` allows for every pair of selectors. "
    "A selector with `p adjusted` of 0.05 or more cannot be told from it.",
    (
        *PAIR,
        *text("selector", "best"),
        *share("difference", interval=True),
        *count("tasks"),
        *number("p_value", "p_adjusted"),
    ),
)
LANGUAGES = Table(
    "languages",
    "One language against another",
    "Each model's pass@1 in one language less its own in another, on the tasks that it has in both.",
    (
        *PAIR,
        *text("language", "baseline_dataset", "baseline_language", "selector"),
        *share("pass_at_1"),
        *share("baseline_pass_at_1"),
        *share("difference", interval=True),
        *count("tasks"),
        *number("p_value"),
    ),
)
BY_COLUMN = Table(
    "scores_by_column",
    "pass@1 by kind of task",
    "For each of the tasks' own columns that has few values.",
    (*PAIR, *text("column", "group"), *count("tasks"), *text("selector"), *share("pass_at_1", interval=True)),
)
SWEEPS = Table(
    "sweeps",
    "pass@1 by setting",
    "For each model that a `sweep` made. `line` names its other swept settings.",
    (*PAIR, *text("line", "key", "setting", "selector"), *share("pass_at_1", interval=True)),
)
EXAMPLES = Table(
    "examples_sampling",
    "pass@1 with and without worked examples",
    "Each dataset that has examples against the same tasks without, paired by task. In the `overlapping` rows, and so "
    "in `all`, the prompts have seen part of the hidden test.",
    (
        *PAIR,
        *text("plain_dataset", "selector", "overlap"),
        *count("tasks"),
        *share("with_examples", "without_examples"),
        *share("difference", interval=True),
        *number("p_value"),
    ),
)
TABLES = (SELECTION, PASS_AT_K, DIFFERENCES, TIES, LANGUAGES, EXAMPLES, BY_COLUMN, SWEEPS)
