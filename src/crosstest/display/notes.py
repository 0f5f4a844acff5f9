"""What is said beside a table of scores, on the page, in LaTeX and in the terminal. It needs no pandas."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from crosstest.display.text import counted

Rows = Iterable[Mapping[Any, Any]]  # of a result table, as numbers or as text

_NOUNS = {
    "program": "program",
    "suite": "suite",
    "summary": "memory update",
    "insights": "memory update",
    "check": "vote",
    "predict": "prediction",
    "repair": "repair",
    "resample": "fresh program",
}


def missing_notes(usage: Rows, coverage: Rows = ()) -> Iterator[str]:
    """A sentence that counts the missing replies, if there are any."""
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in usage:
        if missing := int(row.get("missing", 0)):
            counts[row["dataset"], row["model"]][_NOUNS.get(row["purpose"], "request")] += missing
    tasks = {
        (row["dataset"], row["model"]): f", with {int(row['scored']):,} of {counted(kept, 'task')} scored"
        for row in coverage
        if int(row["scored"]) < (kept := int(row["chosen"]) - int(row["left_out"]))
    }
    places = [
        f"{', '.join(counted(number, noun) for noun, number in nouns.items())} of {model} on {dataset}"
        + tasks.get((dataset, model), "")
        for (dataset, model), nouns in counts.items()
    ]
    if places:
        yield f"Replies are missing because their requests failed, and are left out of the scores: {'; '.join(places)}."


def library_notes(libraries: Rows) -> Iterator[str]:
    """A sentence that counts the programs that chose a library that the sandbox lacks, if there are any."""
    places = [
        f"{int(row['failed']):,} of {int(row['programs']):,} of {row['model']} on {row['dataset']}" for row in libraries
    ]
    if places:
        yield f"Some programs failed on a library that the sandbox lacks, and count as wrong: {'; '.join(places)}."


def official_notes(pass_at_k: Rows) -> Iterator[str]:
    """A sentence that gives both scores, where a benchmark's own grader gives another pass@1."""
    scores: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for row in pass_at_k:
        if int(row["k"]) == 1 and row["pass_at_k"] != "":
            scores[f"{row['model']} on {row['dataset']}"][row["tests"]] = float(row["pass_at_k"])
    places = [
        f"{by['official']:.1%} against {by['all']:.1%} for {pair}"
        for pair, by in scores.items()
        if by.get("official", by.get("all")) != by.get("all")
    ]
    if places:
        yield (
            "Programs are judged by what each statement asks. The benchmark's own grader, which leaderboards use, "
            f"gives another pass@1, shown as `official`: {'; '.join(places)}."
        )


def pool_notes(replies: Rows) -> Iterator[str]:
    """A sentence that gives each model's numbers of programs and suites, unless all models have the same."""
    pools: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    uneven = False
    for row in replies:
        fewest, most = int(row["fewest"]), int(row["most"])
        uneven |= fewest < most
        pools[row["dataset"], row["model"]].append(f"{fewest:,} to " * (fewest < most) + counted(most, row["kind"]))
    several_datasets = len({dataset for dataset, _ in pools}) > 1
    by_size: defaultdict[str, list[str]] = defaultdict(list)
    for (dataset, model), sizes in pools.items():
        by_size[" and ".join(sizes)].append(f"{model} on {dataset}" if several_datasets else model)
    if len({model for _, model in pools}) > 1 and (uneven or len(by_size) > 1):
        sizes_a_task = "; ".join(f"{size} for {', '.join(models)}" for size, models in by_size.items())
        yield f"The pools differ in size, and a larger pool can raise a selector's score. A task has {sizes_a_task}."
