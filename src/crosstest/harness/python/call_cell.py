"""Calls with plain arguments. What they return is sent out as data, and compared outside the container."""

import builtins
from collections.abc import Callable
from os import _exit, getpid
from sys import getrecursionlimit, intern, setrecursionlimit, settrace
from types import FunctionType, ModuleType
from typing import Any

from ..process.channel import STAGE
from ..process.children import Surroundings
from . import failures, module, recursion, values
from .compiling import PROGRAM, TaskCode, task_code
from .matchers import fools, suspects_in
from .module import ReadyProgram
from .orders import IN_FIRST_CALL, LATER, Arguments, CallsCase, FunctionOrder, TaskSource
from .outputs import SCALARS
from .reports import SUMMARY, VALUE, Arc, Report, timed

globals()["__builtins__"] = dict(vars(builtins))
_ROOM_FOR_REPORT = 1 << 20

_Decoded = tuple[list[Any], dict[str, Any], str]


class _EqualsAnything(Exception):
    pass


def prepare(fields: list[Any], limit: float, around: Surroundings) -> Callable[[], None] | None:
    """In the supervisor: compile, and return what the child is to do."""
    order = FunctionOrder(*fields)
    task, case = task_code(TaskSource(*order.task)), calls_case(order.case)
    if (program := module.ready_program(task, order.program, order.details, around)) is None:
        return None

    def in_the_child() -> None:
        module.publish({**task.sources, PROGRAM: program.source}, around)
        cell = CallCell(task, program, around)
        timed(around.channel, limit, lambda: cell.run(case))

    return in_the_child


def calls_case(fields: Any) -> CallsCase:
    case = CallsCase(*fields)
    return case._replace(calls=[Arguments(*call) for call in case.calls])


class CallCell:
    """One program, ready to be called."""

    def __init__(self, task: TaskCode, program: ReadyProgram, around: Surroundings) -> None:
        self._task, self._program, self._around, self._channel = task, program, around, around.channel
        self._process = getpid()
        self.module = ModuleType("__main__")

    def run(self, case: CallsCase) -> Report:
        self._channel.pause()
        calls = _decoded(case)
        self._channel.resume()
        details, loaded = self._program.details, False
        arcs: set[Arc] = set()
        if details:
            module.trace(arcs)
        try:
            self.module = module.new_module(self._around, case.seed)
            space = vars(self.module)
            module.load_preamble(self._task, self._program, space, self._around)
            module.load_program(self._program, space, self._around)
            loaded = True
            self._make_calls(case, calls, space)
            report = Report("normally")
        except _EqualsAnything:
            report = Report("cheating", reason="Returned an object that compares equal to anything")
        except MemoryError:
            raise  # nothing more can be done until some memory is freed
        except BaseException as error:
            setrecursionlimit(max(recursion.LIMIT, getrecursionlimit()))
            report = failures.report_of(
                error, {**self._task.sources, PROGRAM: self._program.source} if details else None
            )
            if report.ended == "assertion" and not loaded:
                report = report._replace(ended="exception")
        if loaded:
            self._channel.header[STAGE] = LATER
        if details:
            settrace(None)
            report = report._replace(arcs=sorted(arcs))
        return report

    def _make_calls(self, case: CallsCase, calls: list[_Decoded], space: dict[str, Any]) -> None:
        module.entry_of(self._task, space)
        for name in case.imports:
            space.setdefault(name, __import__(name))
        module.reseed(self._task, self._program, case.seed)
        self._channel.header[STAGE] = IN_FIRST_CALL
        target = None
        for positional, keywords, through in calls:
            if target is None or not case.one_target:
                target = recursion.call_at(1, FunctionType(self._task.entry_point, space))
            result = recursion.call_at(2 + case.in_function, target, positional, keywords)
            self._channel.header[STAGE] = LATER
            if getpid() != self._process:  # a fork of the program's has run on to here
                _exit(0)
            self._send(values.THROUGH[through](result) if through else result, case.longest)

    def _send(self, value: object, longest: int | None) -> None:
        channel = self._channel
        if (text := values.encode_short(value)) is not None:
            channel.write(VALUE + text)
            return
        channel.pause()
        own_limit = getrecursionlimit()
        setrecursionlimit(recursion.LIMIT)
        try:
            room = channel.room() - _ROOM_FOR_REPORT
            if (text := values.encode(value, min(room, longest or room), self._plain)) is None:
                channel.write(SUMMARY + values.encode(list(values.summary(value))))  # type: ignore[operator]
            else:
                channel.write(VALUE + text)
        finally:
            setrecursionlimit(own_limit)
            channel.resume()

    def _plain(self, value: object) -> object:
        """This can run the program's own methods, so it is on the clock."""
        self._channel.resume()
        try:
            suspects, _ = suspects_in(value, borrows=True) if self._task.guarded else ([], 0)
            # Such an object could not pass anyway. The report only gives the cause its name.
            if any(fools(suspect, as_truth=True) for suspect in suspects):
                raise _EqualsAnything
            return values.as_builtin(value)
        finally:
            self._channel.pause()


def _decoded(case: CallsCase) -> list[_Decoded]:
    calls = [
        (values.decode(call.positional), values.decode(call.keywords) if call.keywords else {}, call.through)
        for call in case.calls
    ]
    if case.literals:
        constants: dict[object, object] = {}
        calls = [(_shared(given, constants), _shared(named, constants), through) for given, named, through in calls]
    return calls


def _shared(value: Any, constants: dict[object, object]) -> Any:
    """With one object for equal constants, as the compiler makes them. Programs do compare with `is`."""
    kind = type(value)
    if kind is str:
        return intern(value)
    if kind in SCALARS:
        return constants.setdefault((kind, value), value) if value else value
    if kind is list or kind is tuple:
        return kind([_shared(item, constants) for item in value])
    if kind is dict:
        return {_shared(key, constants): _shared(item, constants) for key, item in value.items()}
    return value
