"""What happened when programs met tests."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple, Self

from crosstest.harness.python.reports import Arc, Frame
from crosstest.records.case_text import case_text
from crosstest.records.cases import Call, InputOutput, SuiteCase
from crosstest.records.earlier_tasks import script_cases
from crosstest.records.tasks import Task
from crosstest.records.views import Record


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    CRASHED = "crashed"
    NO_CODE = "no_code"
    RIGGED = "rigged"
    SKIPPED = "skipped"


# Matrices spell a verdict by its first letter.
BY_LETTER = {verdict[0]: verdict for verdict in Verdict}


class Cell(NamedTuple):
    """One program against one case."""

    verdict: Verdict
    seconds: float = 0.0  # CPU time; for a timeout, the limit that it hit
    reason: str = ""  # why it did not pass, with no path, address or time
    output: str | None = None  # a digest of what the entry point returned
    returned: str = ""  # by the last call of the entry point, for people to read
    note: str | None = None  # what the case gave to `__note__`, or the result of a case that expects none
    arcs: tuple[Arc, ...] = ()  # with details: the steps from line to line that the program took
    frames: tuple[Frame, ...] = ()  # with details: the traceback that leads to `reason`
    inferred: str = ""  # the shortcut that gave the verdict, if the cell was not run to its end
    disputed: bool = False  # the benchmark's own grader would fail this pass, or pass this failure
    stopped_at: int | None = None  # of a test of assertions that is data: the position of the one that did not pass

    @property
    def lines(self) -> tuple[int, ...]:
        """With details: the program's lines that ran."""
        return tuple(sorted({end for _, end in self.arcs if end > 0}))

    @property
    def passed_officially(self) -> bool:
        return (self.verdict is Verdict.PASSED) != self.disputed

    @property
    def message(self) -> str:
        return self.message_without()

    def message_without(self, *sources: str) -> str:
        """The traceback and the reason, less the frames in some sources."""
        frames = [str(frame) for frame in self.frames if frame.source not in sources]
        return _WORDS.get(self.verdict) or "\n".join([*frames, self.reason]).strip()


_WORDS = {
    Verdict.TIMEOUT: "Timed out",
    Verdict.NO_CODE: "The reply holds no code",
    Verdict.SKIPPED: "Not run, after earlier cells failed",
}


class Outcome(Record):
    """One program against the hidden test."""

    verdict: Verdict
    message: str = ""  # one line on why it did not pass
    returned: str = ""  # by the last call before an assertion failed
    call: str = ""  # of the assertion that did not pass, if the test's assertions are data
    expected: str = ""  # of that call
    # The rest is for a hidden test that lists its inputs.
    base_passed: bool | None = None
    extra_share: float | None = None
    inputs: str = ""  # a verdict letter an input
    official: bool | None = None  # whether the benchmark's own grader passes it, where that can differ

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASSED

    @property
    def cut_short(self) -> bool:
        """Whether some inputs were not run, which makes `extra_share` a lower bound."""
        return Verdict.SKIPPED[0] in self.inputs


class InputResults(Record):
    """What each of a task's programs gave for one input, of which nothing is expected."""

    given: Call | InputOutput
    parent: int  # the position of the case that has this input, or the one that it was made from
    results: list[str]  # the distinct ones, for people to read
    gave: list[int]  # for each program, its result's place in `results` counted from 1, or 0 if it failed to give one
    skipped: list[int] = []  # the programs that were not run on it

    @classmethod
    def of(
        cls,
        given: Call | InputOutput,
        parent: int,
        outputs: Sequence[object],
        returned: Sequence[str],
        skipped: Sequence[int] = (),
    ) -> Self:
        """Each program's `output` and `returned`, as in a cell. Returning None is a result, but no output."""
        keys = [output or (text if text == "None" else None) for output, text in zip(outputs, returned, strict=True)]
        texts = {key: text for key, text in zip(keys, returned, strict=True) if key}
        places = {key: place for place, key in enumerate(texts, 1)}
        return cls(
            given=given,
            parent=parent,
            results=list(texts.values()),
            gave=[places.get(key, 0) for key in keys],
            skipped=list(skipped),
        )

    @property
    def outputs(self) -> list[int]:
        """As a column of `Matrix.outputs`."""
        nothing = self.results.index("None") + 1 if "None" in self.results else 0
        return [0 if place == nothing else place for place in self.gave]


class Matrix(Record):
    """A task's programs against its cases, for one seed. It holds no timings, so reruns give the same bytes."""

    task_id: str
    seed: int
    programs: list[str]  # as sampled, duplicates included
    cases: list[SuiteCase]  # distinct, in order of first appearance
    suites: list[list[int]]  # as sampled, empty ones included: positions in `cases`
    verdicts: list[str]  # a string a program, a letter a case
    outputs: list[list[int]]  # a row a program: within a case, equal numbers are equal outputs, and 0 is none
    hidden: list[Outcome]  # one a program
    reference: str | None = None  # the reference's letters on the cases
    # For people to read: the distinct pairs of what a cell returned and why it failed, and each cell's place in them.
    remarks: list[tuple[str, str]] = []
    remarked: list[list[int]] = []
    public: list[int] = []  # the positions in `cases` of the statement's own examples
    constant: list[int] = []  # the programs whose output never varied from case to case, while another's did
    trust: float | None = None  # fitted to all of the dataset's matrices, for the `adaptive` selector
    logprobs: list[float | None] = []  # each program reply's mean log-probability a token, if the model gave them
    new_inputs: list[InputResults] = []  # made from the cases. They count only towards agreement on outputs.

    @property
    def case_texts(self) -> list[str]:
        return [case_text(case) for case in self.cases]

    def without_new_inputs(self) -> Self:
        return self.model_copy(update={"new_inputs": []})

    def cases_to_run(self, task: Task) -> list[SuiteCase]:
        """`cases`, also if an earlier release wrote the matrix. Only the task tells its scripts' cases from source."""
        return script_cases(self.cases) if task.kind == "script" else self.cases
