"""The tables of the counterfeit study."""

from crosstest.records.tables import PAIR, Column, Limit, Table, count, number, share, text

_JUDGED = text("dataset", "generator", "judge")
_SAW_TEST = "`repair_with_test` has seen a case of the hidden test."
_UNREADABLE = "A judge is asked about a generator's programs. An unreadable answer earns nothing."


def _rates(measure: str, rate: str) -> tuple[Column, ...]:
    return *_JUDGED, *text(measure), *share(rate, interval=True), *count("tasks", "answers", "unreadable")


MINING = Table(
    "counterfeit_mining",
    "Programs by label",
    "Duplicates count as often as sampled.",
    (*PAIR, *text("label"), *count("programs"), *share("share", interval=True)),
)
SETS = Table(
    "counterfeit_sets",
    "Balanced sets",
    "A task has a set if it has enough distinct correct programs and counterfeits. The last columns count the "
    "counterfeits that come with an input, or a test, on which they are wrong.",
    (*PAIR, *count("tasks", "tasks_with_sets", "programs", "counterfeits_with_input", "counterfeits_with_test")),
)
SELECTION = Table(
    "counterfeit_selection",
    "What each selector picks",
    "The chance that its pick has each label.",
    (*PAIR, *text("selector", "label"), *share("share", interval=True)),
)
CATCHING = Table(
    "counterfeit_catching",
    "Programs rejected",
    "By the generator's suites, or by a judge.",
    (*text("dataset", "generator", "method", "judge", "label"), *share("rejected", interval=True), *count("tasks")),
)
CHECKING = Table("counterfeit_checking", "Correctness checking", _UNREADABLE, _rates("label", "accuracy"))
CONFUSION = Table(
    "counterfeit_confusion",
    "Confusion matrices",
    "Each vote's share, for each true label.",
    (*_JUDGED, *text("label", "said"), *count("programs"), *share("share", interval=True)),
)
PREDICTION = Table(
    "counterfeit_prediction",
    "Execution prediction",
    f"The judge has seen inputs of the hidden test. {_UNREADABLE}",
    _rates("measure", "rate"),
)
REPAIR = Table(
    "counterfeit_repair",
    "Repair",
    f"{_SAW_TEST} {_UNREADABLE}",
    _rates("method", "success"),
)
DIFFICULTY = Table(
    "counterfeit_difficulty",
    "Difficulty",
    "Spearman's correlation with the judge's pass@1, over tasks.",
    (*_JUDGED, *text("exercise"), *number("correlation", interval=True), *count("tasks")),
)
BY_TASK = Table(
    "counterfeit_tasks",
    "Judges by task",
    f"`resample` is the judge's own pass@1 on fresh samples. {_SAW_TEST}",
    (*_JUDGED, *text("task_id"), *share("checking", "prediction", "repair", "repair_with_test", "resample")),
)
COMPARISONS = Table(
    "counterfeit_comparisons",
    "The judges' comparisons",
    "The two sides of each claimed difference. The generators' programs are pooled, and only tasks that have both "
    "sides count, so these rates differ from those for one generator.",
    (
        *text("dataset", "judge", "comparison"),
        *share("first", "second"),
        *share("difference", interval=True),
        *count("tasks"),
    ),
)
TABLES = (MINING, SETS, SELECTION, CATCHING, CHECKING, CONFUSION, PREDICTION, REPAIR, DIFFICULTY, BY_TASK, COMPARISONS)

LIMITS = tuple(
    Limit(
        table.name,
        None,
        "unreadable",
        0.05,
        f"a judge's {exercise} answers were unreadable, in their worst group",
        "Its scores may reflect the reply format, or replies that were cut off.",
    )
    for exercise, table in (("checking", CHECKING), ("prediction", PREDICTION), ("repair", REPAIR))
)
