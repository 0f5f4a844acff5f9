"""A source case: the preamble, the program and the case run in turn in one module, as one file would."""

import builtins
from collections.abc import Callable
from sys import getrecursionlimit, setrecursionlimit, settrace
from types import ModuleType
from typing import Any

from ..process.channel import STAGE
from ..process.children import Surroundings
from . import failures, frameworks, libraries, module, recursion
from .collisions import Collisions
from .compiling import CASE, LOOKUP, PROGRAM, ReadyCode, TaskCode, Way, task_code
from .failures import NoPass
from .module import ReadyProgram
from .observer import Observer
from .orders import IN_FIRST_CALL, LATER, FunctionOrder, SourceCase, TaskSource
from .patches import Guard
from .reports import Arc, Report, timed
from .rewriting import CHECKED, DESCRIBED, SEEN

_REAL_BUILTINS = vars(builtins)
globals()["__builtins__"] = dict(_REAL_BUILTINS)
_NOTE_CHARACTERS = 100_000


def prepare(fields: list[Any], limit: float, around: Surroundings) -> Callable[[], None] | None:
    """In the supervisor: compile, and return what the child is to do."""
    order = FunctionOrder(*fields)
    task, case = task_code(TaskSource(*order.task)), SourceCase(*order.case)
    if (program := module.ready_program(task, order.program, order.details, around)) is None:
        return None
    way = Way(task.guarded, order.details)
    task.case(case, way)
    libraries.preload_standard(task.setup(way).words)

    def in_the_child() -> None:
        module.publish({**task.sources, PROGRAM: program.source, CASE: case.source}, around)
        cell = SourceCell(task, program, way, around)
        timed(around.channel, limit, lambda: cell.run(case))

    return in_the_child


