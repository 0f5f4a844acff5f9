"""What rounds of feedback achieve. Tables arrive with an `arm` column from `with_arms`."""

from itertools import product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from crosstest.display import style
from crosstest.display.style import DELTA, ESTIMATORS, ORDER, Grid, groups, in_order
from crosstest.experiments.backprompting.arms import SAMPLING, ArmName

_ORDERS = ("independent", "test_first", "code_first")
_MEMORIES = ("summary", "insights", "raw")
_MOST_BANDS = 3  # more than this hide one another
_OVERLAPS = {
    "all": "all tasks",
    "separate": "examples apart from the hidden test",
    "overlapping": "examples overlap (saw hidden test)",
    "no_example": "no example",
}


def _arm_styles() -> dict[str, dict[str, Any]]:
    """An arm looks the same in every figure of every study."""
    styles: dict[str, dict[str, Any]] = {SAMPLING: {"color": style.GREY, "marker": ".", "linestyle": ":"}}
    for position, (memory, order) in enumerate(product(_MEMORIES, _ORDERS)):
        styles[ArmName("self", order, memory).label] = style.series(position)
    for (memory, marker), (order, line) in product(
        zip(_MEMORIES, "h*p", strict=True), zip(_ORDERS, ("-", "--", "-."), strict=True)
    ):
        styles[ArmName("oracle", order, memory).label] = {"color": style.BLACK, "marker": marker, "linestyle": line}
    return styles


_ARM_STYLES = _arm_styles()
ARMS = tuple(_ARM_STYLES)
_STRATEGY_COLOURS = ("#882255", "#556B2F", "#332288", "#8C510A", "#44AA99")


def _style(arm: str, table: pd.DataFrame) -> dict[str, Any]:
    """The table's strategies are told apart by their order."""
    if arm in _ARM_STYLES:
        return _ARM_STYLES[arm]
    lap, place = divmod(sorted(set(table["arm"]) - set(ARMS)).index(arm), len(_STRATEGY_COLOURS))
    return {"color": _STRATEGY_COLOURS[place], "marker": "<>8dH"[place], "linestyle": ("-.", "--", ":")[lap % 3]}


def with_arms(table: pd.DataFrame) -> pd.DataFrame:
    """The table with one `arm` column in place of the arm's settings."""
    settings = list(ArmName._fields)
    named = table.drop(columns=settings)
    arms = [ArmName(*arm).label for arm in table[settings].astype("string").fillna("").itertuples(index=False)]
    named.insert(list(table.columns).index("feedback"), "arm", arms)
    return named


def by_round(table: pd.DataFrame) -> Figure:
    return _arm_curves(table, "round", "pass_at_1", _score_name(table))


def by_tokens(table: pd.DataFrame) -> Figure:
    thousands = table.assign(tokens=table["tokens"] / 1000)
    return _arm_curves(thousands, "tokens", "pass_at_1", _score_name(table), x_name="tokens a task (thousands)")


def regret(table: pd.DataFrame) -> Figure:
    return _arm_curves(table, "round", "regret", "cumulative regret", percent=False)


def delta_by_arm(table: pd.DataFrame) -> Figure:
    return _arm_curves(table, "round", "delta", f"{DELTA}, from hard similarity", percent=False)


def _score_name(table: pd.DataFrame, unit: str = "%") -> str:
    if not (chooser := set(table["selector"]) - {"last", "random"}):
        return f"pass@1 of the latest program ({unit})"
    exception = "\noracle arms: the latest program" if "last" in set(table["selector"]) else ""
    return f"pass@1 of {chooser.pop()} ({unit}){exception}"


def _arm_curves(
    table: pd.DataFrame, x: str, y: str, y_name: str, x_name: str = "round", percent: bool = True
) -> Figure:
    grid = Grid(table, sharex=x == "round", sharey="row")
    for panel, rows in grid:
        for arm, line in groups(rows, "arm"):
            if rows["arm"].nunique() <= _MOST_BANDS:
                style.band(panel, line, x, _style(arm, table)["color"])
            _plot(panel, line[x], line[y], label=arm, **_style(arm, table))
        if x == "round":
            style.whole(panel.xaxis)
        if percent:
            style.percent(panel.yaxis)
    return grid.finish(x_name, y_name, ARMS)


