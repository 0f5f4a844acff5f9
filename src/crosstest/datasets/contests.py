"""The two kinds of contest task: a script with inputs and outputs, and a function with arguments and results."""

import json
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any

from crosstest.datasets.statements import is_interactive, leeway_in, on_several_answers
from crosstest.errors import InputError
from crosstest.records.case_text import RUN, assertion_text, call_text, expected_text
from crosstest.records.cases import (
    Acceptance,
    Call,
    CallTest,
    Comparison,
    InputOutput,
    Leeway,
    ScriptTest,
    SuiteCase,
    encoded,
)
from crosstest.records.tasks import Task
from crosstest.store.cases import with_cases_apart

NO_TEST = "It has no test."
INTERACTIVE = "It is interactive, and its tests hold no judge for a program to talk to."
_NOT_THE_FORMAT = (ValueError, KeyError, TypeError, IndexError, AttributeError, RecursionError)


def script_task(
    tests: Iterable[InputOutput],
    public: Sequence[InputOutput] = (),
    *,
    apart: bool = True,
    comparison: Comparison = "lines",
    tolerance: float | None = None,
    checker: str = "",
    leeway: Leeway | None = None,
    **fields: Any,
) -> Task:
    """The hidden test has the public examples too, first. With `apart`, its cases are kept in the cache."""
    cases = [case.in_utf8() for case in dict.fromkeys([*public, *tests])]
    test = ScriptTest(
        cases=cases, count=len(cases), comparison=comparison, tolerance=tolerance, checker=checker, leeway=leeway
    )
    task = Task(entry_point=RUN, test=test, public=[case.in_utf8() for case in public], **fields)
    return with_cases_apart(task) if apart and cases else task


def call_task(
    tests: Sequence[tuple[list[Any], Any]],
    accept: Acceptance,
    leeway: Leeway,
    public: int = 0,
    wrapped: bool = False,
    **fields: Any,
) -> Task:
    """`tests` are arguments and results. The first `public` of them are the statement's examples."""
    cases = [Call(encoded(arguments), encoded(result), accept) for arguments, result in tests]
    examples: list[SuiteCase] = [
        _example(fields["entry_point"], case, result, leeway)
        for case, (_, result) in zip(cases[:public], tests, strict=False)
    ]
    test = CallTest(cases=cases, count=len(cases), leeway=leeway, wrapped=wrapped)
    return with_cases_apart(Task(test=test, public=examples, **fields))


def _example(entry_point: str, case: Call, result: object, leeway: Leeway) -> str:
    call, expected = call_text(entry_point, case), expected_text(case)

    def close(value: str, right: str | None) -> str:
        return f"abs({value} - {right}) <= max({leeway.absolute_error}, {leeway.relative_error} * abs({right}))"

    if leeway.allows_error and isinstance(result, float):
        return f"assert {close(call, expected)}"
    if leeway.any_order and isinstance(result, list):
        return f"assert sorted({call}) == sorted({expected})"
    if leeway.allows_error and isinstance(result, list) and result and all(type(item) is float for item in result):
        return f"assert all({close('a', 'b')} for a, b in zip({call}, {expected}, strict=True))"
    return assertion_text(entry_point, case)


def from_statement(statement: str, most_digits: int = 0) -> dict[str, Any]:
    """The fields that every contest task has. Python's limit on an integer's digits is the grader's, and 0 is none."""
    several = on_several_answers(statement)
    return {
        "leeway": leeway_in(statement),
        "several_answers": several and f"Its statement says: {several}",
        "left_out": INTERACTIVE if is_interactive(statement) else None,
        "after_preamble": f"__import__('sys').set_int_max_str_digits({most_digits})\n",
    }


def function_fields(name: str, starter_code: str) -> dict[str, Any]:
    """The graders look for `class Solution` in the program, whatever the starter code has."""
    if "class Solution" in starter_code:
        return {"entry_point": f"Solution().{name}"}
    return {"entry_point": name, "may_be_method": True}


def or_left_out(task_id: str, statement: str, read: Callable[[], Task]) -> Task:
    """One row whose tests cannot be read costs its own task, and not the benchmark."""
    try:
        task = read()
    except InputError:
        raise
    except _NOT_THE_FORMAT as error:
        reason = f"Its tests cannot be read ({type(error).__name__}: {str(error)[:80]})."
        return script_task([], task_id=task_id, prompt=statement, left_out=reason)
    return task if task.has_test else task.model_copy(update={"left_out": NO_TEST})


def with_starter_code(question: str, starter_code: str) -> str:
    return f"{question.strip()}\n\nStart from this code:\n```python\n{starter_code.strip()}\n```\n"


def decoded(value: Any) -> Any:
    """A field that holds JSON text, unless a copy of the file has decoded it already."""
    return from_json(value) if isinstance(value, str) and value.strip() else value or None


def from_json(text: str) -> Any:
    """With integers of any length. `int` refuses over 4,300 digits as text, but takes them from a Decimal."""
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        raise
    except ValueError:
        return json.loads(text, parse_int=lambda digits: int(Decimal(digits)))
