"""Counterfeits: mining them, and judging them."""

from collections.abc import Iterator

import pandas as pd

from crosstest.display.listings import WHOLE, Across, Excerpt, Listing
from crosstest.display.sections import Plot, ReportSection, Tables, where
from crosstest.experiments.counterfeits import figures, tables
from crosstest.experiments.counterfeits.settings import Counterfeits

_BY_JUDGE = ("dataset", "judge")
_MOST_NAMED = 4
_ONLY_DIFFERENCES = Excerpt(
    lambda table: table.drop(columns=["first", "second", "tasks"]),
    "The generators' programs are pooled, on the tasks that have both sides.",
)
_RATES = (WHOLE, Excerpt(lambda table: table.drop(columns=["tasks", "answers", "unreadable"])))


def _across_models(table: pd.DataFrame) -> pd.DataFrame:
    rows = where("accuracy", label="all")(table)
    return rows if max(rows["generator"].nunique(), rows["judge"].nunique()) > 1 else rows.iloc[:0]


def _with_resample(column: str, table: pd.DataFrame) -> pd.DataFrame:
    return table.dropna(subset=[column, "resample"])


def _without_sets(settings: Counterfeits | None, data: Tables) -> Iterator[str]:
    """Where the counterfeit study had nothing to ask about."""
    if settings is None or tables.SETS.name not in data:
        return
    sets = data[tables.SETS.name].query("tasks_with_sets == 0")
    places = [f"{model} on {dataset}" for dataset, model in zip(sets["dataset"], sets["model"], strict=True)]
    more = f" and {len(places) - _MOST_NAMED} more" if len(places) > _MOST_NAMED else ""
    if places:
        yield (
            f"No task has enough of both labels for {', '.join(places[:_MOST_NAMED])}{more}: a set needs "
            f"{settings.per_label} correct programs and as many counterfeits. So no judge was asked about "
            "these programs. Sample more programs, or lower counterfeits.per_label."
        )


COUNTERFEITS = ReportSection(
    "counterfeits",
    "Counterfeits",
    "A counterfeit is a wrong program that passes a weak check, and so looks right. The generator is the model that "
    "wrote the programs, and a judge is a model that is asked about them. Bars are 95% intervals.",
    (
        Plot(
            "counterfeit_mining",
            "How many programs are counterfeits",
            "Each sampled program is correct, a counterfeit or plainly wrong, by its benchmark's rule.",
            tables.MINING,
            where("share"),
            figures.mining,
            split=("dataset",),
        ),
        Listing(tables.MINING),
        Listing(tables.SETS, folded=False),
        Plot(
            "counterfeit_selection",
            "How often each selector picks a counterfeit",
            "Further left is better. Right of the dotted line, a selector is drawn to counterfeits more than a "
            "random pick is.",
            tables.SELECTION,
            where("share", label="counterfeit"),
            figures.selection,
        ),
        Listing(tables.SELECTION, across=Across("label", "share")),
        Plot(
            "counterfeit_catching",
            "Catching counterfeits by testing, and by reading",
            "A good check rejects counterfeits and spares correct programs, so look at the gap between the two "
            "marks. A valid case is a generated one that the reference passes.",
            tables.CATCHING,
            where("rejected"),
            figures.catching,
            split=("dataset", "generator"),
        ),
        Listing(tables.CATCHING, lambda table: table.astype({"judge": object}).fillna({"judge": "none (tests)"})),
        Plot(
            "counterfeit_checking",
            "Can the judge tell which programs are correct?",
            "A judge's vote is the majority of its answers. Guessing gives 50% over all programs.",
            tables.CHECKING,
            where("accuracy"),
            figures.checking,
            split=_BY_JUDGE,
        ),
        Listing(tables.CHECKING, excerpts=_RATES, folded=False, higher_is_better=True),
        Plot(
            "counterfeit_confusion",
            "What the judge said",
            "A judge that is never fooled calls correct programs correct and counterfeits incorrect.",
            tables.CONFUSION,
            where("share"),
            figures.confusion,
            split=_BY_JUDGE,
        ),
        Listing(tables.CONFUSION),
        Plot(
            "counterfeit_models",
            "Each judge on each generator's programs",
            "Checking accuracy in percent: purple is above chance, and orange below. If models were blind to their "
            "own counterfeits, the cells where judge and generator are the same would stand out.",
            tables.CHECKING,
            _across_models,
            figures.across_models,
            split=("dataset",),
        ),
        Plot(
            "counterfeit_prediction",
            "Can the judge predict what a program returns?",
            "Three marks are accuracies. The confused one counts answers that give a correct program's output where "
            "the counterfeit returns something else. The judge has seen inputs of the hidden test.",
            tables.PREDICTION,
            where("rate"),
            figures.prediction,
            split=_BY_JUDGE,
        ),
        Listing(tables.PREDICTION, excerpts=_RATES, folded=False),
        Plot(
            "counterfeit_repair",
            "Is repairing better than starting again?",
            "Plain repair is told only that the program is wrong. Repair with a failing test "
            "has seen a case of the hidden test.",
            tables.REPAIR,
            where("success"),
            figures.repair,
            split=_BY_JUDGE,
        ),
        Listing(tables.REPAIR, excerpts=_RATES, folded=False, higher_is_better=True),
        Plot(
            "counterfeit_repair_tasks",
            "Repair against resampling, task by task",
            "A mark is a task. Below the diagonal, a fresh sample is more often correct than a repair.",
            tables.BY_TASK,
            lambda table: _with_resample("repair", table),
            figures.repair_by_task,
            split=_BY_JUDGE,
        ),
        Plot(
            "counterfeit_checking_tasks",
            "Checking against a task's difficulty",
            "A mark is a task, and easier ones lie to the right. The table of difficulty has the correlation.",
            tables.BY_TASK,
            lambda table: _with_resample("checking", table),
            figures.checking_by_task,
            split=_BY_JUDGE,
        ),
        Plot(
            "counterfeit_prediction_tasks",
            "Prediction against a task's difficulty",
            "A mark is a task, and easier ones lie to the right. The table of difficulty has the correlation.",
            tables.BY_TASK,
            lambda table: _with_resample("prediction", table),
            figures.prediction_by_task,
            split=_BY_JUDGE,
        ),
        Listing(tables.DIFFICULTY),
        Listing(tables.COMPARISONS, excerpts=(WHOLE, _ONLY_DIFFERENCES)),
        Listing(tables.BY_TASK, excerpts=()),
    ),
    notices=_without_sets,
    stages=("sample", "judge"),
)
SECTIONS = (COUNTERFEITS,)
