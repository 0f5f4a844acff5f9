"""The report's section on the strength of the tests."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from crosstest.display import style
from crosstest.display.listings import Across, Listing
from crosstest.display.sections import Plot, ReportSection, Tables, where
from crosstest.experiments.mutation.records import MEASURES
from crosstest.experiments.mutation.settings import Mutation
from crosstest.experiments.mutation.tables import BY_TASK, GAPS, STRENGTH


def _curves(table: pd.DataFrame) -> Figure:
    grid = style.Grid(table)
    for panel, rows in grid:
        for measure, line in style.groups(rows, "measure"):
            look = style.series(MEASURES.index(measure))
            style.band(panel, line, "suites", look["color"])
            panel.plot(line["suites"], line["value"], label=measure.replace("_", " "), **look)
        style.log_scale(panel, "x", table["suites"])
        style.percent(panel.yaxis)
    return grid.finish("suites", "caught or covered (%)")


def _notices(settings: Mutation | None, tables: Tables) -> Iterator[str]:
    if settings and tables[STRENGTH.name].empty:
        yield "The tests' strength was not measured. That takes generated suites, and a reference in Python."


SECTIONS = (
    ReportSection(
        "mutation",
        "Strength of the tests",
        "A mutant is the reference with one operator, constant or condition changed, and it counts if the hidden test "
        "catches it. These measures do not depend on a model's own programs, so they can rank the writers of tests.",
        (
            Plot(
                "test_strength",
                "Mutation score and coverage against the number of suites",
                "Only cases that the reference passes count. Bands are 95% intervals.",
                STRENGTH,
                where("value"),
                _curves,
            ),
            Listing(STRENGTH, across=Across("suites", "value", "{}"), folded=False),
            Listing(BY_TASK, keys=("seed",)),
            Listing(GAPS, keys=("seed", "line")),
        ),
        notices=_notices,
    ),
)
