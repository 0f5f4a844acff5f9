"""The top of the report, in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from crosstest.analysis import statistics
from crosstest.analysis.claims import MIN_TASKS
from crosstest.display.listings import Listing, fixed, interval
from crosstest.display.notes import missing_notes, official_notes, pool_notes
from crosstest.display.sections import Tables, has_cases
from crosstest.display.text import counted
from crosstest.records.tables import Table, share
from crosstest.records.tasks import Pair
from crosstest.results.by_task import ByTask
from crosstest.study.whole import Study

_MOST_NAMED = 4

OVERVIEW = Listing(
    Table(
        "overview",
        "Scores at a glance",
        "`oracle` is a perfect choice, and the last three columns are shares of the program replies. Where selectors "
        "are named, the first has the highest score on these same tasks, which flatters it a little, and the others "
        "cannot be told from it by a paired interval.",
        share("random", "its_score", "oracle", "truncated", "empty", "duplicate"),
    ),
    folded=False,
)


def leaders(by_task: Mapping[str, ByTask]) -> list[str]:
    """The selector with the best mean, and then all that cannot be told from it, `random` included."""
    usable = {name: values for name, values in by_task.items() if name != "oracle"}
    ranked = sorted(usable, key=lambda name: (-round(usable[name].mean(), 12), name != "random"))
    gaps = {name: statistics.interval(usable[ranked[0]] - usable[name]) for name in ranked}
    return [name for name, gap in gaps.items() if not (gap.tasks >= MIN_TASKS and gap.low > 0)]


def overview(tables: Tables, best: Mapping[Pair, list[str]]) -> pd.DataFrame:
    """For each dataset and model: the floor, the leaders and the ceiling, beside the shares of odd replies."""
    selection = tables["selection"]
    replies = tables["replies"][tables["replies"]["kind"] == "program"]
    rows = []
    for (dataset, model), scores in selection[selection["k"] == selection["k"].min()].groupby(["dataset", "model"]):
        row: dict[str, Any] = {"dataset": dataset, "model": model}
        named = best.get((str(dataset), str(model)), [])
        for name, selector in (("random", "random"), ("its_score", next(iter(named), None)), ("oracle", "oracle")):
            for score in scores[scores["selector"] == selector].to_dict("records"):
                row |= {"best_selectors": ", ".join(named)} if name == "its_score" else {}
                row |= {name: score["pass_at_k"], f"{name}_low": score["ci_low"], f"{name}_high": score["ci_high"]}
        rows.append(row)
    shares = replies[["dataset", "model", "truncated", "empty", "duplicate"]]
    return pd.DataFrame(rows).merge(shares, how="left", on=["dataset", "model"]) if rows else pd.DataFrame()


def headlines(tables: Tables, best: Mapping[Pair, list[str]]) -> Iterator[str]:
    """The main result: a few sentences for each of a few datasets and models, or ranges over many.

    `best` has the leaders of each dataset and model that has any generated case.
    """
    table = overview(tables, best)
    if table.empty:
        yield "No task was scored, so there are no results."
        return
    measure = f"pass@{tables['selection']['k'].min()}"
    if len(table) > _MOST_NAMED:
        yield from _ranges(table, measure)
        return
    tried = len(set(tables["selection"]["selector"]) - {"random", "oracle"})
    for row in table.to_dict("records"):
        named = best.get((row["dataset"], row["model"]), [])
        parts = [f"With {row['model']} on {row['dataset']}:"]
        if pd.notna(row.get("random")):
            parts = [
                f"With {row['model']} on {row['dataset']}, a random pick has a {measure} of {_score(row, 'random')}."
            ]
        if named and tried:
            parts.append(_best(row, named, tried))
        if pd.notna(row.get("oracle")) and (named or row["oracle"] != row.get("random")):
            parts.append(f"A perfect choice would reach {_score(row, 'oracle')}.")
        yield " ".join(parts)


def _best(row: Any, named: list[str], tried: int) -> str:
    top, *rest = named
    if top == "random":
        return "No selector does better."
    score, others = _score(row, "its_score"), [name for name in rest if name != "random"]
    chance = " That cannot be told from a random pick." * ("random" in rest)
    if not others:
        return f"{f'The best of {tried} selectors' if tried > 1 else 'The selector'}, {top}, reaches {score}.{chance}"
    return (
        f"The highest score among {tried} selectors is {score}, by {top}, but {len(others)} more cannot be told from "
        f"it: {', '.join(others)}.{chance}"
    )


def _ranges(table: pd.DataFrame, measure: str) -> Iterator[str]:
    if "random" not in table:
        yield f"The table below gives the scores of all {len(table)} pairs of dataset and model."
        return
    low, high = (fixed(100 * end) for end in (table["random"].min(), table["random"].max()))
    yield f"Over all {len(table)} pairs of dataset and model, a random pick's {measure} runs from {low}% to {high}%."
    if len(gains := 100 * (table.reindex(columns=["its_score"])["its_score"] - table["random"]).dropna()):
        low, high = fixed(gains.min(), sign="+"), fixed(gains.max(), sign="+")
        scope = "all of them" if len(gains) == len(table) else f"the {len(gains)} with generated tests"
        yield f"In {scope}, the selector with the highest score changes it by between {low} and {high} points."


def differences(tables: Tables) -> Iterator[str]:
    """Each model against the baseline, with no selection."""
    table = tables.get("differences", pd.DataFrame())
    if table.empty:
        return
    rows = table[(table["model"] != table["baseline_model"]) & (table["selector"] == "random")]
    rows = rows[rows["k"] == rows["k"].min()]
    for row in rows.head(2 * _MOST_NAMED).to_dict("records"):
        decided = row["tasks"] >= MIN_TASKS and (row["ci_low"] > 0 or row["ci_high"] < 0)
        verb = "cannot be told from" if not decided else "beats" if row["difference"] > 0 else "is behind"
        ends = interval(lambda value: fixed(100 * value), row["ci_low"], row["ci_high"])
        yield (
            f"On {row['dataset']}, {row['model']} {verb} {row['baseline_model']}: the difference in pass@{row['k']} is "
            f"{fixed(100 * row['difference'], sign='+')} points {ends}, over {counted(row['tasks'], 'task')}."
        )
    if len(rows) > 2 * _MOST_NAMED:
        yield f"The figure has all {len(rows)} comparisons with the baseline."


def _score(row: Any, name: str) -> str:
    ends = interval(lambda value: fixed(100 * value), row[f"{name}_low"], row[f"{name}_high"])
    return f"{fixed(100 * row[name])}% {ends}".strip()


def notices(study: Study, tables: Tables, without_reference: Mapping[str, int]) -> Iterator[str]:
    """What a reader must know before comparing these scores with anyone else's."""
    coverage, replies = tables["coverage"].to_dict("records"), tables["replies"].to_dict("records")
    named = len(study.pairs) > 1

    def notice(text: str, cases: list[tuple[Any, str]]) -> Iterator[str]:
        # What holds for every model of a dataset is said once.
        times = Counter((row["dataset"], detail) for row, detail in cases)
        models = Counter(dataset for dataset, _ in study.pairs)
        details: dict[str, None] = {}
        for row, detail in cases:
            whole = times[row["dataset"], detail] == models[row["dataset"]]
            place = row["dataset"] if whole else f"{row['model']} on {row['dataset']}"
            details[f"{detail} ({place})" if named else detail] = None
        more = f"; and {len(details) - _MOST_NAMED} more" if len(details) > _MOST_NAMED else ""
        if details:
            yield text.format("; ".join(list(details)[:_MOST_NAMED]) + more)

    def of(part: str, whole: str, row: Any) -> tuple[Any, str]:
        return row, f"{row[part]:,} of {counted(row[whole], 'task')}"

    yield from missing_notes(tables["usage"].to_dict("records"), coverage)
    yield from pool_notes(replies)
    yield from official_notes(tables["pass_at_k"].to_dict("records") if "pass_at_k" in tables else ())
    yield from notice(
        "The scores are for a subset: {}.",
        [of("scored", "tasks", row) for row in coverage if row["scored"] < row["tasks"] - row["left_out"]],
    )
    yield from notice(
        "The reference check left out {}. The reasons are listed below.",
        [of("left_out", "chosen", row) for row in coverage if row["left_out"]],
    )
    yield from notice(
        "Tasks have unequal numbers of samples: {}. Each task still counts once.",
        [(row, f"{row['fewest']} to {row['most']} {row['kind']}s") for row in replies if row["fewest"] < row["most"]],
    )
    programs = [row for row in replies if row["kind"] == "program"]
    short = [(row, f"k = {k}") for row in programs for k in study.selection.k if row["fewest"] < k <= row["most"]]
    lacking = {(row["dataset"], row["model"]) for row in tables["usage"].to_dict("records") if row["missing"]}
    yield from notice(
        "Some tasks have fewer than k programs and submit all they have, which understates pass@k: {}.",
        [(row, k) for row, k in short if (row["dataset"], row["model"]) not in lacking],
    )
    yield from notice(
        "A task that missing replies leave with fewer than k programs is left out of pass@k: {}.",
        [(row, k) for row, k in short if (row["dataset"], row["model"]) in lacking],
    )
    yield from notice(
        "With no generated case, every selector ties with random. That holds for {}.",
        [of("untested", "scored", row) for row in coverage if row["untested"] and has_cases(tables)],
    )
    yield from notice(
        "There is no reference solution for {}. Nothing shows that their tests can be passed, and their time limit is "
        "the one that they came with, or else 8 s.",
        [(row, counted(count, "task")) for row in coverage if (count := without_reference[row["dataset"]])],
    )
    weak = Counter(tables["weak_tests"]["dataset"])
    yield from notice(
        "A constant answer passes the hidden test of {}. See the table of such tasks below.",
        [(row, counted(weak[row["dataset"]], "task")) for row in coverage if weak[row["dataset"]]],
    )
    several = Counter(tables["several_answers"]["dataset"])
    yield from notice(
        "A right program can fail {}, where the test expects one of several right answers. See the table below.",
        [(row, counted(several[row["dataset"]], "task")) for row in coverage if several[row["dataset"]]],
    )
    refused = tables["usage"].groupby(["dataset", "model"])["refused"].sum()
    yield from notice(
        "The host refused {}. Each counts as an empty reply.",
        [
            (row, counted(times, "request"))
            for row in coverage
            if (times := refused.get((row["dataset"], row["model"])))
        ],
    )
    yield from notice(
        f"Under {MIN_TASKS} tasks, intervals are rough and every claim is inconclusive. Scored here: {{}}.",
        [(row, counted(row["scored"], "task")) for row in coverage if row["scored"] < MIN_TASKS],
    )
    yield from notice(
        "The model has seen part of the hidden test, since an example in the prompt overlaps it, in {}.",
        [of("overlapping_examples", "scored", row) for row in coverage if row["overlapping_examples"]],
    )
