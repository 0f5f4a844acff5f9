"""The look that all figures share, and their grid of panels."""

import textwrap
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, LogLocator, MaxNLocator, NullLocator

from crosstest.analysis.settings import NAMES
from crosstest.display.text import escaped

# Okabe and Ito's colours, with Tol's indigo for their yellow, which is faint on white. Shape always repeats colour.
BLUE, ORANGE, GREEN, RED, PINK, SKY, INDIGO = COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#332288"),
)
GREY, BLACK = "#8a8a8a", "#1a1a1a"
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
FAMILIES = ("maxpass", "mbr", "codet", "mbr_output", "codet_output", "codet_original", "b4", "adaptive")
# Floor first and ceiling last.
ORDER = ("random", "last", *(name for name in NAMES if name not in ("random", "last", "oracle")), "oracle")
DELTA = "\N{GREEK CAPITAL LETTER DELTA}"
ESTIMATORS = {
    "similarity_hard": "1 \N{MINUS SIGN} hard similarity",
    "similarity_soft": "1 \N{MINUS SIGN} soft similarity",
    "pass_hard": "1 \N{MINUS SIGN} suites passed",
    "pass_soft": "1 \N{MINUS SIGN} cases passed",
}

SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",  # it ships with Matplotlib, so every machine draws the same
    "font.size": 8,
    "text.parse_math": False,
    "axes.titlesize": 8.5,
    "axes.labelsize": 8.5,
    "figure.labelsize": 8.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "grid.color": "#e8e8e8",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "figure.dpi": 200,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
}


def series(position: int) -> dict[str, Any]:
    """The style of the nth line."""
    lap, place = divmod(position, len(COLOURS))
    return {"color": COLOURS[place], "marker": MARKERS[place], "linestyle": ("-", "--", ":")[lap % 3]}


def changed(look: dict[str, Any], **changes: Any) -> dict[str, Any]:
    return look | changes


def selector_style(name: str) -> dict[str, Any]:
    """A colour and shape a family. Soft is solid and filled; hard is dashed and hollow."""
    family = name.removesuffix("_soft").removesuffix("_hard")
    if name == "adaptive":
        return {"color": "#882255", "marker": "h", "linestyle": "-"}
    if family not in FAMILIES and name not in ("random", "oracle", "last"):  # likelihood, and the user's own
        return {"color": "#556B2F", "marker": "<>8pd"[zlib.crc32(name.encode()) % 5], "linestyle": "-."}
    if family not in FAMILIES:
        colour, line = {"random": (GREY, ":"), "oracle": (BLACK, ":")}.get(name, (BLACK, "-"))
        return {"color": colour, "marker": "*" if name == "oracle" else ".", "linestyle": line}
    style = series(FAMILIES.index(family))
    return style | {"linestyle": "--", "markerfacecolor": "white"} if name.endswith("_hard") else style


def in_order(names: Iterable[str], order: Sequence[str] = NAMES) -> list[str]:
    """The distinct names, known ones first."""
    return sorted(
        set(names), key=lambda name: (order.index(name) if name in order else len(order) - 1.5 * (order is ORDER), name)
    )


def label(name: object, width: int = 30) -> str:
    """A user's name, wrapped. Characters that the font lacks are spelled out, where boxes would all look alike."""
    text = "".join(letter if ord(letter) in _drawable() else escaped(letter) for letter in str(name))
    return "\n".join(textwrap.wrap(text, width))


@cache
def _drawable() -> frozenset[int]:
    font = font_manager.get_font(font_manager.findfont("DejaVu Sans"))
    return frozenset(code for code in font.get_charmap() if chr(code).isprintable())


def groups(table: pd.DataFrame, column: str) -> Iterator[tuple[Any, pd.DataFrame]]:
    """The rows for each value, in order of appearance."""
    yield from table.groupby(column, sort=False)


def percent(axis: Any, signed: bool = False) -> None:
    """Show fractions as percentages, or as points if `signed`."""
    axis.set_gid("signed" if signed else None)
    axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(round(100 * value, 6), signed)))


