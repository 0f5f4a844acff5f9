"""Many cells in one child, for code that leaves nothing behind in its process.

A child that has run only inert programs is kept for the next program of the same task. That saves a fork a program,
which is most of what a small program costs.
"""

import marshal
import os
import signal
from collections.abc import Sequence
from os import _exit
from time import monotonic
from typing import Any, NamedTuple

from ..process.channel import IDLE, STAGE, Channel, write_all
from ..process.children import Children, Surroundings
from ..protocol import Ending, Work
from ..python import libraries, module, recursion
from ..python.call_cell import CallCell, calls_case
from ..python.compiling import TaskCode, Way, task_code
from ..python.module import ReadyProgram
from ..python.orders import CallsCase, SourceCase, TaskSource
from ..python.reports import Report, send, timed
from ..python.source_cell import SourceCell
from .loops import LoopWatch
from .orders import SharedCase, SharedCases, SharedOrder

_ROOM_FOR_A_CELL = 240 << 20  # in the channel


class _Job(NamedTuple):
    order: SharedOrder
    program: ReadyProgram
    limits: Sequence[float]


class _Idle(NamedTuple):
    child: int
    pipe: int  # that it reads its next job from
    used: float


class _Kept(NamedTuple):
    kind: str
    case: SourceCase | CallsCase  # with no seed unless it draws random numbers itself, since seeding takes time
    seeded: SourceCase | CallsCase
    closed: bool


class _Cases:
    def __init__(self, given: SharedCases) -> None:
        self.task: TaskCode = task_code(TaskSource(*given.task))
        self.cases: list[Any] = [each and _kept(SharedCase(*each)) for each in given.cases]

    def way(self, order: SharedOrder) -> Way:
        return Way(self.task.guarded and not order.inert, order.details)


def _kept(given: SharedCase) -> _Kept:
    seeded = SourceCase(*given.case) if given.kind == "source" else calls_case(given.case)
    return _Kept(given.kind, seeded if given.random else seeded._replace(seed=None), seeded, given.closed)


class Sharing:
    """In the supervisor."""

    def __init__(self, children: Children) -> None:
        self._children = children
        self._cases: Any = None
        self._idle: _Idle | None = None

    def run(self, work: Work) -> Ending:
        children, around, order = self._children, self._children.around, SharedOrder(*work.order)
        if work.context:
            children.end()
            self._cases = _Cases(SharedCases(*work.context))
        cases: _Cases = self._cases
        if (program := module.ready_program(cases.task, order.program, order.details, around)) is None:
            return children.without_a_child()
        self._compile(order)
        job, stays = _Job(order, program, work.limits), order.inert and not order.details
        if stays and self._idle:
            child, pipe = self._idle.child, self._idle.pipe
            around.channel.reset(self._idle.used)
            parts: Any = tuple(order), tuple(program), work.limits
            message = marshal.dumps(parts)
            write_all(pipe, len(message).to_bytes(8, "little") + message)
        else:
            reading, pipe = os.pipe()
            child = children.start(lambda: _serve(cases, job, around, (reading, pipe)), harmless=True)
            os.close(reading)
            children.on_end = lambda: self._forget(pipe)
        ending = children.watch(child, work.limits, may_idle=stays)
        if ending.how == "idle":
            self._idle = _Idle(child, pipe, ending.seconds)
        return ending._replace(spent=not children.clean()) if not order.inert or ending.importing else ending

    def _compile(self, order: SharedOrder) -> None:
        """Here, so that no child has to do it again."""
        task, way = self._cases.task, self._cases.way(order)
        libraries.preload_standard(task.setup(way).words)
        for position in order.positions:
            if (each := self._cases.cases[position]).kind == "source":
                task.case(each.case, way)

    def _forget(self, pipe: int) -> None:
        self._idle = None
        os.close(pipe)


def _serve(cases: _Cases, job: _Job, around: Surroundings, pipe: tuple[int, int]) -> None:
    """In the child."""
    os.close(pipe[1])
    with open(pipe[0], "rb") as jobs:
        while _run(cases, job, around) and job.order.inert and not job.order.details:
            around.channel.header[IDLE] = 1
            os.kill(os.getppid(), signal.SIGCHLD)
            order, program, limits = marshal.loads(jobs.read(int.from_bytes(jobs.read(8), "little")))
            job = _Job(SharedOrder(*order), ReadyProgram(*program), limits)


def _run(cases: _Cases, job: _Job, around: Surroundings) -> bool:
    """Run the job's first cells, and say whether the process is fit for more."""
    order, channel, until = job.order, around.channel, monotonic() + job.order.seconds
    cells: dict[str, Any] = {}
    loops = None
    if order.inert and order.repeatable and "while" in order.program:
        loops = LoopWatch(channel, order.program, around.memory, lambda: _never_ends(channel))
    for position, limit in zip(order.positions, job.limits, strict=True):
        each = cases.cases[position]
        if (cell := cells.get(each.kind)) is None:
            cell = cells[each.kind] = _new_cell(each.kind, cases, job, around)
        if loops:
            loops.closed = each.closed
        report = timed(channel, limit, lambda: cell.run(each.seeded if order.random else each.case))  # noqa: B023
        if loops:
            loops.closed = False
            loops.stop_following()
        if report.ended in ("memory", "cheating") or (
            isinstance(cell, SourceCell) and cell.guard and cell.guard.changed
        ):
            return False
        vars(cell.module).clear()  # free the cell's memory now, not while the next one is being timed
        if channel.header[STAGE] or channel.room() < _ROOM_FOR_A_CELL or monotonic() > until:
            break
        if order.until_failure and report.ended != "normally":
            break
    if loops:
        loops.close()
    return True


def _new_cell(kind: str, cases: _Cases, job: _Job, around: Surroundings) -> SourceCell | CallCell:
    if kind == "source":
        return SourceCell(cases.task, job.program, cases.way(job.order), around)
    return CallCell(cases.task, job.program, around)


def _never_ends(channel: Channel) -> None:
    send(channel, Report("never"))
    _exit(0)


def warm_up() -> None:
    """Python tunes a function during its first calls, which every child would otherwise pay for."""
    checks = ("same(1) == 1", "same('a') == 'b'", "same([0.5, (2,)])", "same()")
    sources = [("source", (f"assert {check}", True, True, 0), False, True) for check in checks]
    calls = [("calls", ([(given, "", "")], 0), False, True) for given in ("[1]", '["a"]', "[[1]]", "[]")]
    cases = _Cases(SharedCases(TaskSource("", "same"), [*sources, *calls]))  # type: ignore[list-item]
    order = SharedOrder("def same(value):\n    return value", False, True, False, False, range(8), 60, False)
    around = Surroundings(Channel(), "", "", 0)
    program = module.ready_program(cases.task, order.program, False, around)
    assert program
    recursion.calibrate()
    for _ in range(16):
        _run(cases, _Job(order, program, [60.0] * 8), around)
    module.new_module(around, None)
