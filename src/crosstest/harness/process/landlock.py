"""Landlock, with which a process closes files to itself and to all that it starts. The launcher imports this too."""

import ctypes
import fcntl
import os
import stat
import struct
from collections.abc import Iterable

NEEDED = 3  # the version in Linux 6.2. Nothing newer is used, so every kernel from then on behaves alike.
VARIABLE = "LANDLOCK_FOLDERS"  # the launcher names in it the top folders of all that a program may use

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1, 2, 4, 8, 1 << 14
READ = _EXECUTE | _READ_FILE | _READ_FOLDER
WRITE = READ | _WRITE_FILE | _TRUNCATE
ALL = (1 << 15) - 1
_FOR_FILES = WRITE & ~_READ_FOLDER
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF, _BENEATH = 444, 445, 446, 1
_ABOUT_THE_MACHINE = ("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/uptime", "/proc/loadavg")

_syscall = ctypes.CDLL(None, use_errno=True).syscall


def version() -> int:
    """Raises OSError if the kernel has no Landlock."""
    return _call(_CREATE_RULESET, 0, 0, 1)


def restrict(rules: Iterable[tuple[str, int]]) -> None:
    """Keep only these rights, each beneath its path. Other processes' memory and descriptors are closed too."""
    ruleset = _call(_CREATE_RULESET, struct.pack("Q", ALL), 8, 0)
    for path, rights in rules:
        try:
            place = os.open(path, os.O_PATH)
        except FileNotFoundError:
            continue
        allowed = rights if stat.S_ISDIR(os.fstat(place).st_mode) else rights & _FOR_FILES
        _call(_ADD_RULE, ruleset, _BENEATH, struct.pack("=Qi", allowed, place), 0)
        os.close(place)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def hide_other_processes(folders: Iterable[str]) -> None:
    """The supervisor reads /proc, where a program would find the user's command lines."""
    own = os.open("/proc/self", os.O_PATH)
    fcntl.fcntl(own, fcntl.F_DUPFD_CLOEXEC, 255)  # a rule on a folder of /proc lasts only while the kernel keeps it
    os.close(own)
    restrict((path, ALL) for path in (*folders, "/proc/self", *_ABOUT_THE_MACHINE))


def _call(*arguments: int | bytes) -> int:
    result = int(_syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)))
    if result < 0:
        raise OSError(ctypes.get_errno(), f"Landlock: {os.strerror(ctypes.get_errno())}")
    return result
