"""The three kinds of case, and the hidden tests that list them. A case is data until a prompt or a page shows it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any, Literal

import orjson
from pydantic import field_serializer

from crosstest.harness.python import values
from crosstest.harness.python.values import Summary
from crosstest.records.views import Record

Encoded = str  # plain data as JSON, written by `encoded` and read by `values.decode`
Comparison = Literal["lines", "tokens", "livecodebench", "apps", "codecontests"]  # see judge/comparisons.py
Acceptance = Literal[  # see judge/acceptance.py
    "equal",
    "unequal",
    "identical",
    "less_apart",
    "at_most_apart",
    "isclose",
    "as_json",
    "livecodebench",
    "apps",
    "evalplus",
    "same_members",
    "same_match",
    "any_root",
    "either_digit_distance",
    "either_pyramid_area",
]


def encoded(value: object) -> Encoded:
    return str(values.encode(value))


def encoded_json(value: object) -> Encoded:
    """The same for a value that was read from JSON, and many times as fast for lists of ordinary numbers and text."""
    with suppress(orjson.JSONEncodeError):
        text = orjson.dumps(value).decode()
        if "{" not in text and "null" not in text:  # which is also how an infinity is written
            return text
    return encoded(value)


@dataclass(frozen=True, slots=True)
class Source:
    """Python statements, which run in the program's own module."""

    text: str


@dataclass(frozen=True, slots=True)
class InputOutput:
    """The text that a script reads, and the text that it should print."""

    input: str
    output: str | None = None  # None accepts any

    def in_utf8(self) -> "InputOutput":
        """JSON and Python can spell half of a surrogate pair, which no script can read or print."""
        return InputOutput(_in_utf8(self.input), self.output and _in_utf8(self.output))


def _in_utf8(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()


@dataclass(frozen=True, slots=True)
class Call:
    """One call of the entry point. With no `expected` and no `large`, it accepts any result."""

    arguments: Encoded  # a list
    expected: Encoded | None = None
    accept: Acceptance = "equal"
    tolerance: float = 0.0
    large: Summary | None = None  # stands in for an expected result that is too long to keep
    keywords: Encoded = ""  # a dict
    through: str = ""  # what the result is passed to before it is compared: a key of `values.THROUGH`
    relative_tolerance: float = 0.0

    @property
    def expects_nothing(self) -> bool:
        return self.expected is None and self.large is None


Case = Source | Call | InputOutput
SuiteCase = str | InputOutput  # a generated case or a public example: a function's is source, and a script's is data
_CALL_DEFAULTS = {field.name: field.default for field in fields(Call)}


class Leeway(Record):
    """How far a contest's statement lets an answer differ from the expected one. See judge/leeway.py."""

    absolute_error: float = 0.0
    relative_error: float = 0.0
    any_order: Literal["lines", "items"] | None = None  # items are lines, the words of a line, or a list's members
    any_case: bool = False
    trailing_zeros: bool = True  # 1.50 may stand for 1.5

    @property
    def allows_error(self) -> bool:
        return bool(self.absolute_error or self.relative_error)


class ListedTest(Record):
    """A hidden test whose cases are data. Each is a cell of its own."""

    cases: Sequence[Call | InputOutput]
    count: int
    file: str | None = None  # the file in the cache that holds the cases, if they are left out here
    limits: list[float] = []  # CPU seconds for each case, where they differ from the task's
    extra: int = 0  # how many of the last cases were added to the original benchmark's
    first_failure: bool = True  # no case is run after one that fails
    # With this, the statement decides the verdict, and the benchmark's own rule only the official one.
    leeway: Leeway | None = None


class CallTest(ListedTest):
    kind: Literal["calls"] = "calls"
    cases: list[Call]
    wrapped: bool = False  # each expected value is the one item of a list

    @field_serializer("cases")
    def _without_defaults(self, cases: list[Call]) -> list[dict[str, Any]]:
        return [
            {name: value for name, default in _CALL_DEFAULTS.items() if (value := getattr(call, name)) != default}
            for call in cases
        ]


class ScriptTest(ListedTest):
    kind: Literal["script"] = "script"
    cases: list[InputOutput]
    # These apply to generated cases too, but for the checker.
    comparison: Comparison = "lines"
    tolerance: float | None = None
    checker: str = ""  # source that defines check(input, output, expected)
