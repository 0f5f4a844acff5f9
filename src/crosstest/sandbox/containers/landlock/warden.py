"""Decides the system calls that the filter cannot: which process is meant, or which file.

A call is only ever let through for what its registers hold, or to meet Landlock. A path in memory could be changed
once it has been read, so the warden carries out such a call itself, on a file that it has opened and checked.
"""
# Importing pathlib would double the start-up time.
# ruff: noqa: PTH101, PTH108, PTH112, PTH115, PTH118

import ctypes
import errno
import fcntl
import os
import select
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from crosstest.harness.process.confine import PROCESSES, descendants, status
from crosstest.sandbox.containers.landlock import calls

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_REQUEST = struct.Struct("QIIiIQ6Q")
_HERE, _NO_FOLLOW, _CONTINUE = -100, 0x100, 1  # AT_FDCWD, AT_SYMLINK_NOFOLLOW, SECCOMP_USER_NOTIF_FLAG_CONTINUE
_PIDFD_OPEN = 434
_SHARED_MEMORY = "/dev/shm/"

_libc = ctypes.CDLL(None, use_errno=True)


class Warden:
    """Each decision returns the call's result, or None to let the call through, or raises the call's error."""

    def __init__(self, listener: int, supervisor: int, scratch: str) -> None:
        self._listener, self._supervisor, self._scratch = listener, supervisor, scratch
        self._request = self._caller = 0
        self._most_threads = 1  # in all processes. It is counted again only when it reaches the limit.
        decisions: dict[str, Callable[..., int | None]] = {
            "kill": self._kill,
            **dict.fromkeys(("tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"), self._reach),
            **dict.fromkeys(
                ("sched_setaffinity", "sched_setscheduler", "sched_setparam", "sched_setattr"), self._reach
            ),
            **dict.fromkeys(("clone", "fork", "vfork"), self._start),
            "prlimit64": self._limit,
            "setpriority": self._set_priority,
            "chmod": lambda path, mode, *_: self._chmod(_HERE, path, mode),
            "fchmod": lambda file, mode, *_: self._chmod(file, 0, mode),
            "fchmodat": self._chmod,
            "utimensat": self._set_times,
            "open": lambda *rest: self._open(_HERE, *rest),
            "openat": self._open,
            "link": lambda old, new, *_: self._link(_HERE, old, _HERE, new),
            "linkat": self._link,
            "unlink": lambda path, *_: self._unlink(_HERE, path),
            "unlinkat": self._unlink,
        }
        self._decisions = {number: decisions[name] for number, name in calls.names().items() if name in decisions}

    def serve(self) -> None:
        """Until the supervisor has ended."""
        if (ended := _libc.syscall(_PIDFD_OPEN, self._supervisor, 0)) < 0:  # the image's `os` lacks it
            raise OSError(ctypes.get_errno(), "Cannot watch the supervisor")
        while ended not in select.select([self._listener, ended], [], [])[0]:
            with suppress(FileNotFoundError, InterruptedError):  # the caller was killed meanwhile
                fcntl.ioctl(self._listener, _RECEIVE, request := bytearray(_REQUEST.size))
                self._request, self._caller, _, number, _, _, *arguments = _REQUEST.unpack(request)
                try:
                    result, error = self._decisions[number](*arguments), 0
                except OSError as refusal:
                    result, error = 0, -(refusal.errno or errno.EPERM)
                except (OverflowError, ValueError, struct.error):
                    result, error = 0, -errno.EFAULT
                flags = _CONTINUE if result is None else 0
                fcntl.ioctl(self._listener, _SEND, struct.pack("QqiI", self._request, result or 0, error, flags))

    # Processes. As in a container, no other exists, and the supervisor ignores what it is sent.

    def _reach(self, target: int, *_: int) -> int | None:
        pid = _signed(target)
        if os.path.isdir(f"/proc/{self._supervisor}/task/{pid}"):
            return None if self._caller == self._supervisor else 0
        while pid > 1 and pid != self._supervisor:
            pid = int(fields[1]) if (fields := status(f"/proc/{pid}")) else 0
        if pid != self._supervisor:
            raise OSError(errno.ESRCH, "")
        return None

    def _kill(self, target: int, *_: int) -> int | None:
        if _signed(target) > 0:
            return self._reach(target)
        # A group lies within one session, and the supervisor has its own, so one member speaks for all.
        group = -_signed(target) or os.getpgid(self._caller)
        if group == self._supervisor:
            return 0
        if group != 1:
            with suppress(ProcessLookupError):
                return self._reach(group)
            if any(int(fields[2]) == group for fields in descendants(self._supervisor).values()):
                return None
        raise OSError(errno.ESRCH, "")

    def _limit(self, target: int, *_: int) -> None:
        if self._reach(target) is not None:
            raise OSError(errno.EPERM, "")

    def _set_priority(self, kind: int, target: int, *_: int) -> int | None:
        if _signed(kind) != os.PRIO_PROCESS:
            raise OSError(errno.EPERM, "")
        return self._reach(target) if _signed(target) else None

    def _start(self, *_: int) -> None:
        """The kernel's own limit counts all of the user's processes, and none of root's."""
        if self._most_threads >= PROCESSES:
            self._most_threads = 1 + sum(int(fields[17]) for fields in descendants(self._supervisor).values())
        if self._most_threads >= PROCESSES and self._caller != self._supervisor:
            raise OSError(errno.EAGAIN, "")
        self._most_threads += 1

    # A file's mode and times.

    def _chmod(self, folder: int, path: int, mode: int, *_: int) -> int:
        with self._scratch_file(folder, path, follow=True) as file:
            os.chmod(file, mode & 0o7777)
        return 0

    def _set_times(self, folder: int, path: int, times: int, flags: int, *_: int) -> int:
        given = struct.pack("32s", self._read(times, 32)) if times else None
        with self._scratch_file(folder, path, follow=not flags & _NO_FOLLOW) as file:
            if _libc.utimensat(_HERE, file.encode(), given, 0) != 0:
                raise OSError(ctypes.get_errno(), "")
        return 0

    @contextmanager
    def _scratch_file(self, folder: int, path: int, *, follow: bool) -> Iterator[str]:
        own = f"/proc/{self._caller}"
        place = f"{own}/cwd" if _signed(folder) == _HERE else f"{own}/fd/{_signed(folder)}"
        if path:
            place = os.path.join(place, self._text(path)).replace("/proc/self/", f"{own}/", 1)
        descriptor = os.open(place, os.O_PATH | (0 if follow else os.O_NOFOLLOW))
        try:
            if not os.readlink(file := f"/proc/self/fd/{descriptor}").startswith(f"{self._scratch}/"):
                raise OSError(errno.EROFS, "")
            yield file
        finally:
            os.close(descriptor)

    # Semaphores and shared memory. The machine's /dev/shm holds the user's own, so they are kept in scratch.

    def _open(self, _folder: int, path: int, flags: int, mode: int, *_: int) -> int | None:
        if not (place := self._shared(path)):
            return None
        kept = flags & (os.O_ACCMODE | os.O_CREAT | os.O_EXCL | os.O_TRUNC)
        descriptor = os.open(place, kept | os.O_NOFOLLOW | os.O_NONBLOCK, mode & 0o777)
        try:
            addition = bytearray(struct.pack("QIIII", self._request, 0, descriptor, 0, flags & os.O_CLOEXEC))
            added: int = fcntl.ioctl(self._listener, _ADD_DESCRIPTOR, addition)
            return added
        finally:
            os.close(descriptor)

    def _link(self, _old_folder: int, old: int, _new_folder: int, new: int, *_: int) -> int | None:
        if not ((source := self._shared(old)) and (target := self._shared(new))):
            return None
        os.link(source, target, follow_symlinks=False)
        return 0

    def _unlink(self, _folder: int, path: int, *_: int) -> int | None:
        if not (place := self._shared(path)):
            return None
        os.unlink(place)
        return 0

    def _shared(self, path: int) -> str | None:
        """No program can replace the folder `shm`, since none may change the folder that holds it."""
        with suppress(OSError):
            folder, slash, name = self._text(path).rpartition("/")
            if folder + slash == _SHARED_MEMORY and name not in ("", ".", ".."):
                return f"{self._scratch}/shm/{name}"
        return None

    def _text(self, address: int) -> str:
        return os.fsdecode(self._read(address, 4096).partition(b"\0")[0])

    def _read(self, address: int, most: int) -> bytes:
        memory = os.open(f"/proc/{self._caller}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, most, address)
        finally:
            os.close(memory)


def _signed(register: int) -> int:
    return ctypes.c_int(register).value
