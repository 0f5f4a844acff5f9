"""The container's first process. It forks a child for each request, and passes on what the child reports, unread."""

import gc
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable
from io import BufferedReader
from typing import Any

from . import commands
from .process.channel import write_all
from .process.children import Children, Surroundings
from .process.confine import Confinement
from .protocol import Ending, Settings, Work, encode
from .python import call_cell, libraries, script_cell, source_cell
from .python.compiling import PROGRAM
from .shortcuts.sharing import Sharing, warm_up

# Each takes an order and its limit, and returns what the child is to do. It returns None if it has already reported.
_ACTIONS: dict[str, Callable[[Any, float, Surroundings], Callable[[], None] | None]] = {
    "source": source_cell.prepare,
    "calls": call_cell.prepare,
    "script": script_cell.prepare,
    "command": commands.prepare,
}
_BLOCK = 1 << 16


def main() -> None:
    # Before any thread starts: a library's thread would take the signal that the supervisor waits for.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    confinement = Confinement()
    from_host, to_host = _take_pipes()
    sys.argv[:] = [PROGRAM]
    with open(from_host, "rb") as requests:
        settings = Settings(*json.loads(requests.readline()))
        _preload(settings, confinement)
        children = Children(confinement, (from_host, to_host), settings.memory_mb << 20)
        libraries.pause_during_imports(children.around.channel, confinement.scratch)
        sharing = Sharing(children)
        gc.collect()
        gc.freeze()
        write_all(to_host, b"\n")
        for line in requests:
            work = Work(*json.loads(line))
            children.allow(work.memory_mb or settings.memory_mb, work.runtime_mb, work.reserved_mb)
            streams = None if work.input_bytes is None else _streams(requests, work.input_bytes, confinement.scratch)
            if work.action == "shared":
                ending = sharing.run(work)
            else:
                action = _ACTIONS[work.action](work.order, work.limits[0], children.around)
                ending = children.run(action, work.limits[0], streams) if action else children.without_a_child()
            _answer(to_host, ending, children.around, streams)


def _take_pipes() -> tuple[int, int]:
    """Move the pipes to the host off standard input and output, which children inherit."""
    pipes = os.dup(0), os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    return pipes


def _preload(settings: Settings, confinement: Confinement) -> None:
    with warnings.catch_warnings():  # a program is not to meet the filters of libraries that it never imported
        libraries.preload(settings.preload, confinement.private)
        libraries.preload_more(settings.imports)
    sys.stdout.flush()  # or what a library printed would come out of the first script to print
    confinement.clean()
    warm_up()
    for name in [name for name in sys.modules if name.startswith(f"{__package__}")]:
        del sys.modules[name]  # so that no program can import the harness


def _streams(requests: BufferedReader, size: int, folder: str) -> tuple[int, int]:
    """Standard input and output, as files with no name. The input comes in blocks, so the supervisor stays small."""
    stdin, stdout = (os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600) for _ in range(2))
    for start in range(0, size, _BLOCK):
        os.pwrite(stdin, requests.read(min(_BLOCK, size - start)), start)
    return stdin, stdout


def _answer(to_host: int, ending: Ending, around: Surroundings, streams: tuple[int, int] | None) -> None:
    """A program's results never enter the supervisor's own memory, of which the next program gets a copy."""
    size = os.fstat(streams[1]).st_size if streams else 0
    write_all(to_host, encode(ending._replace(output_bytes=size)))
    around.channel.hand_over(to_host, ending.report_bytes)
    if streams:
        sent = 0
        while sent < size:
            sent += os.sendfile(to_host, streams[1], sent, size - sent)
        for stream in streams:
            os.close(stream)
