"""How a cell's process ended, as a verdict. `passed` here means only that its code ran to the end."""

import signal
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from crosstest.harness.process.confine import PROCESSES
from crosstest.harness.protocol import Ending
from crosstest.harness.python.reports import SUMMARY, VALUE, Ended, Report
from crosstest.records.cells import Cell, Verdict
from crosstest.sandbox.container import Answer

_SHORT = 400  # characters
_VERDICTS: dict[Ended, Verdict] = {
    "normally": Verdict.PASSED,
    "assertion": Verdict.FAILED,
    "exception": Verdict.ERROR,
    "memory": Verdict.MEMORY,
    "cheating": Verdict.RIGGED,
    "never": Verdict.TIMEOUT,
}


class Ran(NamedTuple):
    cell: Cell
    results: list[str]  # the lines with what its calls returned
    reported: bool = True  # false if the process ended first


def ran(answer: Answer, limits: Sequence[float]) -> list[Ran]:
    """One for each cell that the process began, and at least one. Nothing that it wrote is taken on trust."""
    found: list[Ran] = []
    results: list[str] = []
    for line in answer.reports.decode(errors="replace").split("\n")[:-1]:
        if line.startswith((VALUE, SUMMARY)):
            results.append(line)
        elif len(found) < len(limits):
            read = _short_reported if len(line) < _SHORT else _reported
            found.append(Ran(read(line, answer.ending.least_limit, limits[len(found)]), results))
            results = []
    if len(found) < max(answer.ending.started, 1):
        found.append(Ran(_unreported(answer.ending, limits[len(found)]), results, reported=False))
    return found


def _reported(line: str, least_limit: float, limit: float) -> Cell:
    try:
        report = _reports().validate_json(line)
    except ValidationError:
        return Cell(Verdict.CRASHED, reason="The program wrote over its own report")
    seconds = max(report.seconds, least_limit)
    if report.ended == "never" or not seconds <= limit:
        return Cell(Verdict.TIMEOUT, limit, inferred="endless loop" if report.ended == "never" else "")
    return Cell(
        _VERDICTS[report.ended],
        seconds,
        report.reason,
        report.output,
        report.returned,
        report.note,
        tuple(report.arcs),
        tuple(report.frames),
    )


_short_reported = lru_cache(maxsize=4096)(_reported)  # most cells end as many others do


def _unreported(ending: Ending, limit: float) -> Cell:
    seconds = max(min(ending.seconds, limit), ending.least_limit)
    if ending.how == "time" or seconds > limit:
        return Cell(Verdict.TIMEOUT, limit)
    if ending.how == "memory":
        return Cell(Verdict.MEMORY, seconds, "Its processes together passed the memory limit")
    if ending.how == "processes":
        return Cell(Verdict.CRASHED, seconds, f"More than {PROCESSES} processes and threads")
    if ending.how == "signal":
        names = {number.value: number.name for number in signal.Signals}
        return Cell(Verdict.CRASHED, seconds, f"Killed by {names.get(ending.status, 'a signal')}")
    return Cell(Verdict.CRASHED, seconds, f"The process exited with status {ending.status}")


@cache
def _reports() -> TypeAdapter[Report]:
    return TypeAdapter(Report)
