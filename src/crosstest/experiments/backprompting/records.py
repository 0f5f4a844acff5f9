"""Backprompting, round by round."""

from crosstest.experiments.backprompting.settings import Arm
from crosstest.pipeline.experiment import Rounds
from crosstest.records.views import Record


class Step(Record):
    """A strategy's prompt, a reply to it, or its run of a program, for people to read."""

    title: str
    text: str


class Round(Record):
    program_reply: str
    suite_reply: str  # empty in an oracle arm
    feedback: str
    memory: str  # what the next round is told; empty after the last round
    unreadable: bool = False  # the memory reply could not be read, so the memory is the old one
    tokens: int  # prompts and replies of this round, and of the memory call that led up to it
    steps: list[Step] = []  # a strategy has these in place of a suite reply, feedback and memory


class Trajectory(Rounds):
    """Program and suite r of its matrix are round r + 1's. An oracle arm has no suites.

    A strategy's suite r holds all the cases that the model wrote in that round, and so is often empty.
    """

    arm: Arm
    rounds: list[Round]
