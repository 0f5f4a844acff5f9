"""What the judge sends into the container for each kind of cell. Both sides import this module."""

from collections.abc import Sequence
from typing import NamedTuple

# How far a cell has got.
LATER = 0
IN_FIRST_CALL = 1  # the case has begun, and no call of the entry point has returned
LOADING = 2  # the preamble or the program is running its top level
COMPILING = 3  # the program does not compile
FAULTY = 4  # the harness itself raised an error


class TaskSource(NamedTuple):
    """What a task adds to a program's module."""

    preamble: str
    entry_point: str
    setup: str = ""  # runs before a source case, uncharged
    guarded: bool = True  # look for cheating, and keep the test's helpers from being replaced


class SourceCase(NamedTuple):
    source: str
    generated: bool  # a model wrote it, so its own copy of the entry point gives way to the program's
    outputs: bool  # digest what the entry point returns
    seed: int | None  # None leaves the generators of random numbers alone


class Arguments(NamedTuple):
    """One call of the entry point. Each value is as `values.encode` writes it."""

    positional: str
    keywords: str
    through: str  # a key of `values.THROUGH`, which the result is passed to


class CallsCase(NamedTuple):
    """Calls that are made in turn, in one module. It holds nothing of what they should return."""

    calls: Sequence[Arguments]
    seed: int | None
    in_function: bool = True  # the calls are made from a function, which is one level of recursion
    one_target: bool = True  # the entry point is evaluated once, so `Solution().f` keeps its object
    literals: bool = False  # the arguments were literals in one file, where equal constants are one object
    longest: int | None = None  # a result with a longer encoding is summarised
    imports: Sequence[str] = ()  # modules that the test imports, and that the program can therefore use


class FunctionOrder(NamedTuple):
    task: TaskSource
    program: str
    details: bool  # report a traceback, and the lines that ran
    case: SourceCase | CallsCase


class ScriptOrder(NamedTuple):
    preamble: str
    program: str
    details: bool
    seed: int
    most_output: int  # bytes
    any_exit: bool  # `sys.exit` is a normal end, whatever the status
