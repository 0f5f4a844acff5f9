"""Threads that each keep their own containers, started when first needed."""

import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from crosstest.errors import JobError
from crosstest.harness.protocol import Work
from crosstest.sandbox.container import Answer, Container, Preset
from crosstest.sandbox.settings import Execution

_CONTAINERS_A_THREAD = 8
_PATIENCE = 0.5  # seconds

T = TypeVar("T")


class Pool:
    """`check` is given the first container, before any work is."""

    def __init__(self, execution: Execution, workers: int, check: Callable[[Container], None]) -> None:
        self._execution, self._check = execution, check
        self._threads = ThreadPoolExecutor(workers, "sandbox")
        self._containers: dict[int, dict[Preset, Container]] = {}
        self._lock = threading.Lock()
        self._begun: dict[Callable[[], None], float] = {}
        self._newest: Future[Any] = Future()  # jobs start in order, so once this has started, none is waiting
        self._checked = self._stopping = False

    def submit(self, job: Callable[..., T], *arguments: object) -> Future[T]:
        self._newest = submitted = self._threads.submit(job, *arguments)
        return submitted

    def each(self, job: Callable[[Any], T], items: Sequence[Any]) -> list[Future[T]]:
        """One thread takes the items in turn, in the same containers. Others join in if that is slow or they idle."""
        waiting = deque((item, Future[T]()) for item in items)
        futures = [future for _, future in waiting]

        def drain() -> None:
            with suppress(IndexError):
                while True:
                    item, future = waiting.popleft()
                    try:
                        future.set_result(job(item))
                    except BaseException as error:
                        future.set_exception(error)

        def start() -> None:
            self._begun[drain] = time.monotonic()
            drain()
            del self._begun[drain]
            for other, since in list(self._begun.items()):
                if time.monotonic() - since > _PATIENCE or self._newest.running() or self._newest.done():
                    other()

        def cancel_the_rest(started: Future[None]) -> None:
            for future in futures if started.cancelled() else ():
                future.cancel()

        self.submit(start).add_done_callback(cancel_the_rest)
        return futures

    def after(self, jobs: list[Future[Any]], finish: Callable[[], T]) -> Future[T]:
        """The result of `finish`, called when all the jobs are done."""
        result: Future[T] = Future()
        waiting = iter(range(len(jobs), -1, -1))

        def count(_: object) -> None:
            if next(waiting) == 0 and result.set_running_or_notify_cancel():
                try:
                    result.set_result(finish())
                except BaseException as error:
                    result.set_exception(error)

        for job in jobs:
            job.add_done_callback(count)
        count(None)
        return result

    def ask(self, preset: Preset, work: Work, stdin: bytes = b"") -> Answer:
        """From a job. What the machine may have killed, a container or a child, gets one more try."""
        container = self._container(preset)
        try:
            answer = self._ask(container, preset, work, stdin)
            # The out-of-memory killer sends the same signal as a program that kills itself.
            if (answer.ending.how, answer.ending.status) != ("signal", signal.SIGKILL):
                return answer
        except JobError:
            pass
        return self._ask(self._container(preset), preset, work, stdin)

    def _ask(self, container: Container, preset: Preset, work: Work, stdin: bytes) -> Answer:
        try:
            answer = container.ask(work, stdin)
        except JobError:
            self._discard(preset)
            raise
        if answer.ending.spent:
            self._discard(preset)
        return answer

    def close(self, *, wait: bool) -> None:
        """Finish the jobs, or with `wait` false drop them."""
        try:
            if wait:
                self._threads.shutdown()
        finally:
            self._stopping = True
            self._threads.shutdown(wait=False, cancel_futures=True)
            for container in self._all():
                container.interrupt()
            self._threads.shutdown()
            for container in self._all():
                container.close()
            self._containers.clear()

    def _all(self) -> list[Container]:
        return [container for own in list(self._containers.values()) for container in list(own.values())]

    def _container(self, preset: Preset) -> Container:
        own = self._containers.setdefault(threading.get_ident(), {})
        if preset not in own and not self._stopping:
            if len(own) == _CONTAINERS_A_THREAD:
                self._discard(next(iter(own)))
            own[preset] = Container(preset, self._execution)
        if self._stopping:
            raise JobError("The sandbox was closed.")
        with self._lock:
            if not self._checked:
                self._check(own[preset])
            self._checked = True
        own[preset] = own.pop(preset)  # the one unused for longest comes first
        return own[preset]

    def _discard(self, preset: Preset) -> None:
        if container := self._containers[threading.get_ident()].pop(preset, None):
            container.close()
