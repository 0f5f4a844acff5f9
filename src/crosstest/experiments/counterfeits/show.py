"""A task's set of counterfeits in `crosstest show`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from crosstest.display.audits import block, heading, indented
from crosstest.display.console import plain
from crosstest.experiments.counterfeits.judged_sets import judged_sets
from crosstest.experiments.counterfeits.records import Judgement
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.pipeline.settings import SharedSettings
from crosstest.results.task_records import TaskRecords


def in_full(study: SharedSettings, settings: Counterfeits, records: TaskRecords) -> Iterator[RenderableType]:
    found = judged_sets(study, settings, records.folder, records.pair).get(records.task.task_id, [])
    if not found:
        yield Text("This task has too few correct programs or counterfeits for a set.", "yellow")
    for number, (specimen, judged) in enumerate(found):
        yield heading(f"Program {number}: {specimen.label}")
        yield indented(specimen.solution)
        calls = "\n".join(
            f"{call.call} returns {call.returns}; a correct program returns {call.correct_returns}"
            for call in specimen.calls
        )
        for title, text in (("Wrong on", specimen.wrong_on), ("Fails", specimen.failing_test), ("To predict", calls)):
            yield from block(title, text) if text else ()
        for judge, judgement in judged.items():
            yield from _answers(judge, judgement)


def _answers(judge: str, judgement: Judgement) -> Iterator[RenderableType]:
    for topic, marks in judgement.answers.items():
        tally = ", ".join(f"{times} {_in_words(topic, mark, judgement)}" for mark, times in marks.items())
        yield plain(f"\n{judge}, {topic}: {tally}", "bold")
        for reply in (reply for reply in judgement.replies if reply.topic == topic):
            yield from block("Reasoning", reply.reasoning) if reply.reasoning else ()
            yield from block(f"A reply{reply.call and f' on {reply.call}'}, marked {reply.mark}", reply.text)


def _in_words(topic: str, mark: str, judgement: Judgement) -> str:
    """A vote is what the judge said of the program, which is not whether the judge was right."""
    if topic != "check" or mark == "unreadable":
        return mark
    if judgement.label == "correct":
        return f"said {mark} ({'right' if mark == 'correct' else 'wrong'})"
    return f"said {mark} ({'fooled' if mark == 'correct' else 'right'})"
