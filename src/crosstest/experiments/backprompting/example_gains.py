"""What worked examples change: a dataset that has them against the same tasks without."""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

import pandas as pd

from crosstest.analysis.claims import judge
from crosstest.analysis.statistics import DIFFERENCE, Effect, paired_difference
from crosstest.experiments.backprompting.claims import EXAMPLES_HELP_ORACLE, EXAMPLES_HELP_SELF, EXAMPLES_LOWER_DELTA
from crosstest.experiments.backprompting.curves import SAMPLING, Curves
from crosstest.experiments.backprompting.tables import EXAMPLES_GAIN, EXAMPLES_TASKS
from crosstest.records.claims import ClaimResult
from crosstest.records.tasks import Task
from crosstest.records.views import read_view
from crosstest.results.by_task import ByTask
from crosstest.results.tables import TableRows
from crosstest.results.twins import overlap_groups, overlaps

_MEASURES = {"pass_at_1": "last", "gain": "gain", "delta": "similarity_hard"}


def compare_examples(views: dict[str, Path], studied: list[Curves], rows: TableRows) -> list[ClaimResult]:
    """Compare the twins among one model's datasets."""
    datasets = {curves.pair[0] for curves in studied}
    tasks = {name: {task.task_id: task for task in read_view(views[name], Task)} for name in datasets}
    outcomes: list[ClaimResult] = []
    for rich, plain in permutations(studied, 2):
        if overlap := overlaps(tasks[rich.pair[0]], tasks[plain.pair[0]]):
            groups = overlap_groups(overlap)
            _tabulate(rows, rich, plain, groups, overlap)
            outcomes += _outcomes(rich, plain, groups)
    return outcomes


def _paired(with_examples: ByTask, without: ByTask, task_ids: list[str]) -> pd.DataFrame:
    columns = {"with_examples": with_examples, "without_examples": without, "difference": with_examples - without}
    return pd.DataFrame(columns).reindex(task_ids).dropna()


def _change(differences: ByTask, measure: str) -> Effect:
    """A gain is a difference already, so its change has twice the range."""
    return paired_difference(differences, (-2, 2) if measure == "gain" else DIFFERENCE)


def _tabulate(
    rows: TableRows, rich: Curves, plain: Curves, groups: dict[str, list[str]], overlap: dict[str, str]
) -> None:
    for arm in (*rich.rounds, SAMPLING):
        place = {"dataset": rich.pair[0], "model": rich.pair[1], "plain_dataset": plain.pair[0], **arm._asdict()}
        for name, measure in _MEASURES.items():
            if (arm, name) == (SAMPLING, "gain"):
                continue
            for kind, task_ids in groups.items():
                if len(both := _paired(rich.final(arm, measure), plain.final(arm, measure), task_ids)):
                    means = {**dict(both.mean()), "difference": _change(both["difference"], measure)}
                    rows.add(EXAMPLES_GAIN, **place, overlap=kind, measure=name, tasks=len(both), **means)
                if (name, kind) == ("gain", "all"):
                    for task_id, gain, plain_gain, difference in both.itertuples():
                        gains = {"gain_with_examples": gain, "gain_without_examples": plain_gain}
                        task = {"task_id": task_id, "overlap": overlap[task_id], "difference": difference}
                        rows.add(EXAMPLES_TASKS, **place, **task, **gains)


def _outcomes(rich: Curves, plain: Curves, groups: dict[str, list[str]]) -> Iterator[ClaimResult]:
    scopes = {f"the tasks of {plain.pair[0]}": groups["all"]}
    if groups["overlapping"]:  # then the first claim mixes less ambiguity with leakage
        scopes[f"those tasks of {plain.pair[0]} whose examples do not overlap the hidden test"] = groups["separate"]
    for scope, task_ids in scopes.items():
        for hypothesis, feedback, measure in (
            (EXAMPLES_HELP_SELF, "self", "gain"),
            (EXAMPLES_HELP_ORACLE, "oracle", "gain"),
            (EXAMPLES_LOWER_DELTA, "self", "similarity_hard"),
        ):
            if rich.arms(feedback) and plain.arms(feedback):
                change = (rich.pooled(feedback, measure) - plain.pooled(feedback, measure)).reindex(task_ids)
                yield judge(hypothesis, *rich.pair, _change(change, measure), scope)
