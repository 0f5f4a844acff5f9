"""The supervisor's children: forked within limits, watched from outside, and then killed."""

import gc
import mmap
import os
from collections.abc import Callable, Sequence
from os import _exit
from typing import NamedTuple

from ..protocol import Ending
from .channel import IMPORTING, LENGTH, REPORT_BYTES, STAGE, STARTED, UNCHARGED_SECONDS, Channel, family_time
from .confine import Confinement, fork, status
from .monitor import Monitor


class Surroundings(NamedTuple):
    channel: Channel
    scratch: str  # the working folder
    private: str  # a folder for the harness's own files
    memory: int  # bytes, as are the next two
    runtime: int = 0  # memory that is allowed on top, for a language's own needs
    reserved: int = 0  # address space that is allowed on top of both


class Children:
    def __init__(self, confinement: Confinement, pipes: tuple[int, int], memory: int) -> None:
        self._confinement, self._pipes = confinement, pipes
        self.around = Surroundings(Channel(), confinement.scratch, confinement.private, memory)
        self.around.channel.reset()
        self._nowhere = os.open(os.devnull, os.O_RDWR)
        # A child marks this byte and unmaps it before any program runs, so no program can feign a fault of ours.
        self._confined = mmap.mmap(-1, 1)
        self.on_end: Callable[[], None] | None = None  # called once, when the present children have been killed

    def allow(self, memory_mb: int, runtime_mb: int, reserved_mb: int) -> None:
        """Set the memory of the children that follow."""
        self.around = self.around._replace(memory=memory_mb << 20, runtime=runtime_mb << 20, reserved=reserved_mb << 20)

    def run(self, action: Callable[[], None], limit: float, streams: tuple[int, int] | None = None) -> Ending:
        """Carry out an action in a new process, and leave nothing of it behind."""

        def in_the_child() -> None:
            for descriptor, stream in enumerate(streams or ()):
                os.dup2(stream, descriptor)
                os.close(stream)
            self.around.channel.clock = family_time
            action()

        ending = self.watch(self.start(in_the_child), [limit])
        return ending._replace(spent=not self.clean())

    def start(self, action: Callable[[], None], *, harmless: bool = False) -> int:
        """Fork the only child. A `harmless` one only computes, so it needs no session or signals of its own."""
        if self.on_end:
            self.end()
        loaded = int(status("/proc/self")[20])  # what is loaded here is not the program's
        address_space = loaded + self.around.memory + self.around.runtime + self.around.reserved
        self.around.channel.reset()
        self._confined[0] = 0
        if (child := fork(harmless=harmless)) == 0:
            try:
                gc.freeze()
                os.close(self._pipes[0])
                os.close(self._pipes[1])
                os.dup2(self._nowhere, 2)
                self._confinement.enter(address_space, harmless=harmless)
                self._confined[0] = 1
                self._confined.close()
                action()
            finally:
                _exit(0)
        return child

    def watch(self, child: int, limits: Sequence[float], *, may_idle: bool = False) -> Ending:
        """Wait until the child ends or passes a limit, and kill whatever is left, unless it has gone idle."""
        memory = self.around.memory + self.around.runtime
        monitor = Monitor(child, self.around.channel, self._confinement, limits, memory)
        ending = monitor.wait(self._pipes[0], may_idle)
        if ending.how != "idle":
            self.end()
        if not self._confined[0]:
            raise RuntimeError(f"A child ended before it was confined: {ending.how} {ending.status}")
        return self._with_header(ending, len(limits))

    def without_a_child(self) -> Ending:
        """For a cell that the supervisor has reported itself."""
        return self._with_header(Ending(), 1)

    def end(self) -> None:
        self._confinement.end_processes()
        if on_end := self.on_end:
            self.on_end = None
            on_end()

    def clean(self) -> bool:
        return self._confinement.clean()

    def _with_header(self, ending: Ending, cells: int) -> Ending:
        read = self.around.channel.read
        return ending._replace(
            started=int(read(STARTED, cells)),
            stage=int(read(STAGE, 100)),
            importing=read(IMPORTING, UNCHARGED_SECONDS),
            report_bytes=int(read(LENGTH, REPORT_BYTES)),
        )
