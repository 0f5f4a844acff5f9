"""How jobs that run at once divide a cost cap or a rate limit between them.

A job takes the whole, and each of n replicas takes 1/n. Whoever finds too little free waits. A share is held by a lock,
so that of a killed job comes free by itself.
"""

import asyncio
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from crosstest.generation.spending import costs_by_job
from crosstest.records.views import Record, read_view, write_view
from crosstest.system.locks import Lock, locked

_WAIT_SECONDS = 0.5


class _Holding(Record):
    parts: int  # it holds one of so many
    ceiling: float  # the most that its job will have spent, in all runs together


class Share:
    """`limit` names what is shared, and `job` is the stem of the job's file in the folder of `spending`."""

    def __init__(self, spending: Path, limit: str, job: str) -> None:
        self._spending, self._folder, self._job = spending, spending / f".{limit}.shares", job
        self._lock: Lock | None = None

    async def take(self, parts: int, max_cost: float) -> float:
        """Wait for one of `parts`, in place of any share held. Returns how much more the job may spend."""
        self.release()
        while (allowance := self._try_to_take(parts, max_cost)) is None:
            await asyncio.sleep(_WAIT_SECONDS)
        return allowance

    def release(self) -> None:
        if self._lock:
            self._lock.release()
            self._lock = None

    def _try_to_take(self, parts: int, max_cost: float) -> float | None:
        with locked(self._folder / "gate"):
            others = dict(self._held())
            free = 1 - sum(Fraction(1, other.parts) for other in others.values())
            lock = Lock(self._folder / f"{self._job}.lock")
            if free < Fraction(1, parts) or not lock.try_to_take():
                return None
            self._lock, costs = lock, costs_by_job(self._spending)
            promised = costs | {job: max(costs.get(job, 0), other.ceiling) for job, other in others.items()}
            allowance = (max_cost - sum(promised.values())) / float(free * parts)
            holding = _Holding(parts=parts, ceiling=costs.get(self._job, 0) + allowance)
            write_view(self._folder / f"{self._job}.json", [holding])
            return allowance

    def _held(self) -> Iterator[tuple[str, _Holding]]:
        for path in self._folder.glob("*.json"):
            if (lock := Lock(path.with_suffix(".lock"))).try_to_take():
                lock.release()
                path.unlink()
            else:
                yield path.stem, next(read_view(path, _Holding))
