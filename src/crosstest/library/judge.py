"""`crosstest.Judge`"""

import asyncio
import os
import secrets
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Self
from weakref import WeakSet

from pydantic import ValidationError

from crosstest.errors import InputError, suggest
from crosstest.library.results import JudgeResult
from crosstest.library.tasks import GivenTask
from crosstest.library.workers import Workers
from crosstest.records.section import Count
from crosstest.sandbox.settings import Execution
from crosstest.system.files import allocated_cores

# Results come in order, so enough must be queued behind a slow program to keep the other workers busy.
_QUEUED_A_WORKER = 64

_received: dict[str, "Judge"] = {}
_judges: WeakSet["Judge"] = WeakSet()


class _JudgeSettings(Execution):
    workers: Count | None = None


class Judge:
    """Runs replies against their tasks' hidden tests in the sandbox, and gives the verdicts that a study would.

    It takes the keys of a study's `execution` section, and `workers`, which is by default the number of cores.
    Any thread may call it. A process that inherits it, or is sent it, starts workers of its own.
    """

    def __init__(self, *, workers: int | None = None, **execution: Any) -> None:
        self._settings = _validated(execution | {"workers": workers})
        self._name = secrets.token_hex(16)
        # By process. A forked child never touches its parent's, whose threads it lacks and whose locks may be held.
        self._workers: dict[int, Workers] = {}
        self._closed = False
        _judges.add(self)

    def run(self, task: GivenTask, reply: str) -> JudgeResult:
        """`task` is a row of any file of tasks, and `reply` is a model's raw text or bare code.

        A task that cannot be judged gets a result that says so. A fault of the sandbox raises JobError.
        """
        with self._working() as workers:
            return workers.judge(task, reply)

    def run_many(self, pairs: Iterable[tuple[GivenTask, str]]) -> Iterator[JudgeResult]:
        """The results in order. All workers are used, and `pairs` is read only a little ahead."""
        queue: deque[Future[JudgeResult]] = deque()
        most = _QUEUED_A_WORKER * self._count
        try:
            for task, reply in pairs:
                with self._working() as workers:
                    queue.append(workers.submit(task, reply))
                while queue and (queue[0].done() or len(queue) >= most):
                    yield self._wait(queue.popleft())
            while queue:
                yield self._wait(queue.popleft())
        finally:
            for unwanted in queue:
                unwanted.cancel()

    async def arun(self, task: GivenTask, reply: str) -> JudgeResult:
        """`run`, without blocking the event loop."""
        with self._working() as workers:
            return await asyncio.wrap_future(workers.submit(task, reply))

    def close(self) -> None:
        """End this process's workers, and any program that they are running."""
        self._closed = True
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[object, ...]:
        return _receive, (self._name, self._settings.model_dump(exclude_unset=True))

    @property
    def _count(self) -> int:
        return self._settings.workers or allocated_cores()

    def _wait(self, result: Future[JudgeResult]) -> JudgeResult:
        with self._working():
            return result.result()

    @contextmanager
    def _working(self) -> Iterator[Workers]:
        """Ctrl-C ends the workers at once. In a notebook the judge lives on, so the next call starts new ones."""
        if self._closed:
            raise InputError("The judge is closed. Use it inside its `with` block, or make a new one.")
        process = os.getpid()
        workers = self._workers.get(process) or self._workers.setdefault(process, Workers(self._settings, self._count))
        try:
            yield workers
        except (KeyboardInterrupt, SystemExit):
            self._stop()
            raise

    def _stop(self) -> None:
        if workers := self._workers.pop(os.getpid(), None):
            workers.stop()


def _close_all() -> None:
    for judge in list(_judges):
        judge.close()


# `atexit` comes only after Python has waited for every queued program. This is the hook that executors use.
threading._register_atexit(_close_all)  # type: ignore[attr-defined]


def _receive(name: str, settings: dict[str, Any]) -> Judge:
    """A pool of processes sends the judge anew with each job, and its workers should stay warm."""
    if name not in _received or _received[name]._closed:
        _received[name] = Judge(**settings)
    return _received[name]


def _validated(given: dict[str, Any]) -> _JudgeSettings:
    try:
        return _JudgeSettings.model_validate(given)
    except ValidationError as invalid:
        key = str(invalid.errors()[0]["loc"][0])
        if key not in _JudgeSettings.model_fields:
            raise InputError(f"Judge has no setting {key!r}. {suggest(key, _JudgeSettings.model_fields)}") from None
        wanted = " or ".join(each["msg"] for each in invalid.errors() if each["loc"][0] == key)
        raise InputError(f"Judge: {key} is {given[key]!r}. {wanted}.") from None
