"""A user's test that lists the arguments of calls, and their results. See docs/tasks.md."""

from typing import Any

from crosstest.errors import InputError
from crosstest.records.case_text import assertion_text
from crosstest.records.cases import Call, CallTest, encoded
from crosstest.system.rows import Row
from crosstest.system.sheets import listed, scalar

_ARGUMENTS, _RESULT = ("arguments", "args", "input"), ("result", "expected", "output")


def listed_calls(row: Row) -> list[Any]:
    """The row's tests, if they are calls. A script's `input` is text, and a call's is a list."""
    tests = listed(row.fields.get("tests") or row.fields.get("test"))
    if isinstance(tests, list) and any(_arguments(test) is not None for test in tests):
        return tests
    return []


def call_fields(row: Row, entry_point: str) -> dict[str, Any]:
    """The task's `test` and `public`."""
    tolerance = scalar(row.fields.get("tolerance") or 0)
    if not isinstance(tolerance, int | float) or tolerance < 0:
        raise InputError(f"{row.place}: tolerance is {tolerance!r:.60}. Give a number such as 1e-6.")
    cases, public = [], []
    for number, test in enumerate(listed_calls(row)):
        arguments = _arguments(test)
        if arguments is None or not (results := [test[name] for name in _RESULT if name in test]):
            raise InputError(
                f'{row.place}: tests.{number} is {test!r:.60}. Write a call as {{"arguments": [1, 2], "result": 3}}.'
            )
        cases.append(Call(encoded(arguments), encoded(results[0]), "as_json", tolerance))
        public += [assertion_text(entry_point, cases[-1])] if test.get("public") is True else []
    return {"test": CallTest(cases=cases, count=len(cases)), "public": public}


def _arguments(test: object) -> list[Any] | None:
    given = [test.get(name) for name in _ARGUMENTS] if isinstance(test, dict) else []
    return next((each for each in given if isinstance(each, list)), None)
