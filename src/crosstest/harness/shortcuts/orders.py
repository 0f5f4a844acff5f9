"""What the judge sends to have many cells run in one process. Both sides import this module."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from ..python.orders import CallsCase, SourceCase, TaskSource


class SharedCase(NamedTuple):
    kind: Literal["source", "calls"]
    case: SourceCase | CallsCase
    random: bool  # it may draw random numbers
    closed: bool  # it hands the program only data, with no chance or clock in it


class SharedCases(NamedTuple):
    """The cases that a task's programs meet. They are sent once, as a request's context."""

    task: TaskSource
    cases: Sequence[SharedCase | None]


class SharedOrder(NamedTuple):
    """One pure program, and which of the cases it is to meet."""

    program: str
    details: bool
    inert: bool  # it has no means to rig a test, or to change anything that the next program meets
    random: bool  # it may draw random numbers
    repeatable: bool  # it has no chance or clock in it
    positions: Sequence[int]
    seconds: float  # begin no cell after so long, so that what is done gets stored
    until_failure: bool  # begin no cell after one that did not end normally
