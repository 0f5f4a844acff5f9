"""All that decides a cell: an attempt at a task, and a case with its limit."""

from collections.abc import Callable
from typing import NamedTuple

from crosstest.harness.protocol import Work
from crosstest.harness.python.orders import TaskSource
from crosstest.records.cases import Call, Case, Source
from crosstest.records.tasks import Task
from crosstest.sandbox.container import Answer, Preset

# Has some work done in a container of that kind, with that standard input.
Send = Callable[[Preset, Work, bytes], Answer]


class Attempt(NamedTuple):
    task: Task
    program: str
    seed: int = 0
    setup: str = ""  # runs before each source case, uncharged
    details: bool = False  # report a traceback, and the lines that ran

    @property
    def task_source(self) -> TaskSource:
        task = self.task
        return TaskSource(task.preamble + task.after_preamble, task.entry_point, self.setup, task.guarded)


class Assertion(NamedTuple):
    call: Call
    message: str  # what the assertion says when it fails


class Assertions(NamedTuple):
    """A test that only asserts what some calls return. They are made in turn, in one module and under one limit."""

    each: tuple[Assertion, ...]
    in_function: bool  # they stand in a function, and not at the top level
    one_target: bool  # they call the argument of `check`, so the entry point is evaluated once
    imports: tuple[str, ...]  # standard modules, which the program may use without importing them itself
    source: Source


class TimedCase(NamedTuple):
    case: Case | Assertions
    limit: float  # CPU seconds
    hidden: bool = False  # it is part of the hidden test, so its outputs are not digested
