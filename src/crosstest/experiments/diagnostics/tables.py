"""The tables of the diagnostics."""

from crosstest.records.tables import PAIR, Table, count, number, share, text

BUDGET = Table(
    "budget",
    "pass@1 by budget",
    "`count` is the number of programs or suites in a block.",
    (*PAIR, *text("varied"), *count("count"), *text("selector"), *share("pass_at_1", interval=True)),
)
SOFT_HARD = Table(
    "soft_hard",
    "Soft against hard",
    "pass@1 of each, and soft less hard.",
    (*PAIR, *text("family"), *count("programs"), *share("soft", "hard"), *share("difference", interval=True)),
)
SNR = Table(
    "snr",
    "Signal to noise by selector",
    "A score's squared mean over its variance, as a geometric mean over the programs that are not left out. "
    "`b4` is a logarithm with an arbitrary offset, so its value compares with no other.",
    (*PAIR, *text("selector"), *number("snr", interval=True), *share("left_out")),
)
SNR_RATIO = Table(
    "snr_ratio",
    "Signal to noise, soft over hard",
    "A geometric mean over programs. Those with no variance in either score are left out.",
    (*PAIR, *text("family"), *number("ratio", interval=True), *share("left_out")),
)
RANK_CORRELATION = Table(
    "rank_correlation",
    "Rank correlation",
    "`tasks` counts those with correct and wrong programs.",
    (*PAIR, *text("selector", "method"), *number("correlation", interval=True), *count("tasks")),
)
CALIBRATION = Table(
    "calibration",
    "Calibration",
    "The share of correct programs in each bin of scores.",
    (
        *PAIR,
        *text("selector"),
        *share("bin_low", "bin_high"),
        *number("programs"),
        *share("mean_score"),
        *share("accuracy", interval=True),
    ),
)
BRIER = Table(
    "brier",
    "Brier scores",
    "Lower is better. The constant one always answers with the base rate.",
    (*PAIR, *text("selector"), *number("brier", interval=True), *number("constant_brier")),
)
TEST_QUALITY = Table(
    "test_quality",
    "Test quality",
    "Fractions, but for `cases_per_suite`, which is a count.",
    (*PAIR, *text("measure"), *number("value", interval=True)),
)
ALIASING = Table(
    "aliasing", "Aliasing", "The mean number in a task.", (*PAIR, *text("measure"), *number("value", interval=True))
)
ALIASING_TASKS = Table(
    "aliasing_tasks",
    "Aliasing by task",
    "Distinct texts, and distinct behaviours in each sense.",
    (*PAIR, *text("task_id"), *number("programs", "texts", "output_behaviours", "verdict_behaviours")),
)
AMBIGUITY = Table(
    "ambiguity",
    "Ambiguity by task",
    "`delta` is the chance that two of the task's programs behave differently, and `call` is the one that they "
    "disagree on most. A weak model's mistakes raise it as much as an open description does. It is empty with no case, "
    "or one program.",
    (*PAIR, *text("task_id"), *number("delta", "behaviours"), *text("call")),
)
TABLES = (
    *(BUDGET, SOFT_HARD, SNR, SNR_RATIO, RANK_CORRELATION),
    *(CALIBRATION, BRIER, TEST_QUALITY, ALIASING, ALIASING_TASKS, AMBIGUITY),
)
