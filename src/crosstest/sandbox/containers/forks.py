"""A process that forks, as a trainer's does, keeps its containers to itself.

A container ends when its output has no reader left. A child that held a copy of that pipe would keep it alive.
"""

import os
import subprocess
import threading
from weakref import WeakSet

running = WeakSet[subprocess.Popen[bytes]]()


def lock() -> "threading.Lock":
    """A lock that a fork waits for, since no thread of the child would release it. It takes later ones first."""
    made = threading.Lock()
    os.register_at_fork(before=made.acquire, after_in_parent=made.release, after_in_child=made.release)
    return made


kept_out = lock()  # held from the making of a container's pipes until it is in `running`


def _disown() -> None:
    """The pipes' objects still own their numbers, so those are pointed elsewhere and not closed."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for process in running:
        process.returncode = 0  # so that this process never signals it
        for pipe in (process.stdin, process.stdout, process.stderr):
            if pipe and not pipe.closed:
                os.dup2(nothing, pipe.fileno(), inheritable=False)
    os.close(nothing)
    running.clear()


os.register_at_fork(after_in_child=_disown)
