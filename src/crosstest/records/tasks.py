"""Tasks: what a model is asked, and how its answer is judged."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

import orjson
from pydantic import model_validator

from crosstest.records.cases import Call, CallTest, InputOutput, ScriptTest, SuiteCase
from crosstest.records.earlier_tasks import upgraded
from crosstest.records.views import Record

# A function is called by its tests. A script reads standard input, and is judged by what it prints.
Kind = Literal["function", "script"]
Pair = tuple[str, str]  # a dataset and a model
CounterfeitRule = Literal["extra_inputs", "short", "wrong_answer"]

# The reason of a task that is left out by its id, and never run.
NEEDS_NETWORK = "It needs a network."


class Example(Record):
    """A call and its result, from running the reference."""

    call: str
    result: str
    overlaps_hidden_test: bool


class Task(Record):
    task_id: str
    prompt: str  # as the model sees it, examples included
    entry_point: str  # an expression in the program's namespace: `add`, `Solution().twoSum`
    preamble: str = ""  # imports and helpers: they run before the program, in the same module
    after_preamble: str = ""  # code that runs next, and that no prompt shows
    head: str = ""  # the code that a bare body or a base model continues, up to the end of the docstring
    tail: str = ""  # the code that follows a completion of `head`
    reference: str | None = None  # a whole program
    test: str | CallTest | ScriptTest  # the hidden test. Source is one case, which calls its own `check`.
    public: list[SuiteCase] = []  # the statement's own examples, as cases
    guarded: bool = True  # false if the reference passes only with no check for cheating, and no name kept apart
    columns: dict[str, str | int | float | bool] = {}  # such as difficulty, to score by
    language: str = "python"  # of its programs and its reference: a key of languages.LANGUAGES
    image: str = "base"  # for all that is Python. Another language has an image of its own.
    packages: list[str] = []  # PyPI requirements on top of the image
    counterfeit_rule: CounterfeitRule = "wrong_answer"
    examples: list[Example] = []
    time_limit: float | None = None  # CPU seconds a cell, set by the reference check
    left_out: str | None = None  # the reason
    constant: str | None = None  # the source of a constant answer that passes the hidden test
    several_answers: str | None = None  # what shows that a right answer may differ from the one that the test expects
    may_be_method: bool = False  # a program may define the entry point as a method of `class Solution`

    @model_validator(mode="before")
    @classmethod
    def _of_any_release(cls, fields: Any) -> Any:
        return upgraded(fields) if isinstance(fields, dict) and "inputs" in fields else fields

    @property
    def kind(self) -> Kind:
        return "script" if isinstance(self.test, ScriptTest) else "function"

    @property
    def has_test(self) -> bool:
        return bool(self.test if isinstance(self.test, str) else self.test.count)

    def with_test(self, **changes: object) -> "Task":
        """With some fields of a test that lists its cases changed."""
        assert not isinstance(self.test, str)
        return self.model_copy(update={"test": self.test.model_copy(update=changes)})

    def with_case_alone(self, case: Call | InputOutput, position: int) -> "Task":
        """With a hidden test of just one of the cases that it lists."""
        assert not isinstance(self.test, str)
        return self.with_test(
            cases=[case], count=1, file=None, extra=0, limits=self.test.limits[position : position + 1]
        )

    def in_python(self) -> "Task":
        """For running Python against its test, as a checker or a trial does, whatever the task's language is."""
        return self if self.language == "python" else self.model_copy(update={"language": "python", "reference": None})

    def without_test(self) -> "Task":
        if isinstance(self.test, str):
            return self.model_copy(update={"test": ""})
        return self.with_test(cases=[], count=0, file=None, extra=0, limits=[])


def read_outlines(path: Path, cases: int = 0) -> Iterator[Task]:
    """A view's tasks with only the first `cases` that their hidden tests list, since all take long to read."""
    with path.open("rb") as file:
        for fields in map(orjson.loads, file):
            if "inputs" in fields:
                fields = upgraded(fields, cases)
            elif isinstance(fields["test"], dict):
                del fields["test"]["cases"][cases:]
            yield Task.model_validate(fields)
