"""The report's section on selection."""

import pandas as pd

from crosstest.analysis.selectors import FORMULAS
from crosstest.display.listings import WHOLE, Across, Excerpt, Listing
from crosstest.display.sections import Plot, ReportSection, featured_selector, has_cases, if_several
from crosstest.experiments.selection import answers, tables
from crosstest.experiments.selection import figures as selection


def _lowest_k(table: pd.DataFrame) -> pd.DataFrame:
    lowest: int = table["k"].min()
    return table[table["k"] == lowest]


def _featured(table: pd.DataFrame, *always: str) -> pd.DataFrame:
    """A selector that was fixed beforehand, unless it is no different from a random pick, as with no tests."""
    value, name = table.columns[list(table.columns).index("ci_low") - 1], featured_selector(table)
    scores = [table.loc[table["selector"] == each, value].tolist() for each in (name, "random")]
    return table[table["selector"].isin([*always, *[name] * (scores[0] != scores[1])])]


def _models(table: pd.DataFrame) -> pd.DataFrame:
    return if_several(_featured(_lowest_k(table), "random", "oracle"), "model")


def _against_baseline(table: pd.DataFrame) -> pd.DataFrame:
    return _featured(_lowest_k(table[table["model"] != table["baseline_model"]]), "random")


def _against_random(table: pd.DataFrame) -> pd.DataFrame:
    rows = _lowest_k(table[(table["model"] == table["baseline_model"]) & (table["selector"] != "oracle")])
    return rows if rows[["ci_low", "ci_high"]].to_numpy().any() else rows.iloc[:0]


def _distinct(table: pd.DataFrame) -> pd.DataFrame:
    """With no tests every selector repeats a random pick's row, which is then shown alone."""
    scores = {tuple(rows["pass_at_1"]) for name, rows in table.groupby("selector") if name != "oracle"}
    return table if len(scores) > 1 else table[table["selector"] == table["selector"].iloc[0]]


def _differences(table: pd.DataFrame) -> pd.DataFrame:
    if len(_against_random(table)):
        return table
    return table[(table["model"] != table["baseline_model"]) & (table["selector"] == "random")]


def _comparisons(table: pd.DataFrame) -> pd.DataFrame:
    rows = _lowest_k(table)
    own = rows["model"] == rows["baseline_model"]
    rows = rows.assign(comparison=(rows["selector"] + " less random").where(own, "less " + rows["baseline_model"]))
    kept = ["dataset", "model", "comparison", "k", "difference", "ci_low", "ci_high"]
    return rows.loc[own | (rows["selector"] == "random"), kept]


_DIFFERENCES_FOR_A_PAPER = (
    Excerpt(
        _comparisons,
        "Differences in pass@k, paired by task. Models are compared with no selection. Each interval is for its own "
        "comparison, and `oracle` has seen the hidden test.",
    ),
    Excerpt(
        lambda table: _comparisons(table[table["model"] != table["baseline_model"]]),
        "Differences in pass@k with no selection, paired by task. Each interval is for its own comparison.",
    ),
)
_FEATURED = Excerpt(
    lambda table: _featured(table, "random"), "A random pick, and a selector that was fixed beforehand."
)

SCORES = ReportSection(
    "scores",
    "Scores",
    "How often a sampled program passes the hidden test.",
    (
        Listing(tables.PASS_AT_K, across=Across("k", "pass_at_k", "pass@{}"), folded=False, higher_is_better=True),
        Plot(
            "models",
            "The models side by side",
            "For each model: a random program, the ceiling, and any selector that was fixed beforehand, with 95% "
            "intervals. Models may cover different tasks; see what the scores rest on.",
            tables.SELECTION,
            _models,
            selection.models,
            split=("dataset",),
        ),
        Plot(
            "differences",
            "Each model against the baseline",
            "Bars are 95% intervals, paired by task. One that crosses zero leaves the matter open.",
            tables.DIFFERENCES,
            _against_baseline,
            selection.model_differences,
            split=("dataset",),
            in_findings=True,
        ),
        Listing(tables.DIFFERENCES, _differences, excerpts=_DIFFERENCES_FOR_A_PAPER),
        Listing(
            tables.EXAMPLES,
            lambda table: table[table["selector"].isin(["random", featured_selector(table)])],
            folded=False,
        ),
        Listing(tables.LANGUAGES, _distinct, folded=False),
        Plot(
            "sweeps",
            "pass@1 against each swept setting",
            "Bands are 95% intervals.",
            tables.SWEEPS,
            lambda table: _featured(table, "random"),
            selection.sweeps,
            split=("dataset", "line", "key"),
        ),
        Listing(tables.SWEEPS, _distinct, excerpts=(WHOLE, _FEATURED), higher_is_better=True),
        Plot(
            "scores_by_column",
            "pass@1 by kind of task",
            "The kinds come from the tasks' own columns. Bars are 95% intervals, and the table has the sizes.",
            tables.BY_COLUMN,
            lambda table: _featured(table, "random", "oracle"),
            selection.by_column,
        ),
        Listing(tables.BY_COLUMN, _distinct, excerpts=(WHOLE, _FEATURED), keys=("tasks",), higher_is_better=True),
    ),
    answers=answers.models,
)

SELECTION = ReportSection(
    "selection",
    "Selection",
    "A selector picks among a task's programs using only the generated tests. `random` ignores them. `oracle` has "
    "seen the hidden test: it is the ceiling, and no usable method. Ties are averaged.",
    (
        Plot(
            "selectors",
            "How often each selector picks a correct program",
            "Further right is better, and bars are 95% intervals. The dotted lines mark `random` and `oracle`. Hollow "
            "marks are the hard selectors.",
            tables.SELECTION,
            _lowest_k,
            selection.selectors,
        ),
        Listing(
            tables.SELECTION,
            across=Across("k", "pass_at_k", "pass@{}"),
            folded=False,
            higher_is_better=True,
            excerpts=(WHOLE, Excerpt(_lowest_k)),
        ),
        Listing(tables.TIES, excerpts=()),
        Plot(
            "selector_differences",
            "Each selector against a random pick",
            "Bars are 95% intervals, paired by task. One that crosses zero leaves the matter open.",
            tables.DIFFERENCES,
            _against_random,
            selection.selector_differences,
        ),
        Plot(
            "pass_at_k",
            "pass@k against k",
            "A selector submits one program from each group of equal scores, best first. At a large k that can do "
            "worse than random picks.",
            tables.SELECTION,
            lambda table: if_several(table, "k"),
            selection.pass_at_k,
        ),
    ),
    tuple((name, formula.__doc__ or "") for name, formula in FORMULAS.items()),
    answers=answers.selectors,
    needed=has_cases,
)
SECTIONS = (SCORES, SELECTION)
