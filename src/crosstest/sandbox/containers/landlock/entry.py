"""Starts the harness with the user's files closed to it, and stays outside as its warden.

It begins in an empty folder that only the user can enter. Arguments: IMAGE HARNESS PYTHON ARGUMENT...
"""
# Importing pathlib would double the start-up time.
# ruff: noqa: PTH102, PTH109, PTH119, PTH120, PTH123, PTH208

import ctypes
import os
import signal
import socket
import struct
import sys

from crosstest.harness.process import landlock
from crosstest.harness.process.confine import end_descendants
from crosstest.sandbox.containers.landlock import calls
from crosstest.sandbox.containers.landlock.warden import Warden

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 1, 36, 38
_SCRATCH = ("tmp", "var", "shm")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")


def main() -> None:
    image, harness, *command = sys.argv[1:]
    scratch, libc = os.getcwd(), ctypes.CDLL(None, use_errno=True)
    # Root stays root, since nobody else may be able to reach the image, but it keeps none of its privileges.
    if libc.prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0) or libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)):
        raise OSError(ctypes.get_errno(), "Cannot drop privileges")
    libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.umask(0o022)
    for name in _SCRATCH:
        os.mkdir(name)
    outside, inside = socket.socketpair()
    if (supervisor := os.fork()) == 0:
        libc.prctl(_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        os.setsid()
        _become_the_harness(image, harness, scratch, command, inside)
    inside.close()
    os.close(0)
    os.close(1)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    libc.prctl(_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
    try:
        for listener in socket.recv_fds(outside, 1, 1)[1]:
            Warden(listener, supervisor, scratch).serve()
        code = os.waitstatus_to_exitcode(os.waitpid(supervisor, 0)[1])
    finally:
        end_descendants()
    sys.exit(code if code >= 0 else 128 - code)


def _become_the_harness(image: str, harness: str, scratch: str, command: list[str], warden: socket.socket) -> None:
    """The image's own loader runs Python, so that its C library and mathematics are those of a container."""
    libraries = f"{image}/lib64"
    [loader] = (f"{libraries}/{name}" for name in os.listdir(libraries) if name.startswith("ld-linux"))
    rules = [(path, landlock.READ) for path in (image, harness, *_system_files(libraries))]
    rules += [(path, landlock.WRITE) for path in _DEVICES]
    rules += [(f"{scratch}/{name}", landlock.ALL) for name in _SCRATCH]
    tops = {"/" + os.path.realpath(path).split("/")[1] for path, _ in rules}
    with open("/proc/self/oom_score_adj", "w") as file:
        file.write("1000")
    landlock.restrict([*rules, ("/proc", landlock.WRITE)])  # each program then closes all of /proc but its own part
    socket.send_fds(warden, [b"."], [calls.install()])  # exec closes this copy
    os.chdir("tmp")
    environment = {**os.environ, "HOME": os.getcwd(), "TMPDIR": os.getcwd(), landlock.VARIABLE: "\n".join(tops)}
    os.execve(loader, [loader, "--library-path", libraries, *command], environment)


def _system_files(libraries: str) -> list[str]:
    """A command that a program starts names the machine's loader, which finds the machine's C library."""
    with open("/proc/self/maps") as file:
        loaded = {line.split(maxsplit=5)[-1].strip() for line in file}
    loaders = [path for path in loaded if os.path.basename(path).startswith("ld-")]
    [folder] = {os.path.dirname(path) for path in loaded if os.path.basename(path).startswith(("libc.so", "libc-"))}
    names = [name for name in os.listdir(libraries) if ".so" in name]
    return [*loaders, *(f"{folder}/{name}" for name in (*names, "libtinfo.so.6")), "/bin/sh", "/usr/bin/env"]
