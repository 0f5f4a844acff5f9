"""How many replies a run reused, and how many it bought."""

import glob
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from crosstest.records.usage import Usage
from crosstest.records.views import Record, read_view, write_view

_LAST_RUN = "last-run"  # in the folder of spending, with a file for each job


class Tally(Record):
    reused: int
    bought: int

    def save(self, spending: Path, job: str) -> None:
        with suppress(OSError):  # the store will report a full disk
            write_view(spending / _LAST_RUN / f"{job}.jsonl", [self])


def bought_by_replicas(spending: Path, job: str) -> int:
    """In this run. The job that comes after them finds those replies in the store, although they are new."""
    paths = (spending / _LAST_RUN).glob(f"{glob.escape(job)}@*.jsonl")
    return sum(tally.bought for path in paths for tally in read_view(path, Tally))


class RunTally:
    """Make it before the run's first job starts. `usage` has the file of each job that asks a model."""

    def __init__(self, spending: Path, usage: Iterable[Path]) -> None:
        self._folder = spending / _LAST_RUN
        self._written = {path: path.stat().st_mtime_ns for path in usage if path.exists()}
        shutil.rmtree(self._folder, ignore_errors=True)

    def sentence(self) -> str:
        jobs = [tally for path in self._folder.glob("*.jsonl") for tally in read_view(path, Tally)]
        # A job that had no need to run reused all its replies.
        idle = [path for path, time in self._written.items() if path.exists() and path.stat().st_mtime_ns == time]
        reused = sum(job.reused for job in jobs) + sum(row.requests for path in idle for row in read_view(path, Usage))
        return f"Replies: {reused:,} reused, {sum(job.bought for job in jobs):,} bought."
