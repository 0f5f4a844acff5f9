"""How a job's end is told, against a scheduler that says what each test wants."""

import time

import pytest

from crosstest.plan.slurm import GRACE_SECONDS, SILENCE_SECONDS, SlurmJob, endings

DOWN = None


def ending(tmp_path, queue, accounting=DOWN, *, end="", log="", stored=False, unseen=0):
    job = SlurmJob("7", 10, tmp_path / "log", tmp_path / "end", time.monotonic() - unseen)
    job.log.write_text(log)
    job.end.write_text(end)
    (tmp_path / "store" / "cells").mkdir(parents=True)
    (tmp_path / "store" / "cells" / f"1-ab-job{7 if stored else 17}.segment").touch()
    answers = {"squeue": queue, "sacct": accounting, "scancel": ""}
    found = list(endings([job], tmp_path / "store", lambda name, *_: answers[name]))
    return (found[0].action, found[0].ran_out) if found else "waiting"


@pytest.mark.parametrize(
    ("queue", "accounting", "more", "expected"),
    [
        ("7|RUNNING|None", DOWN, {"unseen": 1e6}, "waiting"),
        ("7|PENDING|BeginTime", "7|PREEMPTED|None", {"end": "1"}, "waiting"),  # SLURM has requeued it
        ("7|COMPLETED|None", DOWN, {}, ("done", None)),
        ("7|FAILED|NonZeroExitCode", DOWN, {"stored": True}, ("fail", None)),
        ("7|TIMEOUT|TimeLimit", DOWN, {"stored": True}, ("resubmit", None)),
        ("7|TIMEOUT|TimeLimit", DOWN, {}, ("fail", "time")),
        ("7|PREEMPTED|None", DOWN, {"stored": True}, ("resubmit", None)),
        ("7|PREEMPTED|None", DOWN, {}, ("fail", None)),
        ("7|OUT_OF_MEMORY|None", DOWN, {"stored": True}, ("fail", "memory")),
        ("7|FAILED|None", DOWN, {"log": "Detected 1 oom_kill event"}, ("fail", "memory")),
        ("7|PENDING|launch failed requeued held", DOWN, {}, ("fail", None)),
        ("7|PENDING|QOSMaxWallDurationPerJobLimit", DOWN, {}, "waiting"),
        ("7|PENDING|QOSMaxJobsPerUserLimit", DOWN, {}, "waiting"),
        # It left the queue before it was seen to end.
        ("", "7|COMPLETED|None", {}, ("done", None)),
        ("", "7|CANCELLED by 0|None", {}, ("fail", None)),
        ("", "7|RUNNING|None", {"unseen": GRACE_SECONDS + 1}, ("fail", None)),
        ("", DOWN, {"end": "0\n"}, ("done", None)),
        ("", DOWN, {}, "waiting"),
        (
            "",
            DOWN,
            {"unseen": GRACE_SECONDS + 1, "log": "CANCELLED DUE TO TIME LIMIT", "stored": True},
            ("resubmit", None),
        ),
        # The controller does not answer.
        (DOWN, DOWN, {"unseen": 600}, "waiting"),
        (DOWN, DOWN, {"end": "0\n"}, ("done", None)),
        (DOWN, DOWN, {"end": "1\n"}, ("fail", None)),
        (DOWN, DOWN, {"unseen": 601 + SILENCE_SECONDS}, ("fail", None)),
    ],
)
def test_every_job_reaches_an_end(tmp_path, queue, accounting, more, expected):
    assert ending(tmp_path, queue, accounting, **more) == expected
