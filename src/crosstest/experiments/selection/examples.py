"""What worked examples change in plain sampling: a dataset that has them against the same tasks without."""

from collections.abc import Iterator, Mapping
from itertools import permutations, product
from pathlib import Path
from typing import Any

from crosstest.analysis.statistics import paired_difference
from crosstest.records.tasks import Pair, Task, read_outlines
from crosstest.records.views import read_view
from crosstest.results.by_task import ByTask
from crosstest.results.twins import overlap_groups, overlaps


def example_rows(views: Mapping[str, Path], scores: Mapping[Pair, Mapping[str, ByTask]]) -> Iterator[dict[str, Any]]:
    """`scores` has each selector's pass@1."""
    if len(views) < 2 or not any(task.examples for path in views.values() for task in read_outlines(path)):
        return
    tasks = {name: {task.task_id: task for task in read_view(path, Task)} for name, path in views.items()}
    for (rich, model), (plain, other) in permutations(scores, 2):
        groups = overlap_groups(overlaps(tasks[rich], tasks[plain])) if model == other else {}
        selectors = [name for name in scores[rich, model] if name in scores[plain, other]]
        for name, (overlap, task_ids) in product(selectors, groups.items()):
            with_examples, without = scores[rich, model][name], scores[plain, model][name]
            if len(gains := (with_examples - without).reindex(task_ids).dropna()):
                found = paired_difference(gains)
                yield {
                    **{"dataset": rich, "model": model, "plain_dataset": plain, "selector": name, "overlap": overlap},
                    "tasks": found.tasks,
                    "with_examples": with_examples[gains.index].mean(),
                    "without_examples": without[gains.index].mean(),
                    "difference": found,
                    "p_value": found.p_value,
                }
