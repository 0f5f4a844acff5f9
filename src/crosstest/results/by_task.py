"""Results task by task, which is the unit that intervals and paired differences rest on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from crosstest.analysis.arrays import Flags, Floats
from crosstest.analysis.picking import pass_curve, score_groups
from crosstest.records.cells import Matrix
from crosstest.records.pools import SamplePool
from crosstest.records.views import read_view

Key = tuple[object, ...]
ByTask: TypeAlias = "pd.Series[float]"  # indexed by task id, so that arithmetic on two of them is paired


class TaskMeans:
    """Values under keys, for each task. A task's values under one key, one a seed, are averaged."""

    def __init__(self) -> None:
        self._sums: dict[Key, dict[str, tuple[float, int]]] = defaultdict(dict)

    def add(self, task_id: str, values: Mapping[Key, float]) -> None:
        for key, value in values.items():
            if value == value:  # NaN stands for undefined
                total, seeds = self._sums[key].get(task_id, (0.0, 0))
                self._sums[key][task_id] = total + value, seeds + 1

    def __contains__(self, key: Key) -> bool:
        return key in self._sums

    def __getitem__(self, key: Key) -> ByTask:
        sums = self._sums.get(key, {})
        return pd.Series([total / seeds for total, seeds in sums.values()], index=list(sums), dtype=float)


def scored_matrices(path: Path) -> Iterator[SamplePool]:
    """The matrices that have a program to pick."""
    return (matrix for matrix in read_view(path, SamplePool) if matrix.programs)


def correct_programs(matrix: Matrix) -> Flags:
    return np.array([outcome.passed for outcome in matrix.hidden], dtype=bool)


def measurable_ks(matrix: SamplePool, ks: Iterable[int]) -> list[int]:
    """Those that would need none of the task's missing programs."""
    return [k for k in ks if k <= len(matrix.programs) or not matrix.missing_programs]


def add_pass_at_k(means: TaskMeans, matrix: SamplePool, scores: Mapping[str, Floats], ks: Iterable[int]) -> None:
    """Under each selector and k. A task with fewer than k programs submits all it has.

    If it has fewer because some are missing, that would count them as wrong, so the task is left out of that k.
    """
    correct = correct_programs(matrix)
    ks = measurable_ks(matrix, ks)
    curves: dict[bytes, Floats] = {}  # with no generated case, all selectors give the same scores
    for name, values in scores.items():
        if (same := values.tobytes()) not in curves:
            curves[same] = pass_curve(score_groups(values), correct)
        means.add(matrix.task_id, {(name, k): curves[same][min(k, len(correct)) - 1] for k in ks})
