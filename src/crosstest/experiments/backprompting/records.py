"""Backprompting, round by round."""

from crosstest.experiments.backprompting.settings import Arm
from crosstest.pipeline.experiment import Rounds
from crosstest.records.views import Record


class Round(Record):
    program_reply: str
    suite_reply: str  # empty in an oracle arm
    feedback: str
    memory: str  # what the next round is told; empty after the last round
    unreadable: bool = False  # the memory reply could not be read, so the memory is the old one
    tokens: int  # prompts and replies of this round, and of the memory call that led up to it


class Trajectory(Rounds):
    """Program and suite r of its matrix are round r + 1's. An oracle arm has no suites."""

    arm: Arm
    rounds: list[Round]
