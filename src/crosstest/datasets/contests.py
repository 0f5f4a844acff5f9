"""The two kinds of contest task: a script with inputs and outputs, and a function with arguments and results."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from crosstest.errors import InputError
from crosstest.records.case_text import RUN, assertion_text
from crosstest.records.cases import Acceptance, Call, CallTest, Comparison, InputOutput, ScriptTest, SuiteCase, encoded
from crosstest.records.tasks import Task
from crosstest.store.cases import with_cases_apart
from crosstest.system.rows import Row

NO_TEST = "It has no test."


def script_task(
    tests: Iterable[InputOutput],
    public: Sequence[InputOutput] = (),
    *,
    apart: bool = True,
    comparison: Comparison = "lines",
    tolerance: float | None = None,
    checker: str = "",
    **fields: Any,
) -> Task:
    """The hidden test has the public examples too, first. With `apart`, its cases are kept in the cache."""
    cases = [case.in_utf8() for case in dict.fromkeys([*public, *tests])]
    test = ScriptTest(cases=cases, count=len(cases), comparison=comparison, tolerance=tolerance, checker=checker)
    task = Task(entry_point=RUN, test=test, public=[case.in_utf8() for case in public], **fields)
    return with_cases_apart(task) if apart and cases else task


def call_task(tests: Sequence[tuple[list[Any], Any]], accept: Acceptance, public: int = 0, **fields: Any) -> Task:
    """`tests` are arguments and results. The first `public` of them are the statement's examples."""
    cases = [Call(encoded(arguments), encoded(result), accept) for arguments, result in tests]
    examples: list[SuiteCase] = [assertion_text(fields["entry_point"], case) for case in cases[:public]]
    return with_cases_apart(Task(test=CallTest(cases=cases, count=len(cases)), public=examples, **fields))


def with_starter_code(question: str, starter_code: str) -> str:
    return f"{question.strip()}\n\nStart from this code:\n```python\n{starter_code.strip()}\n```\n"


def decoded(value: Any) -> Any:
    """A field that holds JSON text, unless a copy of the file has decoded it already."""
    return json.loads(value) if isinstance(value, str) and value.strip() else value or None


@contextmanager
def tests_of(row: Row) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, IndexError, AttributeError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{row.place}: its tests are not in the benchmark's format ({type(error).__name__}: {str(error)[:200]}). "
            "Check that the file is whole and unchanged."
        ) from None
