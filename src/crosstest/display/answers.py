"""The answers at the top of the report. An answer's sentences are made from its rows alone, which stand under them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from crosstest.analysis.statistics import LEVEL, holm
from crosstest.display.listings import fixed, interval, p_value
from crosstest.display.text import counted
from crosstest.records.tables import Table

Row = Mapping[Hashable, Any]
MOST_NAMED = 4  # with more datasets and models than this, an answer sums up
_BEATS, _BEHIND, _OPEN = "beats", "is behind", "cannot be told from"


class StudyAnswer(NamedTuple):
    question: str
    table: Table  # that the rows come from
    rows: pd.DataFrame
    say: Callable[[pd.DataFrame], Iterable[str]]

    @property
    def sentences(self) -> list[str]:
        return list(self.say(self.rows))


def tested(rows: pd.DataFrame, counts: "pd.Series[bool] | None" = None) -> pd.DataFrame:
    """The rows with `p_adjusted`, which allows for all of them, or for those that `counts` marks."""
    return rows.assign(p_adjusted=holm(rows["p_value"] if counts is None else rows["p_value"].where(counts)))


def verdict(row: Row, value: str) -> str:
    """A row whose own interval excludes zero is never said to show nothing."""
    if _holds_only_alone(row):
        return "may beat" if row[value] > 0 else "may be behind"
    return _decided(row, value)


def _holds_only_alone(row: Row) -> bool:
    return bool(row["p_value"] < LEVEL <= row["p_adjusted"])


def _decided(row: Row, value: str) -> str:
    if not row["p_adjusted"] < LEVEL:
        return _OPEN
    return _BEATS if row[value] > 0 else _BEHIND


def tally(rows: pd.DataFrame, value: str, of_what: str) -> str:
    found = Counter(_decided(row, value) for row in rows.dropna(subset="p_adjusted").to_dict("records"))
    words = {_BEATS: "a gain", _BEHIND: "a loss", _OPEN: "no clear difference"}
    parts = [f"{found[key]} show{'s' * (found[key] == 1)} {word}" for key, word in words.items() if found[key]]
    return f"Of {counted(found.total(), 'comparison')} {of_what}, {' and '.join(parts)}."


def amount(row: Row, value: str) -> str:
    """A difference. Where its own interval excludes zero and it still decides nothing, this says why."""
    text = f"{fixed(100 * row[value], sign='+')} points {_ends(row)}"
    if _holds_only_alone(row):
        return f"{text} (p = {p_value(row['p_adjusted'])} once the number of comparisons is allowed for)"
    return text


def percent(row: Row, value: str) -> str:
    return f"{fixed(100 * row[value])}% {_ends(row)}"


def _ends(row: Row) -> str:
    return interval(lambda end: fixed(100 * end), row["ci_low"], row["ci_high"])