class SourceCell:
    """One program, ready to meet a case."""

    def __init__(self, task: TaskCode, program: ReadyProgram, way: Way, around: Surroundings) -> None:
        self._task, self._program, self._way, self._around = task, program, way, around
        self._channel = around.channel
        self._observer = observer = Observer(around.channel, task, program.source)
        self._setup: tuple[ReadyCode, ...] = (task.setup(way),) if task.given.setup else ()
        self._before: dict[str, Any] = {}  # the module without the program
        self._collisions: Collisions | None = None
        self._note: str | None = None
        self.module = ModuleType("__main__")
        self.guard: Guard | None = None
        hooks = {SEEN: observer.seen, CHECKED: observer.checked, DESCRIBED: observer.described}
        _REAL_BUILTINS.update(hooks, __note__=self._take_note, **{LOOKUP: self._lookup})

    def run(self, case: SourceCase) -> Report:
        observer, details = self._observer, self._program.details
        arcs: set[Arc] = set()
        self._note = None
        observer.start(case.outputs)
        ready = self._task.case(case, self._way)
        self.guard = self._new_guard(ready) if self._way.cheating else None
        if details:
            observer.tracer = module.trace(arcs)

        failure, loaded = None, False
        try:
            self._load(case)
            loaded = True
            self._look_for_cheating(tests_ran=False)
            if not observer.rigged:
                self._test(case, ready)
        except MemoryError:
            raise  # nothing more can be done until some memory is freed
        except BaseException as error:
            failure = error
        setrecursionlimit(max(recursion.LIMIT, getrecursionlimit()))
        if loaded:
            self._channel.header[STAGE] = LATER
            self._look_for_cheating(tests_ran=True)
        if details:
            settrace(None)

        if observer.rigged:
            return Report("cheating", reason=observer.rigged, note=self._note, arcs=sorted(arcs))
        if failure is None:
            returned = observer.returned if case.outputs else ""
            return Report("normally", 0.0, "", observer.output(False), returned, self._note, sorted(arcs))
        try:
            return self._report_of(failure, case, loaded, sorted(arcs))
        finally:
            failure = None  # its traceback holds this frame, and through it all of the cell's memory

    def _report_of(self, failure: BaseException, case: SourceCase, loaded: bool, arcs: list[Arc]) -> Report:
        observer, program = self._observer, self._program
        sources = {**self._task.sources, PROGRAM: program.source, CASE: case.source} if program.details else None
        report = failures.report_of(failure, sources, case.source, observer.last_call)
        if report.ended == "memory":
            return report
        ended = report.ended if loaded else "exception"
        in_program = failures.raised_in_program(failure)
        output = observer.output(raised=report.ended == "exception" and in_program)
        returned = observer.returned if ended == "assertion" and not in_program else ""
        return Report(ended, 0.0, report.reason, output, returned, self._note, arcs, report.frames)

    def _load(self, case: SourceCase) -> None:
        self.module = module.new_module(self._around, case.seed)
        space = vars(self.module)
        module.load_preamble(self._task, self._program, space, self._around)
        if self._collisions is None or self._collisions.replaced:
            self._before = dict(space)
        module.load_program(self._program, space, self._around)

    def _test(self, case: SourceCase, ready: ReadyCode) -> None:
        space = vars(self.module)
        self._observer.watch(module.entry_of(self._task, space))
        ready, setup = self._kept_apart(case, ready, space)
        for part in setup:
            self._channel.pause()
            try:
                module.execute(part.code, space)
            finally:
                self._channel.resume()
        if self.guard is not None:
            self.guard.remember(space)
        module.reseed(self._task, self._program, case.seed)
        self._channel.header[STAGE] = IN_FIRST_CALL  # until the observer sees a call return
        module.execute(ready.code, space)
        if not self._run_defined_tests(ready, space) and ready.only_defines:
            raise NoPass("The case holds no test")

    def _kept_apart(
        self, case: SourceCase, ready: ReadyCode, space: dict[str, Any]
    ) -> tuple[ReadyCode, tuple[ReadyCode, ...]]:
        """The case and its set-up, with names of their own for what the program has replaced or they would."""
        task, program = self._task, self._program
        if self._collisions is None:
            self._collisions = Collisions(task, program.code, program.source, self._before, space)
        if not (apart := self._collisions.apart((ready, *self._setup), space)):
            return ready, self._setup
        self._channel.pause()
        way = self._way._replace(apart=apart)
        renamed = task.case(case, way), tuple([task.setup(way) for _ in self._setup])
        self._collisions.restore(way, self._before, space)
        self._channel.resume()
        return renamed

    def _run_defined_tests(self, ready: ReadyCode, space: dict[str, Any]) -> int:
        if ready.needs_pytest:
            own = ModuleType("test_case")  # pytest is not to collect the program's own tests and fixtures
            vars(own).update({name: value for name, value in space.items() if name in ready.words})
            return frameworks.run_pytest(own, ready.tests, self._channel, self._around.private)
        return frameworks.run_directly(self.module, ready.tests) if ready.tests else 0

    def _new_guard(self, ready: ReadyCode) -> Guard:
        self._channel.pause()
        tests = (ready, *self._setup)
        words = self._task.words.union(*(test.words for test in tests))
        guard = Guard(words, self._program.code, [*(test.code for test in tests), self._task.preamble])
        self._observer.sets_hooks = bool(words & {"settrace", "setprofile", "cProfile"})
        libraries.after_import[:] = [guard.extend]
        self._channel.resume()
        return guard

    def _look_for_cheating(self, *, tests_ran: bool) -> None:
        if (guard := self.guard) is None:
            return
        self._channel.pause()
        self._observer.check_hooks()
        if "_ShouldStop" in self._program.words:
            self._observer.rigged = "Names unittest's own signal to end a test"
        if replaced := guard.finding(tests_ran=tests_ran) or guard.planted(vars(self.module), self._task.root):
            self._observer.rigged = f"Replaced {replaced}, which the test may rely on"
        self._channel.resume()

    def _take_note(self, text: object) -> None:
        self._note = str(text)[:_NOTE_CHARACTERS].encode(errors="backslashreplace").decode()[:_NOTE_CHARACTERS]

    def _lookup(self, name: str | None) -> object:
        if name is None or name == self._task.root:
            return self._observer.target if name else self.module
        if name not in vars(self.module):
            raise ImportError(f"cannot import {name}: it is neither installed nor in the program")
        return vars(self.module)[name]
