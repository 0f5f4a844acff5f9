"""The path that defines a verdict: a new process for one cell."""

from crosstest.judge import calls, scripts, sources
from crosstest.judge.attempts import Attempt, Send, TimedCase
from crosstest.records.cases import InputOutput, Source
from crosstest.records.cells import Cell, Verdict


def run_cell(send: Send, attempt: Attempt, timed: TimedCase) -> Cell:
    if not attempt.program.strip():
        return Cell(Verdict.NO_CODE)
    if isinstance(timed.case, Source):
        return sources.run(send, attempt, timed)
    if isinstance(timed.case, InputOutput):
        return scripts.run(send, attempt, timed)
    return calls.run(send, attempt, timed)
