"""The reference check: before any model is paid for, each hidden test must pass its reference and fail a stub."""

import logging
import platform
import re
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from crosstest.datasets.settings import Dataset
from crosstest.errors import InputError, JobError
from crosstest.judge.runner import Runner
from crosstest.judge.shortcuts.purity import survey
from crosstest.judge.stored import context_of
from crosstest.pipeline.check_references import trials
from crosstest.pipeline.check_references.trials import Findings
from crosstest.pipeline.load_tasks import named_tasks
from crosstest.records.cases import CallTest
from crosstest.records.replies import Sample
from crosstest.records.tasks import Task, read_outlines
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution
from crosstest.store import Shelf
from crosstest.system.files import allocated_cores, cache_folder, digest
from crosstest.system.progress import progress

# Losing one task of five chosen says little about the image, so a smaller choice is judged as if it had this many.
_FAIR_SAMPLE = 20
_JUDGED_BY = {"reference", "test", "time_limit"}

_WHOLE_NUMBER = re.compile(r"(?<!\S)\[(\d{1,7})\]")

log = logging.getLogger(__name__)


def check_references(
    source: Path, replies: list[Path], checked: Path, store: Path, dataset: str, settings: Dataset, execution: Execution
) -> None:
    """If there are `replies`, only the tasks that they are for are checked."""
    every = list(read_outlines(source))
    wanted = {task.task_id for task in _choose(every, dataset, settings, replies)}
    with source.open("rb") as lines:
        chosen = [
            Task.model_validate_json(line) for line, task in zip(lines, every, strict=True) if task.task_id in wanted
        ]
    runnable = [task for task in chosen if not task.left_out]
    found = {task.task_id: task for task in chosen}
    order = sorted(runnable, key=likely_work, reverse=True)  # on many cores, the slowest task decides the time
    # The threads only wait on the runner, which therefore closes first: that fails whatever they have left to do.
    with (
        _Memory(store, shared=settings.benchmark is not None) as memory,
        ThreadPoolExecutor(4 * allocated_cores()) as threads,
        Runner(None, execution) as runner,
        progress(f"Checking references of {dataset}", len(runnable)) as advance,
    ):
        for done in as_completed([threads.submit(check_task, runner, task, execution, memory) for task in order]):
            found[done.result().task_id] = done.result()
            advance(1)

    lost = [found[task.task_id] for task in runnable if found[task.task_id].left_out]
    reasons = [f"{task.task_id}: {task.left_out}" for task in lost]
    judged_as = max(len(runnable), min(_FAIR_SAMPLE, sum(not task.left_out for task in every)))
    if len(lost) == len(runnable) or len(lost) / judged_as > settings.max_lost:
        listed = "".join(f"\n  {reason}" for reason in reasons[:10]) + ("\n  ..." if len(lost) > 10 else "")
        raise JobError(
            f"The reference check lost {len(lost)} of the {len(runnable)} tasks of {dataset}, so the image or the "
            f"tasks are broken, and no score would mean much:{listed}\nCorrect the tasks, their `packages` or "
            "execution.memory_mb"
            + ("." if len(lost) == len(runnable) else f", or raise datasets.{dataset}.max_lost to go on without them.")
        )
    for reason in reasons:
        log.warning("Left out %s", reason)
    write_view(checked, found.values())


def _choose(source: list[Task], dataset: str, settings: Dataset, replies: list[Path]) -> list[Task]:
    """Tasks that are left out by id stay, to be listed, but do not count towards `limit`."""
    tasks = named_tasks(source, dataset, settings)
    if replies:
        sampled = {sample.task_id for path in replies for sample in read_view(path, Sample)}
        tasks = [task for task in tasks if task.task_id in sampled]
    runnable = [position for position, task in enumerate(tasks) if not task.left_out]
    if not runnable:
        why = f"{tasks[0].task_id} is left out. {tasks[0].left_out}" if tasks else "No chosen task has a sample."
        raise InputError(f"datasets.{dataset}: there is no task to run. {why} Choose other tasks.")
    return tasks[: runnable[settings.limit - 1] + 1] if settings.limit and settings.limit < len(runnable) else tasks


def likely_work(task: Task) -> tuple[bool, int]:
    """A guess, from the size of each call's arguments.

    Two kinds of task lead: a call with one number can take any time, and an impure reference needs a process a call.
    """
    calls = [call.arguments for call in task.test.cases] if isinstance(task.test, CallTest) else []
    numbers = _WHOLE_NUMBER.findall(" ".join(arguments for arguments in calls if len(arguments) < 12))
    leads = 2 * len(numbers) > len(calls) or not survey(task.reference or "").traits().pure
    return leads, sum(map(len, calls)) + sum(map(int, numbers))


def check_task(runner: Runner, task: Task, execution: Execution, memory: "_Memory | None" = None) -> Task:
    """The task with its time limits, or with the reason that it is left out."""
    seconds = trials.patience(task, execution)
    key = digest(context_of(task, execution), task.task_id, seconds, task.model_dump_json(include=_JUDGED_BY))
    if (found := memory.recall(key) if memory else None) is None:
        found = trials.examine(runner, task, seconds)
        if memory:
            memory.keep(key, found)
    return trials.concluded(task, found, execution)


class _Memory(ExitStack):
    """Findings are kept in the study's store. A benchmark's are also kept in the cache, for the next study."""

    def __init__(self, store: Path, shared: bool) -> None:
        super().__init__()
        self._own = self.enter_context(Shelf(store, "references"))
        self._cached = Shelf(cache_folder(), f"references/{digest(_processor())[:12]}") if shared else None

    def __exit__(self, *ending: Any) -> Any:
        with suppress(JobError):
            if self._cached:
                self._cached.close()
        return super().__exit__(*ending)

    def recall(self, key: str) -> Findings | None:
        if (value := self._own.first(key)) is None and self._cached and (value := self._cached.first(key)):
            self._own.put(key, value)
        return value and Findings(**value)

    def keep(self, key: str, found: Findings) -> None:
        self._own.put(key, found.model_dump())
        # A loss may be due to this machine's state, and a cache may be read-only.
        with suppress(JobError):
            if self._cached and not found.left_out:
                self._cached.put(key, found.model_dump())


def _processor() -> list[str]:
    """The times that were measured hold only for the same kind of processor."""
    names = re.findall(r"(?m)^(?:model name|model|cpu family|CPU part)\s*: (.*)$", Path("/proc/cpuinfo").read_text())
    return [platform.machine(), *sorted(set(names))]
