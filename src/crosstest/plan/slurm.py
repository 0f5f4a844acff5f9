"""How a SLURM job ended, and what to do about it. Every job reaches an end here, whatever the scheduler says or omits.

rules/cluster.smk has Snakemake's SLURM plugin ask this in place of its own status checks.
"""

import re
import secrets
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from crosstest.plan.slurm_waits import Stall

Shortage = Literal["time", "memory"]

_ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY", "PREEMPTED", "NODE_FAIL"}
_ENDED |= {"BOOT_FAIL", "REVOKED", "SPECIAL_EXIT", "REQUEUE_HOLD"}
_INTERRUPTED = {"TIMEOUT", "PREEMPTED", "NODE_FAIL", "REQUEUE_HOLD"}
_IN_THE_LOG = {
    "OUT_OF_MEMORY": "oom[-_]kill|Exceeded job memory limit",
    "TIMEOUT": "DUE TO TIME LIMIT",
    "PREEMPTED": "DUE TO PREEMPTION",
    "NODE_FAIL": "DUE TO NODE FAILURE",
}
GRACE_SECONDS = 90.0  # for accounting, and a shared file system, to learn of a job that has left the queue
SILENCE_SECONDS = 1800.0  # beyond its time limit, after which a job is given up if SLURM does not answer


@dataclass
class SlurmJob:
    id: str
    minutes: int
    log: Path
    end: Path  # where the job itself writes its exit status
    missing_since: float | None = None  # when SLURM first failed to list it
    stall: Stall = field(default_factory=Stall)


class JobEnding(NamedTuple):
    job: SlurmJob
    action: Literal["done", "resubmit", "fail"]  # a job that fails is retried if it has retries left
    message: str = ""
    ran_out: Shortage | None = None


def ask(*command: str) -> str | None:
    """What one of SLURM's commands prints, or None if it fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=60, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return None


def new_end_file(root: Path) -> Path:
    (folder := root / ".snakemake" / "ends").mkdir(parents=True, exist_ok=True)
    return folder / secrets.token_hex(8)


def endings(jobs: Sequence[SlurmJob], store: Path, ask: Callable[..., str | None] = ask) -> Iterator[JobEnding]:
    """The jobs that are over. The queue is asked first, then accounting, and then the job's own files."""
    listing = ask("squeue", "--me", "--all", "--states=all", "--noheader", "--format=%i|%T|%r")
    known = _states(listing)
    if missing := [job.id for job in jobs if job.id not in known]:
        recorded = _states(ask("sacct", "-X", "-n", "-P", "--format=JobIDRaw,State,Reason", "-j", ",".join(missing)))
        # Accounting can go on showing a job as running long after the queue has lost it.
        known = {name: found for name, found in recorded.items() if found[0] in _ENDED} | known
    for job in jobs:
        state, reason = known.get(job.id, ("", ""))
        if state == "PENDING" and "requeued held" in reason:
            state = "REQUEUE_HOLD"
        elif state and state not in _ENDED:
            job.missing_since = None
            if why := job.stall.observe(f"SLURM job {job.id}", reason if state == "PENDING" else ""):
                ask("scancel", job.id)
                yield JobEnding(job, "fail", why)
            continue
        elif not state:
            if job.missing_since is None:
                job.missing_since = time.monotonic()
            patience = GRACE_SECONDS if listing is not None else 60 * job.minutes + SILENCE_SECONDS
            if status := _text(job.end).strip():
                state = "COMPLETED" if status == "0" else "FAILED"
            elif time.monotonic() - job.missing_since < patience:
                continue
        if state != "COMPLETED":
            ask("scancel", job.id)  # so that SLURM does not also run it again
        job.end.unlink(missing_ok=True)
        yield _ending(job, state or "LOST", store)


def _ending(job: SlurmJob, state: str, store: Path) -> JobEnding:
    if state == "COMPLETED":
        return JobEnding(job, "done")
    if state in ("FAILED", "CANCELLED", "LOST"):
        log = _text(job.log)
        state = next((name for name, words in _IN_THE_LOG.items() if re.search(words, log)), state)
    said = f"SLURM job {job.id} ended as {state}"
    # Each segment of the store is named after the job that wrote it.
    if state in _INTERRUPTED and any(store.rglob(f"*-job{job.id}.segment")):
        return JobEnding(job, "resubmit", f"{said} with more work stored, so it is submitted again as it was.")
    shortages: dict[str, Shortage] = {"TIMEOUT": "time", "OUT_OF_MEMORY": "memory"}
    return JobEnding(job, "fail", f"{said}. Its log is {job.log}.", shortages.get(state))


def _states(listing: str | None) -> dict[str, tuple[str, str]]:
    rows = (line.split("|", 2) for line in (listing or "").splitlines() if line.count("|") >= 2)
    return {name.strip(): (state.partition(" ")[0], reason) for name, state, reason in rows}


def _text(path: Path) -> str:
    try:
        return path.read_text(errors="replace")[-100_000:]
    except OSError:
        return ""