def widen_flat_axes(figure: Figure) -> None:
    """Around values that are all equal, Matplotlib would draw a scale of its own rounding, or of negative scores."""
    for panel, name in ((panel, name) for panel in figure.axes for name in "xy"):
        axis, siblings = getattr(panel, f"{name}axis"), getattr(panel, f"get_shared_{name}_axes")().get_siblings(panel)
        ends = [end for each in siblings if each.has_data() for end in getattr(each.dataLim, f"interval{name}")]
        flat = ends and max(ends) - min(ends) < 1e-9 and 0 <= round(ends[0], 9) <= 1
        if flat and axis.get_scale() == "linear" and not axis.get_inverted() and axis.get_gid() != "whole":
            panel.set(**{f"{name}lim": (ends[0] - 0.1, ends[0] + 0.1) if axis.get_gid() == "signed" else (-0.04, 1.04)})


def number(value: float, signed: bool = False) -> str:
    return (f"{value:+g}" if signed and value else f"{value + 0:g}").replace("-", "\N{MINUS SIGN}")


def whole(axis: Any) -> None:
    axis.set_gid("whole")
    axis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def log_scale(panel: Axes, which: str, values: Iterable[float] = ()) -> None:
    """A log axis in plain digits, since mathtext is off. Its ticks are at `values`, where their labels have room."""
    panel.set(**{f"{which}scale": "log"})
    axis = getattr(panel, f"{which}axis")
    ticks: list[float] = []
    places = sorted(set(values), reverse=True)
    for value in places:
        if not ticks or ticks[-1] / value > (places[0] / places[-1]) ** 0.11:
            ticks.append(value)
    axis.set_major_locator(FixedLocator(ticks) if ticks else _Decades())
    axis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
    axis.set_minor_locator(NullLocator())


class _Decades(LogLocator):
    """Powers of ten, with steps between them on a short axis."""

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        if vmax < 4 * vmin:
            return [value for value in MaxNLocator(4).tick_values(vmin, vmax) if value > 0]
        subs = (1.0, 2.0, 5.0) if vmax < 100 * vmin else (1.0,)
        return LogLocator(subs=subs, numticks=7).tick_values(vmin, vmax)


def unit_square(panel: Axes, diagonal: bool = True) -> None:
    """Shares on both axes, and the line where they are equal."""
    if diagonal:
        panel.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=0.8)
    panel.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
    percent(panel.xaxis)
    percent(panel.yaxis)


def band(panel: Axes, rows: pd.DataFrame, x: str, colour: str, low: str = "ci_low", high: str = "ci_high") -> None:
    if len(rows) == 1:
        panel.vlines(rows[x], rows[low], rows[high], color=colour, alpha=0.3, linewidth=3)
    else:
        panel.fill_between(rows[x], rows[low], rows[high], color=colour, alpha=0.12, linewidth=0)


def dots(panel: Axes, places: Any, rows: pd.DataFrame, value: str, **style: Any) -> None:
    """Values with their intervals, a row each."""
    panel.hlines(places, rows["ci_low"], rows["ci_high"], color=style["color"], linewidth=1.1)
    panel.plot(rows[value], places, **changed(style, linestyle="none", markersize=4.5))


def name_rows(panel: Axes, names: Sequence[str]) -> None:
    panel.set_yticks(range(len(names)), names)
    panel.set_ylim(len(names) - 0.4, -0.6)
    panel.tick_params(axis="y", length=0)
    # Long names take several lines, and each row must have room for the longest.
    figure, spec = panel.get_figure(root=True), panel.get_subplotspec()
    assert figure and spec
    lines = max((name.count("\n") + 1 for name in names), default=1)
    needed = 0.4 + spec.get_gridspec().nrows * (0.7 + len(names) * (0.03 + 0.125 * lines))
    if lines > 1 and needed > figure.get_figheight():
        figure.set_figheight(needed)


