"""The `backprompting` section."""

from typing import Literal

from pydantic import Field, field_validator

from crosstest.records.section import Count, Section


class Arm(Section):
    """One way to feed test results back to the model."""

    feedback: Literal["self", "oracle"] = "self"
    """Whose tests give the feedback: the model's own suite, or the hidden test."""
    order: Literal["independent", "test_first", "code_first"] = "independent"
    """Whether the program sees the round's suite, the suite sees the program, or neither. No effect with `oracle`."""
    memory: Literal["summary", "insights", "raw"] = "summary"
    """What is carried between rounds: appended digests, one rewritten list, or the feedback itself."""


class Backprompting(Section):
    """Rounds of sampling with feedback."""

    rounds: Count = 10
    """Rounds in each trajectory."""
    arms: list[Arm] = Field([Arm()], min_length=1)
    """The arms to compare."""
    feedback_chars: int = Field(6000, ge=500, strict=True)
    """The most characters in one round's feedback."""
    memory_chars: int = Field(24000, ge=500, strict=True)
    """The most characters carried between rounds. The oldest rounds are forgotten first."""

    @field_validator("arms")
    @classmethod
    def _differ(cls, arms: list[Arm]) -> list[Arm]:
        for position, arm in enumerate(arms):
            if arm in arms[:position]:
                raise ValueError(f"the arm {arm.feedback}, {arm.order}, {arm.memory} is listed twice. Remove one.")
        return arms
