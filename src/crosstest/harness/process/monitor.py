"""Watching a child from outside, where nothing a program does can switch the limits off."""

import contextlib
import os
import select
import signal
import time
from collections.abc import Sequence

from ..protocol import Ending, How
from .channel import DEADLINE, IDLE, PAUSED, STARTED, UNCHARGED_SECONDS, Channel
from .confine import PROCESSES, Confinement, status

# A cell may sleep for FREE_SLEEP seconds plus SLEEP_FACTOR times its limit. Waiting for a core is not sleep.
FREE_SLEEP = 2.0
SLEEP_FACTOR = 4.0

_TICK = 0.05
_JIFFY = 1 / os.sysconf("SC_CLK_TCK")
_PAGE = os.sysconf("SC_PAGE_SIZE")


class Monitor:
    def __init__(self, child: int, channel: Channel, confinement: Confinement, limits: Sequence[float], memory: int):
        self._child, self._header, self._confinement = child, channel.header, confinement
        self._limits, self._memory = limits, memory
        self._orphans = self._others = 0.0  # CPU time of the processes that the child started
        self._asleep = self._stalled = 0.0  # while its time is charged, and while it is not
        self._elapsed: dict[int, float] = {}  # by cell

    def wait(self, host: int, may_idle: bool = False) -> Ending:
        """Until the child ends or passes a limit. The caller then kills what is left."""
        clock = (~self._child << 3) | 2  # the id of another process's CPU clock
        surveyed = time.monotonic()
        pause = shortest = min(_TICK, *self._limits)
        while True:
            signal.sigtimedwait([signal.SIGCHLD], pause)
            while (ended := os.wait4(-1, os.WNOHANG))[0]:
                if ended[0] == self._child:
                    code, used = os.waitstatus_to_exitcode(ended[1]), ended[2].ru_utime + ended[2].ru_stime
                    return self._ending("signal" if code < 0 else "exit", used, abs(code))
                self._orphans += ended[2].ru_utime + ended[2].ru_stime
            if (passed := time.monotonic() - surveyed) >= _TICK:
                surveyed += passed
                if select.select([host], [], [], 0)[0]:  # the host sends nothing while it waits, so it is gone
                    raise EOFError
                # A long gap means that the supervisor itself was held up or suspended.
                if how := self._survey(min(passed, 2 * _TICK)):
                    return self._ending(how, time.clock_gettime(clock) + self._others)
            # In this order, a child that moves on to its next cell meanwhile is never late.
            used = time.clock_gettime(clock) + self._others
            left = self._header[DEADLINE] - used
            if may_idle and self._header[IDLE]:
                return self._ending("idle", used)
            if not left >= 0:
                return self._ending("time", used)
            pause = min(shortest, left + 0.0005)

    def _ending(self, how: How, used: float, code: int = 0) -> Ending:
        least_limit = max(0.0, round((self._asleep - FREE_SLEEP) / SLEEP_FACTOR, 3))
        return Ending(how, code, round(used, 6), least_limit)

    def _position(self) -> int:
        started = self._header[STARTED]
        return int(started) - 1 if 1 <= started <= len(self._limits) else 0

    def _survey(self, passed: float) -> How | None:
        """The limit that the child and its own children have passed together, if any."""
        position, paused = self._position(), self._header[PAUSED]
        found = {pid: fields for pid in self._confinement.processes() if (fields := status(f"/proc/{pid}"))}
        jiffies = sum(sum(map(int, fields[13 if pid == self._child else 11 : 15])) for pid, fields in found.items())
        self._others = self._orphans + jiffies * _JIFFY
        if sum(int(fields[17]) for fields in found.values()) > PROCESSES:
            return "processes"
        # Each process has its own cap. Resident sizes count shared pages many times, so they are only a first look.
        resident = sum(int(fields[21]) for fields in found.values()) * _PAGE
        if len(found) > 1 and resident > self._memory and sum(map(_own_memory, found)) > self._memory:
            return "memory"
        if self._confinement.scratch_is_full():
            return "memory"
        limit = self._limits[position]
        self._elapsed[position] = self._elapsed.get(position, 0) + passed
        if not any(_is_running(pid, fields) for pid, fields in found.items()):
            if paused:
                self._stalled += passed
            else:
                self._asleep += passed
        late = (
            self._asleep > FREE_SLEEP + SLEEP_FACTOR * limit
            or self._stalled > 2 * UNCHARGED_SECONDS
            or self._elapsed[position] > 600 + 100 * limit
        )
        return "time" if late else None


def _is_running(pid: int, fields: list[bytes]) -> bool:
    if fields[0] == b"R" or fields[17] == b"1":
        return fields[0] == b"R"
    try:
        return any(status(f"/proc/{pid}/task/{name}")[:1] == [b"R"] for name in os.listdir(f"/proc/{pid}/task"))
    except OSError:
        return False


def _own_memory(pid: int) -> int:
    with contextlib.suppress(OSError), open(f"/proc/{pid}/smaps_rollup") as file:
        return sum(int(line.split()[1]) for line in file if line.startswith("Pss:")) << 10
    return int((status(f"/proc/{pid}")[21:22] or [b"0"])[0]) * _PAGE
