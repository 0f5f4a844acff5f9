"""Tables laid out for reading: numbers rounded, and each interval beside its value."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

from crosstest.records.tables import Table

_P_VALUES = ("p_value", "p_adjusted")


class Across(NamedTuple):
    """Show `value` in a column for each entry of `column`. The columns before that one identify a row."""

    column: str
    value: str
    heading: str = "{}"


class Excerpt(NamedTuple):
    """A part of a table that a paper would print."""

    pick: Callable[[pd.DataFrame], pd.DataFrame]  # from the rows as the page arranges them
    note: str = ""  # says which part it is


WHOLE = Excerpt(lambda table: table)


@dataclass(frozen=True)
class Listing:
    """How one of the study's tables is shown."""

    table: Table
    arrange: Callable[[pd.DataFrame], pd.DataFrame] | None = None
    across: Across | None = None
    folded: bool = True  # closed until clicked, where a figure already tells the story
    keys: tuple[str, ...] = ("k", "round", "count")  # the numbers that, with the texts, tell a row from the others
    higher_is_better: bool = False  # of the values that have an interval
    excerpts: tuple[Excerpt, ...] = (WHOLE,)  # the first that fits a page becomes the LaTeX file, if any does


class Entry(NamedTuple):
    text: str
    interval: str = ""


class Layout(NamedTuple):
    header: list[str]
    numeric: list[bool]
    rows: list[list[Entry]]
    keys: list[bool]
    ranked: list[bool]  # the columns whose best values are set in bold
    notes: tuple[str, ...] = ()  # sentences that stand under it


def lay_out(listing: Listing, table: pd.DataFrame, without: tuple[str, ...] = (), excerpt: Excerpt = WHOLE) -> Layout:
    """`without` names the columns that say nothing in this study, such as its only model."""
    shares = {column.name for column in listing.table.columns if column.unit == "share"}
    if listing.arrange and len(table):
        table = listing.arrange(table)
    table = excerpt.pick(table) if len(table) else table
    if listing.across and len(table):
        wide = _widen(table, *listing.across)
        shares |= set(wide.columns) - set(table.columns) if listing.across.value in shares else set()
        table = wide
    names = [str(name) for name in table.columns if name not in without]
    bounds = _bounds(names)
    layout = Layout([], [], [], [], [])
    columns = []
    for name in names:
        if any(name in pair for pair in bounds.values()):
            continue
        share = name in shares
        numeric = pd.api.types.is_numeric_dtype(table[name]) and not pd.api.types.is_bool_dtype(table[name])
        show = p_value if name in _P_VALUES else number_format(table[name], share) if numeric else _word
        entries = [Entry(show(value)) for value in table[name]]
        if name in bounds:
            ends = zip(entries, *(table[bound] for bound in bounds[name]), strict=True)
            entries = [Entry(entry.text, interval(show, low, high)) for entry, low, high in ends]
        layout.header.append(name.replace("_at_", "@").replace("_", " ") + (" (%)" if share else ""))
        layout.numeric.append(numeric or share)
        layout.keys.append(name in listing.keys or not (numeric or share))
        layout.ranked.append(listing.higher_is_better and name in bounds)
        columns.append(entries)
    layout.rows.extend(map(list, zip(*columns, strict=True)))
    return layout


def interval(show: Callable[[Any], str], low: Any, high: Any) -> str:
    return "" if pd.isna(low) or pd.isna(high) else f"[{show(low)},\N{NO-BREAK SPACE}{show(high)}]"


def fixed(value: float, places: int = 1, sign: str = "") -> str:
    """A rounded number with a real minus sign, and no negative zero."""
    return f"{round(value, places) + 0.0:{sign},.{places}f}".replace("-", "\N{MINUS SIGN}")


def p_value(value: Any) -> str:
    return _word(value) if pd.isna(value) else "<0.001" if value < 0.001 else fixed(value, 3)


def _bounds(names: list[str]) -> dict[str, tuple[str, str]]:
    """Each value's interval: `ci_low` and `ci_high` follow their value, and other ends share its name."""
    bounds = {name: (f"{name}_low", f"{name}_high") for name in names if f"{name}_low" in names}
    if "ci_low" in names:
        bounds[names[names.index("ci_low") - 1]] = ("ci_low", "ci_high")
    return bounds


def number_format(column: pd.Series, share: bool) -> Callable[[Any], str]:
    whole = bool((column.dropna() % 1 == 0).all())

    def show(value: Any) -> str:
        if pd.isna(value):
            return _word(value)
        if share:
            return "<0.1" if 0 < value < 0.0005 else fixed(100 * value)
        if abs(value) >= 1e7 or 0 < abs(value) < 1e-3:
            return f"{value:.2e}".replace("-", "\N{MINUS SIGN}")
        return fixed(value, 0 if abs(value) >= 1000 or (whole and value % 1 == 0) else 2 if abs(value) >= 1 else 3)

    return show


def _word(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "\N{EN DASH}" if pd.isna(value) else str(value)


def _widen(table: pd.DataFrame, column: str, value: str, heading: str) -> pd.DataFrame:
    keys = list(table.columns[: list(table.columns).index(column)])
    wide = table[keys].drop_duplicates()
    for entry, rows in table.groupby(column, sort=False):
        title = heading.format(entry)
        names = {value: title, "ci_low": f"{title}_low", "ci_high": f"{title}_high"}
        wide = wide.merge(rows[[*keys, *names]].rename(columns=names), how="left", on=keys)
    return wide
