"""Proof that a loop never ends, so that its timeout need not be waited for.

A deterministic program that comes back to the head of a `while` loop, with no change in anything that it has read
since its last visit, will do so for ever. All of that must be plain data: otherwise the cell runs on to its limit.
The proof holds only for a closed cell, in which no code but the program's runs and nothing draws on chance or a clock.
"""

import ast
import builtins
from _signal import ITIMER_REAL, SIGALRM, setitimer, signal  # type: ignore[import-not-found]
from collections import defaultdict
from collections.abc import Callable
from opcode import opmap
from sys import getsizeof, settrace
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from ..process.channel import STARTED, Channel
from ..python.compiling import PROGRAM, names_in
from ..python.outputs import SCALARS

globals()["__builtins__"] = dict(vars(builtins))

_ALARM = 0.002
_FIRST_LOOK = 0.001  # CPU seconds into a cell; each later look comes four times as late
_LINES_A_SECOND = 10_000  # followed in a look, for the time that the cell has used
_ITEMS = 300  # in one state
_FASTEST_APPEND = 20e-9  # seconds
_RESUMABLE = 0x20 | 0x80 | 0x200  # the flags of generators and coroutines
_NOT_A_HEAD = (opmap["FOR_ITER"], opmap["EXTENDED_ARG"])


class _NoProof(Exception):
    pass


class LoopWatch:
    """Now and then it follows a slow cell for a few lines."""

    def __init__(self, channel: Channel, source: str, memory: int, proved: Callable[[], None]) -> None:
        self._channel, self._source, self._memory, self._proved = channel, source, memory, proved
        self._cell = self._next_look = 0.0
        self._lines = 0
        self.closed = False  # whether the cell that is running is
        self._uses: _Uses | None = None
        self._followed: list[FrameType] = []
        signal(SIGALRM, self._on_alarm)
        setitimer(ITIMER_REAL, _ALARM, _ALARM)

    def close(self) -> None:
        setitimer(ITIMER_REAL, 0)

    def stop_following(self) -> None:
        if self._followed:
            settrace(None)
            for frame in self._followed:
                frame.f_trace = None
            self._followed.clear()

    def _on_alarm(self, _: int, frame: FrameType | None) -> None:
        channel = self._channel
        if self._cell != channel.header[STARTED]:
            self._cell, self._next_look = channel.header[STARTED], _FIRST_LOOK
        if not self.closed or channel.pauses or (used := channel.used()) < self._next_look:
            return
        self._next_look = 4 * used
        self.stop_following()
        self._lines = 50 + min(int(used * _LINES_A_SECOND), 2000)
        channel.pause()
        try:
            self._uses = self._uses or _Uses(self._source)
            while frame is not None:
                if frame.f_code.co_filename == PROGRAM and not frame.f_code.co_flags & _RESUMABLE:
                    frame.f_trace = self._follower(_Loop(frame, self._uses))
                    self._followed.append(frame)
                frame = frame.f_back
        except RecursionError:
            pass
        finally:
            channel.resume()
        if self._followed:
            settrace(self._count)

    def _count(self, *_: object) -> None:
        self._lines -= 1
        if self._lines < 0:
            self.stop_following()

    def _follower(self, loop: "_Loop") -> Callable[[FrameType, str, Any], Any]:
        def on_line(frame: FrameType, event: str, _: object) -> object:
            self._count()
            if event == "line" and self._followed and loop.is_at_head(frame):
                self._channel.pause()
                try:
                    # Memory must not be able to run out first, since that is another verdict.
                    if loop.repeats(frame) and loop.growth / _FASTEST_APPEND * self._channel.limit < self._memory:
                        self._proved()
                except (_NoProof, ValueError, RecursionError):
                    self.stop_following()
                finally:
                    self._channel.resume()
            return on_line if self._followed else None

        return on_line


