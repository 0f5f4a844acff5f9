"""Each task's ambiguity, from the programs of all its seeds."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any

from crosstest.analysis.disputes import Ambiguity, ambiguity_of
from crosstest.display.text import clipped
from crosstest.records.cells import Matrix
from crosstest.records.tasks import Task

_LONGEST_CALL = 2000  # characters


def ambiguity_rows(tasks: Mapping[str, Task], matrices: Sequence[Matrix]) -> Iterator[dict[str, Any]]:
    """The numbers are means over seeds, and the call is that of the first seed that has one."""
    by_task: dict[str, list[Ambiguity]] = {matrix.task_id: [] for matrix in matrices}
    for matrix in matrices:
        if found := ambiguity_of(tasks[matrix.task_id], matrix):
            by_task[matrix.task_id].append(found)
    for task_id, seeds in by_task.items():
        yield {
            "task_id": task_id,
            "delta": fmean(each.delta for each in seeds) if seeds else None,
            "behaviours": fmean(each.behaviours for each in seeds) if seeds else None,
            "call": clipped(next((each.call for each in seeds if each.call), ""), _LONGEST_CALL),
        }
