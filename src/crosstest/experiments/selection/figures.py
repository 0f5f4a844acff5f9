"""How well the selectors choose."""

import re

import pandas as pd
from matplotlib.figure import Figure

from crosstest.display import style
from crosstest.display.style import ORDER, Grid, groups, in_order, selector_style


def selectors(table: pd.DataFrame) -> Figure:
    names = in_order(table["selector"], ORDER)
    grid = Grid(table, height=0.55 + 0.15 * len(names), margin=1.3, sharex="row")
    for panel, rows in grid:
        for name, row in groups(rows, "selector"):
            look = selector_style(name)
            if name in ("random", "oracle"):
                panel.axvline(row["pass_at_k"].iloc[0], color=look["color"], linestyle=":", linewidth=0.8)
            style.dots(panel, [names.index(name)], row, "pass_at_k", **look)
            score, edge = f"{100 * row['pass_at_k'].iloc[0]:.1f}", panel.get_yaxis_transform()
            panel.text(1.01, names.index(name), score, transform=edge, va="center", fontsize=7, color="#555555")
        style.name_rows(panel, [style.label(name, 22) for name in names])
        style.percent(panel.xaxis)
    return grid.finish(f"pass@{table['k'].iloc[0]} (%)")


def pass_at_k(table: pd.DataFrame) -> Figure:
    return style.selector_curves(table, "k", "pass_at_k", "programs submitted, k", "pass@k (%)")


def models(table: pd.DataFrame) -> Figure:
    return _by_row(table, ["dataset"], "model", "pass_at_k", f"pass@{table['k'].iloc[0]} (%)")


def model_differences(table: pd.DataFrame) -> Figure:
    name = f"pass@{table['k'].iloc[0]} less that of {style.label(table['baseline_model'].iloc[0], 40)} (points)"
    return _by_row(table, ["dataset"], "model", "difference", name)


def selector_differences(table: pd.DataFrame) -> Figure:
    names = in_order(table["selector"], ORDER)
    grid = Grid(table, height=0.55 + 0.15 * len(names), margin=1.3, sharex="row")
    for panel, rows in grid:
        panel.axvline(0, color=style.BLACK, linewidth=0.7)
        for name, row in groups(rows, "selector"):
            style.dots(panel, [names.index(name)], row, "difference", **selector_style(name))
        style.name_rows(panel, [style.label(name, 22) for name in names])
        style.percent(panel.xaxis, signed=True)
    return grid.finish(f"pass@{table['k'].iloc[0]} less that of a random pick (points)")


def by_column(table: pd.DataFrame) -> Figure:
    named = table.assign(kind=table["column"] + ": " + table["group"])
    return _by_row(named, ["dataset", "model"], "kind", "pass_at_1", "pass@1 (%)")


def _by_row(table: pd.DataFrame, by: list[str], down: str, value: str, x_name: str) -> Figure:
    """A row for each value of `down`, with a mark and an interval for each selector."""
    names, shown = list(dict.fromkeys(table[down])), in_order(table["selector"], ORDER)
    grid = Grid(table, by, height=0.7 + (0.12 + 0.11 * len(shown)) * len(names), margin=1.5)
    for panel, rows in grid:
        if value == "difference":
            panel.axvline(0, color=style.BLACK, linewidth=0.7)
        for name, part in groups(rows, "selector"):
            places = part[down].map(names.index) + 0.22 * (shown.index(name) - (len(shown) - 1) / 2)
            style.dots(panel, places, part, value, label=name, **selector_style(name))
        style.name_rows(panel, [style.label(name, 22) for name in names])
        style.percent(panel.xaxis, signed=value == "difference")
    return grid.finish(x_name, order=ORDER)


def setting_numbers(settings: list[str]) -> "pd.Series[float]":
    """The number that each setting is, or that alone tells it from the others, as in step-500. Otherwise NaN."""
    if (numbers := pd.to_numeric(pd.Series(settings), errors="coerce")).notna().all():
        return numbers
    pieces = [re.split(r"(\d+(?:\.\d+)?(?:e-?\d+)?)", setting) for setting in settings]
    if len({tuple(each[::2]) for each in pieces}) == 1:  # the same words stand around the numbers
        found = pd.DataFrame([each[1::2] for each in pieces]).astype(float)
        varying = [column for column in found if found[column].is_unique]
        if len(varying) == 1 == (found.nunique() > 1).sum():
            return found[varying[0]]
    return numbers


def sweeps(table: pd.DataFrame) -> Figure:
    """A panel for each swept key. Numbers are placed by their value, and anything else in the order given."""
    grid = Grid(table.assign(swept=table["line"] + " by " + table["key"]), ["dataset", "swept"], sharex=False)
    for panel, rows in grid:
        settings = list(dict.fromkeys(rows["setting"]))
        numbers = setting_numbers(settings)
        places = dict(zip(settings, range(len(settings)) if numbers.isna().any() else numbers, strict=True))
        for name, line in groups(rows.assign(x=rows["setting"].map(places)).sort_values("x"), "selector"):
            look = selector_style(name)
            style.band(panel, line, "x", look["color"])
            panel.plot(line["x"], line["pass_at_1"], label=name, **look)
        if numbers.isna().any():
            panel.set_xticks(list(places.values()), [style.label(name, 14) for name in places], rotation=45, ha="right")
        elif numbers.min() > 0 and numbers.max() > 20 * numbers.min():
            style.log_scale(panel, "x", numbers)
        style.percent(panel.yaxis)
    return grid.finish(" or ".join(dict.fromkeys(table["key"])), "pass@1 (%)", ORDER)
