"""Why one task scored as it did: what `crosstest show` prints."""

from typing import Any, NamedTuple

from crosstest.records.cells import Matrix, Verdict
from crosstest.records.replies import Reply
from crosstest.records.tasks import Task


class Failure(NamedTuple):
    """A cell that did not pass."""

    place: str  # "the hidden test", "case 3"
    source: str
    verdict: Verdict
    traceback: str
    returned: str = ""  # in full, for a cell that was asked for by its number


class Closeup(NamedTuple):
    """One program in full."""

    row: int  # in its matrix
    reply: Reply
    failures: list[Failure]


class Run(NamedTuple):
    """A task's samples for one seed, or the programs of one of an experiment's runs."""

    number: int  # of its first program, within the task
    matrix: Matrix
    choices: dict[str, list[int]]  # each selector's top scorers
    closeups: list[Closeup]
    noun: str = "sample"  # what a row of the matrix is called


class ModelAudit(NamedTuple):
    dataset: str
    model: str
    task: Task
    runs: list[Run]
    parts: list[Any]  # what experiments add, ready for Rich to print


class Audit(NamedTuple):
    models: list[ModelAudit]
    overview: bool  # no sample and no part of an experiment was named
    notices: list[str]
