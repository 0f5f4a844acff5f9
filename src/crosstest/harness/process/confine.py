"""Limits on a program, and the clean slate that the next one gets."""

import _thread
import contextlib
import ctypes
import os
import resource
import signal
import stat
import struct

from . import SCRATCH_BYTES, landlock

FILE_BYTES = 256 << 20
PROCESSES = 256  # threads count too
OPEN_FILES = 1024

_NEW_USERS = 0x10000000
_SET_DUMPABLE, _SET_SECCOMP, _SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS = 4, 22, 36, 38
_ANY_CHILD = 0x40000000  # __WALL: also children that were cloned with no exit signal
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3
_SHARED_OBJECTS = ("/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg")

_libc = ctypes.CDLL(None, use_errno=True)
_prctl = _libc.prctl
_fork = ctypes.PyDLL(None, use_errno=True).fork  # it keeps the interpreter's lock


class Confinement:
    """Made once, before any thread starts. As process 1, the supervisor gets no signal from a program."""

    def __init__(self) -> None:
        self.contained = os.getpid() == 1
        self.scratch = os.environ.get("TMPDIR", "/tmp")
        self._folders = [self.scratch]
        self._landlocked = os.environ.pop(landlock.VARIABLE, "").splitlines()
        self._processes = PROCESSES
        if not (self.contained and _count_processes_apart()):
            # The kernel then counts all of this user's processes, and the supervisor's own count is the tighter cap.
            with open("/proc/loadavg") as file:
                self._processes = int(file.read().split()[3].partition("/")[2]) + 4 * PROCESSES
        with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as file:
            file.write("1000")  # if the machine runs out of memory, crosstest itself goes last
        if self.contained:
            self._folders = _writable_mounts()
            _filter_system_calls()
        if self._landlocked:
            self._folders += [f"{os.path.dirname(self.scratch)}/{name}" for name in ("var", "shm")]
        if used := [folder for folder in self._folders if os.listdir(folder)]:
            raise RuntimeError(f"{used[0]} is not empty, so it may be the host's own, and must not be used as scratch")
        _prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if not self._landlocked:  # Landlock does the same, and the warden has to read the paths in its calls
            _prctl(_SET_DUMPABLE, 0, 0, 0, 0)  # closes its memory and its pipes to programs
        _lower(resource.RLIMIT_CORE, 0)
        _lower(resource.RLIMIT_FSIZE, FILE_BYTES)
        _lower(resource.RLIMIT_NOFILE, OPEN_FILES)
        _lower(resource.RLIMIT_NPROC, self._processes)
        # For the harness's own files, which a program should not meet in its working folder.
        self.private = "/var/tmp" if "/var/tmp" in self._folders[1:] else f"{self.scratch}/.crosstest"
        if self._landlocked:
            self.private = self._folders[1]
        self._modes = [os.stat(folder).st_mode for folder in self._folders]
        self._devices_are_open = self.contained and os.access("/dev", os.W_OK)  # where namespaces cannot nest
        self._state = self._lasting_state()

    def enter(self, address_space: int, *, harmless: bool) -> None:
        """In a new child."""
        if self._landlocked:
            landlock.hide_other_processes(self._landlocked)
        _lower(resource.RLIMIT_AS, address_space)
        if harmless:  # it runs many cells, which need not each ask the kernel for their large blocks again
            _libc.mallopt(_MMAP_THRESHOLD, 32 << 20)
            _libc.mallopt(_TRIM_THRESHOLD, 128 << 20)
        else:
            os.setsid()
            _prctl(_SET_DUMPABLE, 1, 0, 0, 0)
            signal.pthread_sigmask(signal.SIG_SETMASK, ())
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def processes(self) -> list[int]:
        """Every process that programs have started."""
        if self.contained:
            return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]
        return list(descendants(os.getpid()))

    def end_processes(self) -> None:
        if not self.contained:
            end_descendants()
            return
        with contextlib.suppress(ChildProcessError):
            while True:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(-1, signal.SIGKILL)
                os.waitpid(-1, _ANY_CHILD)

    def scratch_is_full(self) -> bool:
        """Without namespaces, scratch is on the user's disk, where no mount caps it."""
        return bool(self._landlocked) and any(_bytes_in(folder) > SCRATCH_BYTES for folder in self._folders)

    def clean(self) -> bool:
        """Empty the scratch folders. False if something is left, so that the container must be replaced."""
        try:
            for folder, mode in zip(self._folders, self._modes, strict=True):
                if os.stat(folder).st_mode != mode:
                    return False
                _empty(folder)
            return self._lasting_state() == self._state
        except (OSError, RecursionError):
            return False

    def _lasting_state(self) -> list[object]:
        """What else outlives a process, and what one process can change in another."""
        state: list[object] = [os.getpriority(os.PRIO_PROCESS, 0), os.sched_getaffinity(0), os.sched_getscheduler(0)]
        if self.contained:
            for path in _SHARED_OBJECTS:
                with contextlib.suppress(OSError), open(path, "rb", buffering=0) as file:
                    state.append(file.read(4096))
            for folder in self._folders:
                with contextlib.suppress(OSError):
                    state.append(os.listxattr(folder))
            with contextlib.suppress(OSError):
                state.append(os.listdir("/dev/mqueue"))
            if self._devices_are_open:
                state.append([(entry.name, entry.stat(follow_symlinks=False)[:2]) for entry in os.scandir("/dev")])
        return state


