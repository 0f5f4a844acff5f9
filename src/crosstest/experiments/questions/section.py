"""The report's section on questions."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from crosstest.display import style
from crosstest.display.listings import Across, Listing
from crosstest.display.sections import Plot, ReportSection, Tables
from crosstest.display.text import counted
from crosstest.experiments.questions import tables
from crosstest.experiments.questions.settings import Questions


def _featured(table: pd.DataFrame) -> pd.DataFrame:
    """`adaptive` chose the questions, so it stands for the selectors if the study scores it."""
    return (
        table[table["selector"].isin(["random", "adaptive", "oracle"])]
        if "adaptive" in set(table["selector"])
        else table
    )


def _curves(table: pd.DataFrame) -> Figure:
    grid = style.Grid(table, sharey="row")
    for panel, rows in grid:
        for name, line in style.groups(rows, "selector"):
            look = style.selector_style(name)
            style.band(panel, line, "questions", look["color"])
            panel.plot(line["questions"], line["pass_at_1"], label=name, **look)
        style.whole(panel.xaxis)
        style.percent(panel.yaxis)
    return grid.finish("questions answered (saw the reference)", "pass@1 (%)", style.ORDER)


def _notices(settings: Questions | None, data: Tables) -> Iterator[str]:
    if settings is None:
        return
    if (asked := data[tables.ASKED.name]).empty:
        yield "No question was asked. That takes a reference, and a call with plain arguments on which programs differ."
    else:
        yield (
            f"The scores after a question have seen the reference. Of {counted(len(asked), 'question')}, it rejected "
            f"{int(asked['rejected'].sum()):,}, and {int(asked['in_hidden_test'].sum()):,} are in the hidden test."
        )


SECTIONS = (
    ReportSection(
        "questions",
        "Questions",
        "A question asks what a call should return, where the likely programs differ most. The reference answers in "
        "the place of a user, the programs that contradict it are dropped, and each selector picks among the rest.",
        (
            Plot(
                "questions",
                "pass@1 against the number of questions",
                "Every point right of 0 has seen the reference. Bands are 95% intervals. The ceiling can fall, since "
                "a correct program may differ from the reference on an input that the task does not allow.",
                tables.SCORES,
                _featured,
                _curves,
            ),
            Listing(tables.SCORES, across=Across("questions", "pass_at_1", "after {}"), higher_is_better=True),
            Listing(tables.OVERLAP, _featured, folded=False, keys=("questions",)),
            Listing(tables.ASKED, keys=("seed", "question")),
        ),
        notices=_notices,
    ),
)
