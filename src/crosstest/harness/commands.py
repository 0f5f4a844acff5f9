"""A command, such as a compiler or a compiled program, run in a folder with some files. Both sides import this module.

The files follow the command's input, so that they never enter the supervisor's memory.
"""

import marshal
import os
import re
import resource
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .process.channel import write_all
from .process.children import Surroundings
from .python.reports import Report, timed

_MEMORY = re.compile(r"\{memory_mb(\+\d+)?\}")
_ERROR_BYTES = 8192  # that are kept of the start of standard error, and again of its end


class CommandOrder(NamedTuple):
    command: Sequence[str]  # `{memory_mb}` stands for its memory limit, and `{memory_mb+64}` for 64 more
    files_at: int  # where in standard input the files begin, as `packed` writes them
    most_bytes: int  # of standard output, and of each file that it writes
    stack_bytes: int
    makes_files: bool = False  # its output is the files that it made, packed, and not what it printed


def packed(files: dict[str, bytes]) -> bytes:
    """By relative path. Only a child that is about to run the command ever unpacks them."""
    return marshal.dumps(files, 4)


def prepare(fields: list[Any], limit: float, around: Surroundings) -> Callable[[], None]:
    """The report's `note` is standard error. The child then ends in the way that the command did."""
    order = CommandOrder(*fields)
    command = [_MEMORY.sub(lambda more: str((around.memory >> 20) + int(more[1] or 0)), part) for part in order.command]

    def in_the_child() -> None:
        os.chdir(around.scratch)
        given = _unpack(order.files_at)
        errors = os.open(around.scratch, os.O_TMPFILE | os.O_RDWR, 0o600)
        _set_limits(order)
        code = 0

        def run() -> Report:
            nonlocal code
            streams = [(os.POSIX_SPAWN_DUP2, errors, stream) for stream in ((1, 2) if order.makes_files else (2,))]
            environment = {**os.environ, "LD_LIBRARY_PATH": f"{sys.prefix}/lib"}
            try:
                process = os.posix_spawnp(command[0], command, environment, file_actions=streams)
            except OSError as error:
                code = 127
                return Report("normally", note=f"{command[0]}: {error.strerror}")
            _, status, usage = os.wait4(process, 0)
            code = os.waitstatus_to_exitcode(status)
            too_much = usage.ru_maxrss << 10 > around.memory + around.runtime  # the monitor can miss a short peak
            return Report("memory" if too_much else "normally", note=_ends_of(errors))

        timed(around.channel, limit, run)
        if order.makes_files and code == 0:
            _hand_over(given)
        _end_with(code)

    return in_the_child


def _unpack(start: int) -> set[str]:
    files: dict[str, bytes] = marshal.loads(os.pread(0, os.fstat(0).st_size - start, start))
    os.ftruncate(0, start)
    for path, content in files.items():
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o700)
        write_all(descriptor, content)
        os.close(descriptor)
    return set(files)


def _set_limits(order: CommandOrder) -> None:
    for kind, wanted in ((resource.RLIMIT_FSIZE, order.most_bytes + 1), (resource.RLIMIT_STACK, order.stack_bytes)):
        hard = resource.getrlimit(kind)[1]
        most = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (most, most))


def _ends_of(file: int) -> str:
    size = os.fstat(file).st_size
    if size <= 2 * _ERROR_BYTES:
        return os.pread(file, size, 0).decode(errors="replace")
    ends = os.pread(file, _ERROR_BYTES, 0), os.pread(file, _ERROR_BYTES, size - _ERROR_BYTES)
    return b"\n...\n".join(ends).decode(errors="replace")


def _hand_over(given: set[str]) -> None:
    """Too much of it is cut off by the limit on a file's size, which the judge sees from its length."""
    paths = {os.path.normpath(os.path.join(folder, name)) for folder, _, names in os.walk(".") for name in names}
    made = {}
    for path in sorted(paths - given):
        with open(path, "rb") as file:
            made[path] = file.read()
    write_all(1, packed(made))


def _end_with(code: int) -> None:
    if code < 0:
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(abs(code))