def fork(*, harmless: bool) -> int:
    """Python's hooks after a fork renew locks, threads and the state of `random`, and copy a hundred pages to do so.

    A harmless child of a lone thread needs none of that: it is seeded before it draws.
    """
    return bare_fork() if harmless and not _thread._count() else os.fork()


def bare_fork() -> int:
    if (child := int(_fork())) < 0:
        raise OSError(ctypes.get_errno(), "Cannot fork")
    return child


def status(folder: str) -> list[bytes]:
    """The fields of a process's or thread's `stat` from its state on, or none if it is gone."""
    try:
        with open(f"{folder}/stat", "rb", buffering=0) as file:
            return file.read(2048).rpartition(b")")[2].split()
    except OSError:
        return []


def descendants(ancestor: int) -> dict[int, list[bytes]]:
    """The `status` of each, by its id."""
    children: dict[int, dict[int, list[bytes]]] = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        if fields := status(f"/proc/{name}"):
            children.setdefault(int(fields[1]), {})[int(name)] = fields
    family, found = [ancestor], {}
    for member in family:
        found.update(own := children.pop(member, {}))
        family += own
    return found


def end_descendants() -> None:
    """For a process that orphans are handed to, where other processes are within reach and must not be signalled."""
    with contextlib.suppress(ChildProcessError):
        while True:
            while os.waitpid(-1, os.WNOHANG | _ANY_CHILD)[0]:
                pass
            found = descendants(os.getpid())
            # Killing a group also stops a process that forks and exits faster than it can be found.
            groups = {-int(fields[2]) for fields in found.values() if int(fields[3]) != os.getsid(0)}
            for target in (*groups, *found):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(target, signal.SIGKILL)
            if found:
                os.waitpid(-1, _ANY_CHILD)


def _lower(kind: int, limit: int) -> None:
    hard = resource.getrlimit(kind)[1]
    limit = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
    resource.setrlimit(kind, (limit, limit))


def _count_processes_apart() -> bool:
    """From Linux 5.14, a user namespace has its own count, so one container cannot use up another's."""
    release = tuple(int(part) for part in os.uname().release.replace("-", ".").split(".")[:2])
    user, group = os.getuid(), os.getgid()
    if release < (5, 14) or _libc.unshare(_NEW_USERS) != 0:
        return False
    with contextlib.suppress(OSError):  # some systems grant the namespace, and no rights in it
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    if _libc.capset(struct.pack("Ii", 0x20080522, 0), bytes(24)) != 0:
        raise OSError(ctypes.get_errno(), "Cannot drop capabilities")
    return True


def _filter_system_calls() -> None:
    """Refuse the calls that make namespaces, uncounted memory or lasting objects, or set the supervisor's limits."""
    known = {
        "x86_64": (0xC000003E, 302, 56, 435, (272, 248, 249, 250, 240, 425, 319, 447, 29, 64, 68)),
        "aarch64": (0xC00000B7, 261, 220, 435, (97, 217, 218, 219, 180, 425, 279, 447, 194, 190, 186)),
    }
    if os.uname().machine not in known:
        return
    # The last are unshare, add_key, request_key, keyctl, mq_open, io_uring_setup, memfd_create, memfd_secret,
    # shmget, semget and msgget.
    architecture, prlimit, clone, clone3, refused = known[os.uname().machine]
    load, equals, at_least, has_bits, answer = 0x20, 0x15, 0x35, 0x45, 0x06
    allow, deny, absent = (answer, 0, 0, 0x7FFF0000), (answer, 0, 0, 0x50001), (answer, 0, 0, 0x50026)
    steps = [(load, 0, 0, 4), (equals, 1, 0, architecture), absent]
    steps += [(load, 0, 0, 0), (at_least, 0, 1, 0x40000000), absent]
    steps += [(equals, 0, 1, clone3), absent]  # its flags cannot be read here, and the C library falls back on clone
    for number in refused:
        steps += [(equals, 0, 1, number), deny]
    steps += [(equals, 0, 4, prlimit), (load, 0, 0, 16), (equals, 0, 1, 1), deny, allow]
    steps += [(equals, 0, 3, clone), (load, 0, 0, 16), (has_bits, 0, 1, _NEW_USERS), deny, allow]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    _prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _prctl(_SET_SECCOMP, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0)


def _writable_mounts() -> list[str]:
    """Only folders known to be scratch are ever emptied. The probes refuse any other that can be written to."""
    with open("/proc/self/mounts") as file:
        places = {line.split()[1] for line in file}
    return [folder for folder in ("/tmp", "/var/tmp", "/dev/shm") if folder in places and os.access(folder, os.W_OK)]


def _bytes_in(top: str) -> int:
    total = 0
    with contextlib.suppress(RecursionError):
        for folder, _, names in os.walk(top):
            for name in names:
                with contextlib.suppress(OSError):
                    total += max(os.lstat(f"{folder}/{name}").st_blocks * 512, 4096)
    return total


def _empty(folder: str) -> None:
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        if stat.S_ISDIR(os.lstat(path).st_mode):
            os.chmod(path, 0o700)
            _empty(path)
            os.rmdir(path)
        else:
            os.unlink(path)
