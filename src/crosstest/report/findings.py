"""What a reader must know before comparing the scores. Each sentence comes from the tables of what they rest on."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from crosstest.analysis.claims import MIN_TASKS
from crosstest.display.notes import missing_notes, official_notes, pool_notes
from crosstest.display.sections import Tables, has_cases
from crosstest.display.text import counted
from crosstest.study.whole import Study

_MOST_NAMED = 4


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
        f"Under {MIN_TASKS} tasks, every claim is inconclusive. Scored here: {{}}.",
        [(row, counted(row["scored"], "task")) for row in coverage if row["scored"] < MIN_TASKS],
    )
    yield from notice(
        "The model has seen part of the hidden test, since an example in the prompt overlaps it, in {}.",
        [of("overlapping_examples", "scored", row) for row in coverage if row["overlapping_examples"]],
    )
