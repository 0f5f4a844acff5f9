"""Starting a local run's jobs with their libraries already imported, which is most of a small job's time.

A server imports the stages once, while Snakemake starts, and forks for each job. The command that Snakemake runs is
then scripts/start_warm.py, which hands the server its arguments and streams, and ends as the job does.
"""

import gc
import json
import os
import re
import runpy
import secrets
import signal
import socket
import struct
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple, NoReturn

from crosstest.system.files import WORKFLOW
from crosstest.system.processes import end_with_parent


class WarmServer(NamedTuple):
    scripts: tuple[str, ...]  # their rules have no `benchmark`, which would time only start_warm.py
    libraries: tuple[str, ...] = ()  # what their stages import only as they run

    def import_all(self) -> None:
        sources = "\n".join((WORKFLOW / "scripts" / f"{script}.py").read_text() for script in self.scripts)
        for module in (*re.findall(r"(?m)^from (\S+) import", sources), *self.libraries):
            import_module(module)


_TASKS = ("load_tasks", "prepare_image", "check_references", "add_examples")
_SAMPLES = ("import_samples", "extract", "execute", "join_shards", "export_samples")
# The second starts as a copy of the first, and imports its large libraries while the first jobs run.
SERVERS = (
    WarmServer((*_TASKS, *_SAMPLES, "leave_empty", "join_claims", "finish")),
    WarmServer(("score", "report"), ("scipy.special", "matplotlib.backends.backend_pdf", "fontTools.subset")),
)
_CREDENTIALS = struct.Struct("3i")  # a process, its user and its group

_addresses: dict[str, str] = {}  # by script


def command(script: str) -> list[str]:
    """What runs scripts/SCRIPT.py: a server, if this process has started one for it, or else a new Python."""
    if script in _addresses:
        return [sys.executable, "-IS", f"{WORKFLOW}/scripts/start_warm.py", _addresses[script], script]
    return [sys.executable, "-P", f"{WORKFLOW}/scripts/{script}.py"]


def start_servers() -> None:
    """Call it before any thread starts. The servers end with this process, and their jobs are then told to stop."""
    listening = []
    for server in SERVERS:
        address = f"crosstest-{secrets.token_hex(16)}"
        _addresses.update(dict.fromkeys(server.scripts, address))
        # A name that starts with a null needs no file.
        listening.append((server, socket.create_server(f"\0{address}", family=socket.AF_UNIX)))
    _fork_servers(listening)


def _fork_servers(listening: list[tuple[WarmServer, socket.socket]]) -> None:
    parent = os.getpid()
    if listening and os.fork() == 0:
        try:
            end_with_parent(parent, signal.SIGKILL)
            (server, listener), *later = listening
            os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as Snakemake has it for a job of one thread
            server.import_all()
            gc.freeze()
            _fork_servers(later)
            _serve(listener)
        finally:
            traceback.print_exc()
            os._exit(1)
    for _, listener in listening:
        listener.close()


def _serve(listener: socket.socket) -> NoReturn:
    signal.signal(signal.SIGCHLD, _reap)
    server = os.getpid()
    while True:
        with listener.accept()[0] as client:
            _, user, _ = _CREDENTIALS.unpack(
                client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
            )
            if user == os.getuid() and os.fork() == 0:
                listener.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                client.send(bytes([_run_job(client, server)]))
                os._exit(0)


def _reap(*_: object) -> None:
    """A job gives its status itself. But `time` counts only the processes that were waited for."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _run_job(client: socket.socket, server: int) -> int:
    """Take the client's place, run its script, and return the exit status."""
    _, streams, _, _ = socket.recv_fds(client, 1, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    job = json.loads(client.makefile().readline())
    os.chdir(job["folder"])
    os.environ.update(job["environment"])
    sys.argv[:] = [f"{WORKFLOW}/scripts/{job['script']}.py", job["log"], job["cores"], str(server)]
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as ending:
        return ending.code if isinstance(ending.code, int) else 1
    finally:
        sys.stdout.flush()
    return 0
