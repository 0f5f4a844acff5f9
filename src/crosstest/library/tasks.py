"""From a row to a task that is ready to judge, by the steps that a study takes."""

import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from hashlib import sha256
from typing import Any

from crosstest.datasets.tasks import task_of
from crosstest.environments.libraries import installed_modules
from crosstest.errors import InputError
from crosstest.judge.runner import Runner
from crosstest.pipeline.check_references import check_task
from crosstest.pipeline.task_imports import imported_libraries
from crosstest.records.tasks import Task
from crosstest.sandbox.containers.images import ensure_image
from crosstest.sandbox.containers.rootfs import PREFIX
from crosstest.sandbox.settings import Execution
from crosstest.system.rows import Row, well_formed

GivenTask = Mapping[str, Any] | Task

_REMEMBERED = 1024  # tasks
_IDS = ("task_id", "id", "question_id", "problem_id", "name")


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    task: Task | None = None


class CheckedTasks:
    """The tasks that were used last. They are known by their contents, since ids repeat and rows get edited."""

    def __init__(self, runner: Runner, execution: Execution) -> None:
        self._runner, self._execution = runner, execution
        self._lock = threading.Lock()
        self._slot = lru_cache(_REMEMBERED)(lambda _: _Slot())

    def get(self, given: GivenTask) -> Task:
        """The task with its time limits, or with the reason to leave it out. A bad row raises InputError."""
        text = given.model_dump_json() if isinstance(given, Task) else _as_json(given)
        key = sha256(text.encode()).digest()
        with self._lock:
            slot = self._slot(key)
        with slot.lock:
            if slot.task is None:
                slot.task = self._checked(given if isinstance(given, Task) else _read(text))
            return slot.task

    def _checked(self, task: Task) -> Task:
        if task.left_out:
            return task
        if absent := sorted(imported_libraries(task) - _modules(task.image, tuple(task.packages))):
            raise InputError(
                f"{task.task_id}: the sandbox lacks {', '.join(absent)}, so right programs would fail. "
                "Give the task a list of `packages`, by their names on PyPI."
            )
        return check_task(self._runner, task, self._execution)


def _as_json(row: object) -> str:
    """As a file would hold it. A data frame's row has NumPy's arrays and numbers, and dates."""
    if not isinstance(row, Mapping):
        raise InputError(f"A task is a dict, as a row of a file of tasks, and not {row!r:.60}.")
    try:
        text = json.dumps(
            dict(row),
            ensure_ascii=False,
            default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value),
        )
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The task cannot be written as JSON ({error}). Give it plain data.") from None
    return well_formed(text)


def _read(text: str) -> Task:
    fields = json.loads(text)
    name = next((fields[key] for key in _IDS if fields.get(key) is not None), "the task")
    if fields.get("task_id") is None:
        fields["task_id"] = name
    try:
        return task_of(Row(f"{name!s:.200}", fields))
    except InputError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
        raise InputError(f"{name!s:.200}: the task cannot be read ({error}). Check its fields.") from error


@cache
def _modules(image: str, packages: tuple[str, ...]) -> set[str]:
    return installed_modules(ensure_image(image, packages).root / PREFIX.lstrip("/"))
