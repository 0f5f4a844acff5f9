"""Twins: a dataset that has worked examples, and one with the same tasks and none."""

from collections.abc import Mapping

from crosstest.records.tasks import Task

_OVERLAPS = ("overlapping", "separate", "no_example")


def overlaps(rich: Mapping[str, Task], plain: Mapping[str, Task]) -> dict[str, str]:
    """How each shared task's examples stand to its hidden test. Empty unless the datasets are twins."""
    shared = [task for task in rich.values() if task.task_id in plain]
    twins = (
        any(task.examples for task in shared)
        and not any(task.examples for task in plain.values())
        and all(_hidden_test(task) == _hidden_test(plain[task.task_id]) for task in shared)
    )
    return {task.task_id: _overlap(task) for task in shared} if twins else {}


def overlap_groups(overlap: Mapping[str, str]) -> dict[str, list[str]]:
    """The ids of all the tasks, and of those with each kind of overlap."""
    return {"all": list(overlap)} | {kind: [task for task in overlap if overlap[task] == kind] for kind in _OVERLAPS}


def _hidden_test(task: Task) -> object:
    """Without its limits, which are measured."""
    return task.test if isinstance(task.test, str) else (task.test.file, task.test.cases)


def _overlap(task: Task) -> str:
    if not task.examples:
        return "no_example"
    return "overlapping" if any(example.overlaps_hidden_test for example in task.examples) else "separate"