def _plot(panel: Axes, x: pd.Series, y: pd.Series, **look: Any) -> None:
    panel.plot(x, y, **style.changed({"markersize": 3.5, "linewidth": 1, "markevery": 1 + len(x) // 15}, **look))


def _shift(name: str, names: list[str]) -> float:
    """A place within a row, so that equal values do not hide one another."""
    return (names.index(name) - (len(names) - 1) / 2) * 0.7 / len(names)


def selectors(table: pd.DataFrame) -> Figure:
    names, arms = in_order(table["selector"], ORDER), in_order(table["arm"], ARMS)
    grid = Grid(table, height=0.55 + 0.19 * len(names), margin=1.3, sharex="row")
    for panel, rows in grid:
        for arm, part in groups(rows, "arm"):
            tick = {"marker": "|", "markersize": 9, "markeredgewidth": 1.6} if arm == SAMPLING else {}
            look = style.changed(_style(arm, table), linestyle="none", **tick)
            shift = 0 if tick else _shift(arm, [each for each in arms if each != SAMPLING])
            panel.plot(part["pass_at_1"], part["selector"].map(names.index) + shift, label=arm, **look)
        style.name_rows(panel, names)
        style.percent(panel.xaxis)
    return grid.finish("pass@1 after the last round (%)", order=ARMS)


def gain(table: pd.DataFrame) -> Figure:
    names, arms = in_order(table["selector"], ORDER), in_order(table["arm"], ARMS)
    grid = Grid(table, height=0.55 + (0.07 + 0.07 * len(arms)) * len(names), margin=1.3, sharex="row")
    for panel, rows in grid:
        panel.axvline(0, color=style.BLACK, linewidth=0.7)
        for arm, part in groups(rows, "arm"):
            places = part["selector"].map(names.index) + _shift(arm, arms)
            style.dots(panel, places, part, "gain", label=arm, **_style(arm, table))
        style.name_rows(panel, names)
        style.percent(panel.xaxis, signed=True)
    return grid.finish(f"gain in pass@1 over sampling, at equal {table['matched'].iloc[0]} (points)", order=ARMS)


def examples(table: pd.DataFrame) -> Figure:
    return _arm_dots(table, "overlap", _OVERLAPS, "difference", _EXAMPLE_MEASURES[table["measure"].iloc[0]])


_EXAMPLE_MEASURES = {
    "pass_at_1": "change in pass@1 from examples (points)",
    "gain": "change in gain from examples (points)",
    "delta": f"change in {DELTA} from examples (points)",
}


def _arm_dots(table: pd.DataFrame, column: str, parts: dict[str, str], value: str, x_name: str) -> Figure:
    arms, shown = in_order(table["arm"], ARMS), in_order(table[column], list(parts))
    grid = Grid(table, height=0.7 + (0.12 + 0.08 * len(shown)) * len(arms), margin=1.8)
    for panel, rows in grid:
        panel.axvline(0, color=style.BLACK, linewidth=0.7)
        for name, part in groups(rows, column):
            places = part["arm"].map(arms.index) + _shift(name, shown)
            style.dots(panel, places, part, value, label=parts[name], **style.series(list(parts).index(name)))
        style.name_rows(panel, [arm.replace(" (", "\n(") for arm in arms])
        style.percent(panel.xaxis, signed=True)
    return grid.finish(x_name, order=list(parts.values()))


def examples_by_task(table: pd.DataFrame) -> Figure:
    """Each task's difference, averaged over the arms that never see the hidden test, in rising order."""
    grid = Grid(table)
    for panel, rows in grid:
        panel.axhline(0, color=style.BLACK, linewidth=0.7)
        tasks = rows.groupby(["task_id", "overlap"], sort=False)["difference"].mean().sort_values(kind="stable")
        ranked = tasks.reset_index()
        for overlap, part in groups(ranked, "overlap"):
            look = style.changed(style.series(list(_OVERLAPS).index(overlap)), linestyle="none", markersize=2.5)
            panel.plot(part.index + 1, part["difference"], label=_OVERLAPS[overlap], **look)
        style.whole(panel.xaxis)
        style.percent(panel.yaxis, signed=True)
    return grid.finish("tasks, sorted", "change in gain (points)", list(_OVERLAPS.values()))


def accuracy(table: pd.DataFrame) -> Figure:
    grid = Grid(table)
    own = {"linestyle": "--", "markerfacecolor": "white"}
    for panel, rows in grid:
        for arm, part in groups(rows, "arm"):
            true, tested = (part[part["measure"] == name] for name in ("true_accuracy", "self_test_accuracy"))
            _plot(panel, true["round"], true["value"], label=arm, **(_style(arm, table) | {"linestyle": "-"}))
            _plot(panel, tested["round"], tested["value"], **(_style(arm, table) | own))
        panel.plot([], [], color=style.BLACK, label="passes the hidden test")
        panel.plot([], [], color=style.BLACK, linestyle="--", label="passes its own suite")
        style.whole(panel.xaxis)
        style.percent(panel.yaxis)
    return grid.finish("round", "latest program (%)", ARMS)


def delta(table: pd.DataFrame) -> Figure:
    grid = Grid(table)
    for panel, rows in grid:
        alone = rows["arm"].nunique() == 1
        for position, (estimator, name) in enumerate(ESTIMATORS.items()):
            colour = style.series(position)["color"]
            panel.plot([], [], color=colour, label=name)
            for arm, line in groups(rows[rows["estimator"] == estimator], "arm"):
                if alone:
                    style.band(panel, line, "round", colour)
                _plot(panel, line["round"], line["delta"], color=colour, marker=_style(arm, table)["marker"])
        for arm in in_order(rows["arm"], ARMS):
            panel.plot([], [], color=style.GREY, linestyle="none", marker=_style(arm, table)["marker"], label=arm)
        panel.set_ylim(-0.03, 1.03)
        style.whole(panel.xaxis)
    return grid.finish("round", f"estimate of {DELTA}", [*ESTIMATORS.values(), *ARMS])


def models(table: pd.DataFrame) -> Figure:
    names = list(dict.fromkeys(table["model"]))
    grid = Grid(table, ["dataset", "arm"], sharey="row")
    for panel, rows in grid:
        for model, line in groups(rows, "model"):
            look = style.series(names.index(model))
            style.band(panel, line, "round", look["color"])
            # Matplotlib would hide a name that starts with an underscore.
            _plot(panel, line["round"], line["pass_at_1"], label=f" {style.label(model)}", **look)
        style.whole(panel.xaxis)
        style.percent(panel.yaxis)
    return grid.finish("round", _score_name(table))
