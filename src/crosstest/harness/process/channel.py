"""The memory that a child shares with the supervisor, and the child's clock.

It has no file descriptor, so a program cannot close it or print into it. A program that looks for it can write to it.
"""

import builtins
import mmap
import os
from collections.abc import Callable
from resource import RUSAGE_CHILDREN, getrusage
from time import process_time

globals()["__builtins__"] = dict(vars(builtins))

# The header's slots.
DEADLINE = 0  # the reading of the child's CPU clock at which it is to be killed
STARTED = 1  # how many cells it has begun
PAUSED = 2  # its time is not being charged
STAGE = 3  # how far its cell has got
LENGTH = 4  # bytes of whole lines
IMPORTING = 5  # CPU seconds spent on imports
IDLE = 6  # it has done its work, and waits for more

UNCHARGED_SECONDS = 120.0  # for a cell's imports, set-up and digests together
REPORT_BYTES = 256 << 20  # only the pages that are written to take memory
_HEADER = mmap.PAGESIZE
_FEW_BYTES = 1 << 16


def family_time() -> float:
    """The CPU time of this process and of the children it has waited for."""
    usage = getrusage(RUSAGE_CHILDREN)
    return process_time() + usage.ru_utime + usage.ru_stime


def write_all(descriptor: int, data: bytes | memoryview) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(descriptor, left) :]


class Channel:
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _HEADER + REPORT_BYTES)
        self.header = memoryview(self._memory)[:64].cast("d")
        # Address space that a child gives up to report that it has run out of memory.
        self.reserve = mmap.mmap(-1, 4 << 20, mmap.MAP_PRIVATE)
        self.clock: Callable[[], float] = process_time
        self.pauses = 0
        self._start = self.limit = self._paused_at = self._uncharged = 0.0

    # For the supervisor.

    def reset(self, used: float = 0.0) -> None:
        """`used` is the CPU time that the child has had so far."""
        header = self.header
        header[DEADLINE], header[PAUSED] = used + UNCHARGED_SECONDS, 1
        header[STARTED] = header[STAGE] = header[LENGTH] = header[IMPORTING] = header[IDLE] = 0

    def read(self, slot: int, most: float) -> float:
        """A slot's value, or 0 if a program has put nonsense there."""
        return value if 0 <= (value := self.header[slot]) <= most else 0

    def hand_over(self, descriptor: int, size: int) -> None:
        """Write the reports to a pipe, and erase them, so that the next program cannot read them."""
        write_all(descriptor, memoryview(self._memory)[_HEADER : _HEADER + size])
        if size > _FEW_BYTES:
            self._memory.madvise(mmap.MADV_REMOVE, _HEADER, REPORT_BYTES)
        else:
            self._memory[_HEADER : _HEADER + size] = bytes(size)

    # For the child.

    def begin(self, limit: float) -> None:
        header = self.header
        self._start, self.limit, self._uncharged, self.pauses = self.clock(), limit, 0.0, 0
        header[DEADLINE] = self._start + limit
        header[PAUSED] = header[STAGE] = 0
        header[STARTED] += 1

    def pause(self) -> None:
        """Stop charging time until `resume`. Pauses nest."""
        self.pauses += 1
        if self.pauses == 1:
            self.header[DEADLINE] = self._start + self.limit + UNCHARGED_SECONDS
            self.header[PAUSED] = 1
            self._paused_at = self.clock()

    def resume(self, *, charge: bool = False) -> None:
        self.pauses -= 1
        if self.pauses == 0:
            if not charge:
                self._uncharged = min(self._uncharged + self.clock() - self._paused_at, UNCHARGED_SECONDS)
            self.header[DEADLINE] = self._start + self.limit + self._uncharged
            self.header[PAUSED] = 0

    def used(self) -> float:
        return max(self.clock() - self._start - self._uncharged, 0.0)

    def room(self) -> int:
        return REPORT_BYTES - int(self.header[LENGTH])

    def write(self, line: str) -> None:
        data, start = f"{line}\n".encode(), _HEADER + int(self.header[LENGTH])
        self._memory[start : start + len(data)] = data
        self.header[LENGTH] += len(data)