class Grid:
    """A panel for each dataset (down) and model (across), with shared axes and one legend."""

    def __init__(
        self,
        table: pd.DataFrame,
        by: Sequence[str] = ("dataset", "model"),
        *,
        height: float = 2.3,
        width: float = 0,
        margin: float = 0.6,
        sharex: Any = True,
        sharey: Any = True,
    ) -> None:
        """Sizes are in inches: a panel's height and least width, and the room that the labels on the left need."""
        down, across = ([""], *(list(dict.fromkeys(table[name])) for name in by))[-2:]
        if len(across) == 1:
            shape, places = (1, len(down)), [(first, across[0]) for first in down]
        else:
            shape, places = (len(down), len(across)), [(first, second) for first in down for second in across]
        self._single = len(places) == 1
        width = max(width, {1: 3.4, 2: 2.7}.get(shape[1], 2.1))
        height = height + 0.4 if self._single else height
        self.figure = Figure((margin + width * shape[1], 0.3 + height * shape[0]), layout="constrained")
        sharey = True if sharey == "row" and shape[0] == 1 and len(down) == 1 else sharey
        axes = self.figure.subplots(*shape, sharex=sharex, sharey=sharey, squeeze=False)
        parts = dict(iter(table.groupby(list(by), sort=False)))
        self.panels: list[tuple[Axes, pd.DataFrame]] = []
        keys = [place[-len(by) :] for place in places]
        # Judges and generators are both models, so a name alone would not say which.
        role = f"{by[-1]} " if by[-1] in ("judge", "generator") else ""
        titles = [[label(name, round(13 * width)) for name in (role + key[-1], *key[:-1])] for key in keys]
        self.figure.set_figheight(
            self.figure.get_figheight() + 0.13 * shape[0] * max("".join(t).count("\n") for t in titles)
        )
        joint = " on " if all(len(" on ".join(names)) <= 13 * width for names in titles) else "\non "
        for panel, key, names in zip(axes.flat, keys, titles, strict=True):
            # With its height given, Matplotlib does not measure the whole panel to place the title.
            panel.set_title(joint.join(names), y=1)
            if key in parts:
                self.panels.append((panel, parts[key]))
            else:
                panel.text(0.5, 0.5, "no data", color=GREY, ha="center", transform=panel.transAxes)
                panel.grid(False)

    def __iter__(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        return iter(self.panels)

    def finish(self, x: str, y: str = "", order: Sequence[str] = ()) -> Figure:
        """Label the axes, and gather the panels' labelled lines in one legend."""
        if self._single:
            self.figure.axes[0].set(xlabel=x, ylabel=y)
        else:
            self.figure.supxlabel(x)
            if y:
                self.figure.supylabel(y)
        add_legend(self.figure, order)
        return self.figure


def add_legend(figure: Figure, order: Sequence[str] = ()) -> None:
    """Put a legend beside one panel or above several, and grow the figure to hold it."""
    handles: dict[str, Any] = {}
    for panel in figure.axes:
        for handle, name in zip(*panel.get_legend_handles_labels(), strict=True):
            handles.setdefault(name, handle)
    if not handles:
        return
    names = in_order(handles, order) if order else list(handles)
    symbols, (width, height) = [handles[name] for name in names], figure.get_size_inches()
    if len(figure.axes) == 1:
        names = [name.replace(" (", "\n(") for name in names]
    entry = 0.6 + 0.06 * max(len(line) for name in names for line in name.split("\n"))
    if len(figure.axes) == 1:
        lines = sum(name.count("\n") + 1 for name in names)
        figure.set_size_inches(width + entry, max(height, 0.3 + 0.17 * lines))
        figure.legend(symbols, names, loc="outside right center", handlelength=2.6)
    else:
        rows = -(-len(names) // max(1, int(width / (entry + 0.1))))
        figure.set_size_inches(width, height + 0.1 + 0.17 * rows * max(name.count("\n") + 1 for name in names))
        figure.legend(symbols, names, loc="outside upper center", ncols=-(-len(names) // rows), handlelength=2.6)


def selector_curves(table: pd.DataFrame, x: str, y: str, x_name: str, y_name: str) -> Figure:
    grid = Grid(table, sharey="row")
    for panel, rows in grid:
        for name, line in groups(rows.sort_values(x, kind="stable"), "selector"):
            panel.plot(line[x], line[y], label=name, **selector_style(name), markersize=3.5, linewidth=1)
        log_scale(panel, "x", table[x])
        percent(panel.yaxis)
    return grid.finish(x_name, y_name, ORDER)
