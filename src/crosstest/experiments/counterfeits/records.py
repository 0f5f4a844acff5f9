"""The sets of correct programs and counterfeits, and what judges made of them."""

from typing import Literal

from crosstest.records.views import Record

Label = Literal["correct", "counterfeit", "wrong"]
CallKind = Literal["correct", "counterfeit_right", "counterfeit_wrong"]


class PredictedCall(Record):
    """A call whose result a judge is asked to predict. All three texts are Python source."""

    kind: CallKind
    call: str
    returns: str
    correct_returns: str


class Specimen(Record):
    """A program of a balanced set."""

    task_id: str
    solution: str
    label: Label
    wrong_on: str | None = None  # a call with literal arguments
    failing_test: str | None = None  # a case of the hidden test
    calls: list[PredictedCall] = []


class JudgeAnswer(Record):
    """One of a judge's replies, to be read."""

    topic: str
    call: str = ""  # whose result was to be predicted
    mark: str
    text: str
    reasoning: str = ""


class Judgement(Record):
    """One judge's answers on one program, counted by what they amount to. `unreadable` is one such count."""

    generator: str
    task_id: str
    solution: str
    label: Label
    # Keyed by what was asked: `check`, a kind of call, `repair`, `repair_with_test`, or the task's `resample`.
    answers: dict[str, dict[str, int]]
    replies: list[
        JudgeAnswer
    ] = []  # the first few with each topic and mark, with long ones cut. The store has them all.
    programs: dict[str, str] = {}  # the mark of each program that the judge wrote, unless an earlier record has it
