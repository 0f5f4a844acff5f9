"""The system-call filter. Landlock leaves open the network, signals, and a file's mode, times and attributes."""

import ctypes
import errno
import os
import struct
from collections.abc import Iterable, Mapping

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

# Each call's number on those two architectures.
_REFUSED = {
    "socket": (41, 198),
    "connect": (42, 203),
    "bind": (49, 200),
    "unshare": (272, 97),
    "setns": (308, 268),
    "ptrace": (101, 117),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "perf_event_open": (298, 241),
    "bpf": (321, 280),
    "userfaultfd": (323, 282),
    "syslog": (103, 116),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semop": (65, 193),
    "semtimedop": (220, 192),
    "semctl": (66, 191),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "memfd_create": (319, 279),
    "inotify_add_watch": (254, 27),
    "fanotify_init": (300, 262),
    "name_to_handle_at": (303, 264),
    "quotactl": (179, 60),
    "ioprio_set": (251, 30),
    "migrate_pages": (256, 238),
    "move_pages": (279, 239),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
}
_ATTRIBUTES = {  # as on a file system that has none
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "getxattr": (191, 8),
    "lgetxattr": (192, 9),
    "fgetxattr": (193, 10),
    "listxattr": (194, 11),
    "llistxattr": (195, 12),
    "flistxattr": (196, 13),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
}
_IGNORED = {  # a program that runs as root expects these to succeed
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
}
_ASKED = {  # the warden decides
    "kill": (62, 129),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "setpriority": (141, 140),
    "fork": (57, None),
    "vfork": (58, None),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "utimensat": (280, 88),
    "link": (86, None),
    "linkat": (265, 37),
    "unlink": (87, None),
    "unlinkat": (263, 35),
}
_ASKED_FOR_OTHERS = {  # unless the first argument is 0, which means the caller
    "prlimit64": (302, 261),
    "sched_setaffinity": (203, 122),
    "sched_setscheduler": (144, 119),
    "sched_setparam": (142, 118),
    "sched_setattr": (314, 274),
}
_BY_ARGUMENT = {
    "clone": (56, 220),
    "open": (2, None),
    "openat": (257, 56),
    "socketpair": (53, 199),
    "ioctl": (16, 29),
    "fcntl": (72, 25),
    "fallocate": (285, 47),
    "seccomp": (317, 277),
}
# Calls from Linux 5.1 on have one number everywhere. The C library does without them, so all are absent but these:
# close_range, faccessat2, epoll_pwait2 and Landlock's own. Whatever a later kernel adds is then closed too.
_FIRST_NEW, _NEW_AND_ALLOWED = 424, (436, 439, 441, 444, 445, 446)
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_SIGNALLING_FCNTLS = (8, 15, 1024, 1026)  # F_SETOWN, F_SETOWN_EX, F_SETLEASE, F_NOTIFY
_NEW_NAMESPACES, _STREAM = 0x7E020000, 1

_LOAD, _EQUALS, _AT_LEAST, _HAS_BITS, _MASK, _ANSWER = 0x20, 0x15, 0x35, 0x45, 0x54, 0x06
_ALLOW, _ASK = (_ANSWER, 0, 0, 0x7FFF0000), (_ANSWER, 0, 0, 0x7FC00000)
_SET_FILTER, _NEW_LISTENER, _WAIT_KILLABLE = 1, 8, 32

Step = tuple[int, int, int, int]  # what to do, how far to jump if true and if false, and a value


def names() -> dict[int, str]:
    """The calls that can reach the warden."""
    return {number: name for name, number in _here(_ASKED | _ASKED_FOR_OTHERS | _BY_ARGUMENT).items()}


def install() -> int:
    """Returns the descriptor on which the warden is asked."""
    steps = _steps()
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    syscall = ctypes.CDLL(None, use_errno=True).syscall
    listener = int(syscall(_here(_BY_ARGUMENT)["seccomp"], _SET_FILTER, _NEW_LISTENER | _WAIT_KILLABLE, program))
    if listener < 0:
        raise OSError(ctypes.get_errno(), f"Cannot filter system calls: {os.strerror(ctypes.get_errno())}")
    return listener


def _steps() -> list[Step]:
    deny, absent, unsupported = _fail(errno.EPERM), _fail(errno.ENOSYS), _fail(errno.EOPNOTSUPP)
    rules = {
        "clone": [_argument(0), (_HAS_BITS, 0, 1, _NEW_NAMESPACES), deny, _ASK],
        "open": _opening(1),
        "openat": _opening(2),
        "socketpair": [_argument(1), (_MASK, 0, 0, 0xF), *_among([_STREAM], _ALLOW), deny],
        "ioctl": [_argument(1), *_among(_IOCTLS, _ALLOW), _fail(errno.ENOTTY)],
        "fcntl": [_argument(1), *_among(_SIGNALLING_FCNTLS, deny), _ALLOW],
        "fallocate": [_argument(1), *_among([0], _ALLOW), unsupported],  # other modes pass the cap on a file's size
        "seccomp": [deny],
    }
    steps = [(_LOAD, 0, 0, 4), (_EQUALS, 1, 0, ARCHITECTURES[os.uname().machine]), absent, (_LOAD, 0, 0, 0)]
    steps += [*_among(_NEW_AND_ALLOWED, _ALLOW), (_AT_LEAST, 0, 1, _FIRST_NEW), absent]
    for table, answer in ((_REFUSED, deny), (_ATTRIBUTES, unsupported), (_IGNORED, _fail(0)), (_ASKED, _ASK)):
        steps += _among(_here(table).values(), answer)
    for number in _here(_ASKED_FOR_OTHERS).values():
        steps += [(_EQUALS, 0, 4, number), _argument(0), *_among([0], _ALLOW), _ASK]
    for name, number in _here(_BY_ARGUMENT).items():
        steps += [(_EQUALS, 0, len(rules[name]), number), *rules[name]]
    return [*steps, _ALLOW]


def _opening(flags_at: int) -> list[Step]:
    """Landlock does not check access mode 3. The C library opens semaphores with O_EXCL or O_NOFOLLOW."""
    mode = [_argument(flags_at), (_MASK, 0, 0, os.O_ACCMODE), *_among([3], _fail(errno.EACCES))]
    return [*mode, _argument(flags_at), (_HAS_BITS, 0, 1, os.O_EXCL | os.O_NOFOLLOW), _ASK, _ALLOW]


def _here(table: Mapping[str, tuple[int, int | None]]) -> dict[str, int]:
    column = list(ARCHITECTURES).index(os.uname().machine)
    return {name: number for name, numbers in table.items() if (number := numbers[column]) is not None}


def _among(values: Iterable[int], answer: Step) -> list[Step]:
    return [step for value in values for step in ((_EQUALS, 0, 1, value), answer)]


def _argument(position: int) -> Step:
    return (_LOAD, 0, 0, 16 + 8 * position)


def _fail(code: int) -> Step:
    return (_ANSWER, 0, 0, 0x50000 | code)
