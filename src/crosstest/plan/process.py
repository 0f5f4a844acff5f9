"""Snakemake as a child process, which stops when this one does."""

import ctypes
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

from crosstest.errors import InputError
from crosstest.plan import launch
from crosstest.plan.profiles import Profile
from crosstest.results.folder import Folder
from crosstest.system.files import WORKFLOW, allocated_cores, write_text
from crosstest.system.processes import end_with_parent

_PR_SET_CHILD_SUBREAPER = 36


def snakemake(
    folder: Folder, frozen: Path, profile: Profile, extra: list[str], log: IO[str] | None, output: int | IO[str] = 2
) -> int:
    """Run the workflow in a folder, for the study in the file `frozen`, and return the exit status."""
    cluster = profile.executor != "local"
    # Not --config, which would replace the profile's own.
    config = frozen.with_name(".snakemake") / "config.json"
    write_text(config, json.dumps({"frozen": str(frozen.absolute()), "cluster": cluster}))
    warm = not (cluster or extra)
    program = [str(WORKFLOW / "scripts" / "local_snakemake.py")] if warm else ["-m", "snakemake"]
    command = [sys.executable, "-P", *program, "--snakefile", str(WORKFLOW / "Snakefile")]
    command += [
        "--configfile",
        str(config.absolute()),
        "--profile",
        str(profile.folder),
        "--nolock",
        "--rerun-incomplete",
    ]
    if not cluster and "cores" not in profile.settings:
        command += ["--cores", str(allocated_cores())]
    launch.anchor_variables()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    me = os.getpid()
    process = subprocess.Popen(
        [*command, "--workflow-profile", "none", *extra],
        cwd=folder.root,
        env=os.environ | {"PYDANTIC_DISABLE_PLUGINS": "__all__"},  # or each job searches all packages for some
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=log,
        process_group=0,
        preexec_fn=lambda: end_with_parent(me, signal.SIGKILL),
    )
    try:
        status = process.wait()
        if warm:  # its servers end with it
            _wait_for_group(process)
        return status
    except KeyboardInterrupt:
        _stop(process)
        raise


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End Snakemake, which tells its jobs to save and clean up, and wait for them. A second Ctrl-C kills them."""
    process.kill()
    try:
        _wait_for_group(process)
    except KeyboardInterrupt:
        os.killpg(process.pid, signal.SIGKILL)


def _wait_for_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-process.pid, 0)


def failure_reasons(folder: Folder, log: Path) -> str:
    """Why the jobs failed. If a user's mistake is the reason, that is raised instead."""
    failures = launch.failures(folder)
    if mistakes := [failure.message for failure in failures if failure.mistake]:
        raise InputError(mistakes[0])
    reasons = [failure.message for failure in failures] or log.read_text(errors="replace").splitlines()[-25:]
    return "\n".join(reasons) or "a job failed; Snakemake's message is above."