class _Uses:
    """By line: the names that are read, and those that are only added to, by `name += x` or `name.append(x)`."""

    def __init__(self, source: str) -> None:
        self.read: defaultdict[int, set[str]] = defaultdict(set)
        self.grown: defaultdict[int, set[str]] = defaultdict(set)
        receivers = set()
        for node in ast.walk(ast.parse(source)):  # parents come first
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                uses = self.grown if isinstance(node.op, ast.Add) else self.read
                uses[node.lineno].add(node.target.id)
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "append":
                receivers.add(node.func.value)
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
                (self.grown if node in receivers else self.read)[node.lineno].add(node.id)


class _Loop:
    """What one frame has done since it was first followed."""

    def __init__(self, frame: FrameType, uses: _Uses) -> None:
        self._uses, self._place = uses, frame.f_lasti
        self._head: int | None = None
        self._read = {*frame.f_code.co_cellvars, *frame.f_code.co_freevars}
        self._grown: set[str] = set()
        self._lengths: dict[str, int] = {}
        self._seen: set[tuple[object, ...]] = set()
        self.growth = 0  # the most bytes that one addition has taken

    def is_at_head(self, frame: FrameType) -> bool:
        """Called before each line."""
        jumped_back, self._place = frame.f_lasti <= self._place, frame.f_lasti
        if jumped_back and (self._head is None or self._place < self._head):
            # A `for` loop keeps its iterator where it cannot be seen. Those that are open at the head start before
            # it, so they have not moved while the frame has stayed at or after the head.
            self._head = None if frame.f_code.co_code[self._place] in _NOT_A_HEAD else self._place
            self._seen.clear()
        read, grown = self._uses.read[frame.f_lineno], self._uses.grown[frame.f_lineno]
        if not (read <= self._read and grown <= self._grown):
            self._read |= read
            self._grown |= grown
            self._seen.clear()
        return self._place == self._head

    def repeats(self, frame: FrameType) -> bool:
        variables = frame.f_locals
        read = {name: variables[name] for name in sorted(self._read) if name in variables}
        state, reached = _state([read, _globals_of(frame.f_code, frame.f_globals)], frame.f_globals)
        for name in sorted(self._grown - self._read):
            total = variables.get(name)
            state.append(type(total))
            if type(total) in (list, str) and (type(total) is str or id(total) not in reached):
                added = total[self._lengths.get(name, len(total)) :]  # type: ignore[index, arg-type]
                if type(total) is list and not SCALARS.issuperset(map(type, added)):
                    raise _NoProof
                self.growth = max(self.growth, 8 * len(added) + sum(map(getsizeof, added)))
                self._lengths[name] = len(total)  # type: ignore[arg-type]
            elif name in variables and type(total) not in (int, float, list):
                raise _NoProof
        known = tuple(state) in self._seen
        self._seen.add(tuple(state))
        return known


def _state(waiting: list[Any], space: dict[str, object]) -> tuple[list[object], dict[int, int]]:
    """All that can be reached from some objects. They are numbered as they are met, so that sharing counts too."""
    numbers: dict[int, int] = {}
    state: list[object] = []
    for item in waiting:
        kind = type(item)
        if id(item) in numbers:
            state.append(numbers[id(item)])
            continue
        numbers[id(item)] = len(numbers)
        if kind in SCALARS:
            state.append((kind, repr(item) if kind in (float, complex) else item))
        elif kind in (list, tuple, dict) and len(item) < _ITEMS:
            state.append((kind, len(item)))
            waiting += [*item, *item.values()] if kind is dict else item
        elif kind is FunctionType and item.__globals__ is space:
            state.append((kind, id(item.__code__)))
            waiting += [item.__defaults__, item.__kwdefaults__, item.__dict__, _globals_of(item.__code__, space)]
            waiting += [cell.cell_contents for cell in item.__closure__ or ()]
        elif kind is ModuleType or (kind is BuiltinFunctionType and type(item.__self__) is ModuleType):
            state.append((kind, id(item)))
        else:
            raise _NoProof
        if len(waiting) > _ITEMS:
            raise _NoProof
    return state, numbers


def _globals_of(code: CodeType, space: dict[str, object]) -> dict[str, object]:
    return {name: space[name] for name in sorted(names_in(code)) if name in space}
