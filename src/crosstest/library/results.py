"""What the judge says of one reply."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class JudgeResult:
    """If the task cannot be judged, `passed` and `verdict` are None, as in a study's samples. `message` says why."""

    passed: bool | None
    verdict: str | None  # one of those in docs/sandbox.md
    message: str  # one line on why it did not pass
    program: str = ""  # as it was found in the reply
    protected: bool = False  # the expected values never entered the program's process
    readable: bool = True  # false if a study would refuse the row, and not just leave its task out
