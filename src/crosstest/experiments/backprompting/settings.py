"""The `backprompting` section."""

from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from crosstest.analysis.settings import own_selector
from crosstest.errors import suggest
from crosstest.records.section import Count, Section

BUILT_IN = ("repair", "thompson")  # the functions of strategies.py


class Arm(Section):
    """One way to feed test results back to the model."""

    feedback: Literal["self", "oracle"] = "self"
    """Whose tests give the feedback: the model's own suite, or the hidden test."""
    order: Literal["independent", "test_first", "code_first"] = "independent"
    """Whether the program sees the round's suite, the suite sees the program, or neither. No effect with `oracle`."""
    memory: Literal["summary", "insights", "raw"] = "summary"
    """What is carried between rounds: appended digests, one rewritten list, or the feedback itself."""
    strategy: str | None = Field(None, examples=list(BUILT_IN))
    """A method in place of those three settings: `repair`, `thompson`, or your own as `FILE.py:FUNCTION`."""

    @property
    def file(self) -> str | None:
        """That of a user's own strategy."""
        return (self.strategy or "").rpartition(":")[0] or None

    @property
    def strategy_name(self) -> str:
        return (self.strategy or "").rpartition(":")[2]

    def with_file(self, file: str) -> Self:
        return self.model_copy(update={"strategy": f"{file}:{self.strategy_name}"})

    @field_validator("strategy")
    @classmethod
    def _known(cls, entry: str | None) -> str | None:
        if entry is not None and entry not in BUILT_IN and not own_selector(entry):
            raise ValueError(
                f"unknown value {entry!r}. {suggest(entry, BUILT_IN)} Your own is written FILE.py:FUNCTION."
            )
        return entry

    @model_validator(mode="after")
    def _stands_alone(self) -> Self:
        for key in ("feedback", "order", "memory"):
            if self.strategy and getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"`{key}` has no effect on a `strategy`, which decides that itself. Remove one.")
        return self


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
            if arm.strategy and arm.strategy_name in (other.strategy_name for other in arms[:position]):
                raise ValueError(f"two strategies are called {arm.strategy_name}. Remove or rename one.")
            if arm in arms[:position]:
                raise ValueError(f"the arm {arm.feedback}, {arm.order}, {arm.memory} is listed twice. Remove one.")
        return arms
