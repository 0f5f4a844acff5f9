"""What an arm is called in tables, figures, the explorer and the terminal."""

from typing import NamedTuple

from crosstest.experiments.backprompting.settings import Arm

SAMPLING = "independent sampling"


class ArmName(NamedTuple):
    """An arm's columns in the tables."""

    feedback: str
    order: str
    memory: str
    strategy: str = ""

    @classmethod
    def of(cls, arm: Arm) -> "ArmName":
        return cls("self", "", "", arm.strategy_name) if arm.strategy else cls(arm.feedback, arm.order, arm.memory)

    @property
    def label(self) -> str:
        if self.strategy:
            return f"strategy {self.strategy}"
        if self.feedback == "none":
            return SAMPLING
        return f"{self.feedback}, {self.order}, {self.memory}{' (saw hidden test)' * (self.feedback == 'oracle')}"
