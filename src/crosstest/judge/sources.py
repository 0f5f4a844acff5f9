"""A source case runs in the program's own module, so how its code ended is the verdict."""

from crosstest.harness.protocol import Work
from crosstest.harness.python.orders import FunctionOrder, SourceCase
from crosstest.judge.attempts import Attempt, Send, TimedCase
from crosstest.judge.endings import ran
from crosstest.judge.presets import preset_for
from crosstest.judge.trees import text_key, tree_key
from crosstest.records.cases import Source
from crosstest.records.cells import Cell


def run(send: Send, attempt: Attempt, timed: TimedCase) -> Cell:
    case = as_sent(attempt, timed)
    order = FunctionOrder(attempt.task_source, attempt.program, attempt.details, case)
    answer = send(preset_for(attempt, case.source), Work("source", order, [timed.limit]), b"")
    return ran(answer, [timed.limit])[0].cell


def as_sent(attempt: Attempt, timed: TimedCase) -> SourceCase:
    """The seed comes from the case, so that all programs meet the same random inputs."""
    assert isinstance(timed.case, Source)
    text = timed.case.text
    seed = int(text_key(f"{attempt.seed} {tree_key(text)}")[:8], 16)
    return SourceCase(
        text, generated=not timed.hidden and text != attempt.task.test, outputs=not timed.hidden, seed=seed
    )
