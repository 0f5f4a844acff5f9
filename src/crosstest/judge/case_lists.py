"""The cases that a task's programs meet, each with its key in the store."""

from collections.abc import Sequence
from hashlib import sha256

import orjson

from crosstest.judge.assertions import assertions_in
from crosstest.judge.attempts import Assertions, Attempt, TimedCase
from crosstest.judge.scripts import uses_checker
from crosstest.judge.trees import reads_source, text_key, tree_key
from crosstest.records.cases import Source
from crosstest.records.tasks import Task
from crosstest.store.cases import listed_cases

_RULES = {"comparison", "tolerance", "checker", "leeway", "wrapped"}


class CaseList:
    def __init__(self, task: Task, cases: Sequence[TimedCase], seed: int = 0, setup: str = "") -> None:
        self.task, self.cases, self.seed, self.setup = task, cases, seed, setup
        rules = None if isinstance(task.test, str) else task.test.model_dump(include=_RULES)
        self._context = f"{seed} {tree_key(setup)} {rules}"
        texts = [each.case.text for each in cases if isinstance(each.case, Source)]
        self.by_text = task.language != "python" or any(map(reads_source, (task.preamble, setup, *texts)))
        # A thousand inputs are stored by their position, under one digest of them all.
        if len(cases) > 1 and all(each.hidden for each in cases):
            self.scope = text_key(f"{self._context} {_digest([each.case for each in cases])} {task.reference}")
            self.keys = list(map(str, range(len(cases))))
        else:
            self.scope = "hidden" if any(each.hidden for each in cases) else ""
            self.keys = list(map(self._key, cases))

    @property
    def exact_keys(self) -> list[str]:
        """For cells with a traceback, which quotes the case as it is written."""
        return [text_key(f"{key} {timed.case}")[:16] for key, timed in zip(self.keys, self.cases, strict=True)]

    def attempt(self, program: str, *, details: bool = False) -> Attempt:
        return Attempt(self.task, program, self.seed, self.setup, details)

    def identity(self, program: str) -> str:
        """Programs with the same one get the same verdicts."""
        return text_key(f"text {program}") if self.by_text else tree_key(program)

    def _key(self, timed: TimedCase) -> str:
        case = timed.case
        if isinstance(case, Source):
            # A message quotes the failing line, so a case of several lines is known by its text.
            identity = f"{case.text == self.task.test} {case.text if chr(10) in case.text else tree_key(case.text)}"
        elif isinstance(case, Assertions):
            identity = f"calls {case.source.text}"
        else:
            identity = f"{case} {uses_checker(self.task, timed)} {getattr(case, 'large', None) and self.task.reference}"
        return text_key(f"{self._context} {timed.hidden} {identity}")[:16]


def _digest(cases: object) -> str:
    return sha256(orjson.dumps(cases, default=tuple)).hexdigest()


def hidden_cases(task: Task, limit: float) -> list[TimedCase]:
    """One for a test that is source, or one for each case that the test lists."""
    if isinstance(task.test, str):
        return [TimedCase(_as_data(task) or Source(task.test), limit, hidden=True)] if task.test else []
    cases = listed_cases(task)
    limits = task.test.limits or [limit] * len(cases)
    return [TimedCase(case, seconds, hidden=True) for case, seconds in zip(cases, limits, strict=True)]


def is_protected(task: Task) -> bool:
    """Whether the hidden test's expected values stay out of the program's process."""
    return not isinstance(task.test, str) or _as_data(task) is not None


def _as_data(task: Task) -> Assertions | None:
    """A task that is not `guarded` asks for something that only its own test can see."""
    assert isinstance(task.test, str)
    return assertions_in(task.test, task.entry_point, task.preamble) if task.guarded else None
