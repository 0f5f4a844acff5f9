"""What a section is made of."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from crosstest.display.answers import StudyAnswer
from crosstest.display.listings import Listing
from crosstest.records.tables import Table

Tables = Mapping[str, pd.DataFrame]
MOST_PANELS = 4  # down or across, in one figure


@dataclass(frozen=True)
class Plot:
    """A figure. It is left out when `rows` finds nothing in its table."""

    name: str
    title: str
    reading: str  # a line on how to read it
    table: Table
    rows: Callable[[pd.DataFrame], pd.DataFrame]
    draw: Callable[[pd.DataFrame], Figure]
    split: tuple[str, ...] = ("dataset", "model")  # the columns that make panels
    in_findings: bool = False  # it is shown at the top of the page

    def sheets(self, tables: Tables) -> Iterator[tuple[str, pd.DataFrame]]:
        """The name and rows of each file. A study with many datasets or models needs several."""
        if self.table.name not in tables or tables[self.table.name].empty:
            return
        if (rows := self.rows(tables[self.table.name])).empty:
            return
        chunks = [pd.factorize(rows[column])[0] // MOST_PANELS for column in self.split]
        number = 0
        for wanted in product(*(sorted(set(chunk)) for chunk in chunks)):
            keep = pd.Series(True, rows.index)
            for chunk, value in zip(chunks, wanted, strict=True):
                keep &= chunk == value
            if keep.any():
                number += 1
                yield self.name + (f"-{number}" if number > 1 else ""), rows[keep]


@dataclass(frozen=True)
class ReportSection:
    name: str
    title: str
    introduction: str
    parts: tuple[Plot | Listing, ...]
    glossary: tuple[tuple[str, str], ...] = ()
    # What a reader must know before comparing scores. It is said here, and at the top of the page.
    # It is given the experiment's own section of the study, which is None if the study does not run it.
    notices: Callable[[Any, Tables], Iterable[str]] = lambda settings, tables: ()
    answers: Callable[[Tables], Iterable[StudyAnswer]] = lambda tables: ()  # for the top of the page
    needed: Callable[[Tables], bool] = lambda tables: True  # on the page; its files are written anyway
    stages: tuple[str, ...] = ("sample",)  # whose replies its scores rest on


def has_cases(tables: Tables) -> bool:
    return bool((tables["coverage"]["untested"] < tables["coverage"]["scored"]).any())


def where(value: str, **wanted: object) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """Pick the rows in which `value` is defined, and the named columns hold what is given."""

    def rows(table: pd.DataFrame) -> pd.DataFrame:
        keep = table[value].notna()
        for column, allowed in wanted.items():
            keep &= table[column].isin(allowed if isinstance(allowed, tuple) else [allowed])
        return table[keep]

    return rows


def if_several(table: pd.DataFrame, column: str) -> pd.DataFrame:
    """The table, or none of it if the column has a single value, which makes no curve or comparison."""
    return table if table[column].nunique() > 1 else table.iloc[:0]


def featured_selector(table: pd.DataFrame) -> str | None:
    """The selector for figures with room for one. It is fixed beforehand, so it is not the luckiest of many."""
    names = [name for name in table["selector"].unique() if name not in ("random", "last", "oracle")]
    return "codet_soft" if "codet_soft" in names else next(iter(names), None)
