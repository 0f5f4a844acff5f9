"""A dataset's `columns`: another data set's row, under crosstest's names."""

import ast
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from crosstest.datasets.contests import decoded
from crosstest.datasets.settings import TASK_FIELDS
from crosstest.errors import InputError, suggest
from crosstest.system.rows import Row
from crosstest.system.sheets import column_name

_IDS = ("task_id", "id", "problem_id", "question_id")
_CONTEST_TESTS = "input_output"  # as APPS and TACO call them


def mapped(row: Row, columns: dict[str, str], position: int) -> Row:
    """A row with no id gets its position."""
    ours = {name: _value(row, column) for name, column in columns.items()}
    taken = {column_name(column) if row.tabular else column for column in columns.values()}
    fields = {name: value for name, value in row.fields.items() if name not in taken and not _is_near_miss(name)} | ours
    fields["task_id"] = next((fields[name] for name in _IDS if name in fields), position)
    tests = ours.get("tests", ours.get("test", fields.get("test", fields.get(_CONTEST_TESTS))))
    if (_CONTEST_TESTS in row.fields and tests is row.fields[_CONTEST_TESTS]) or _has_keys(tests, "inputs", "outputs"):
        question = fields.pop("prompt", fields.get("question"))
        fields |= {"problem_id": fields["task_id"], "question": question, _CONTEST_TESTS: tests}
    elif pairs := _streams(tests):
        fields = {name: value for name, value in fields.items() if name != "test"} | {"tests": pairs}
    return row._replace(fields=fields)


def _value(row: Row, column: str) -> Any:
    """A dot leads into an object or a list, as in `test_info.0.function_name`."""
    name = column_name(column) if row.tabular else column
    first, *steps = [name] if name in row.fields else name.split(".")
    if first not in row.fields:
        raise InputError(f"{row.place}: `columns` names {column!r}, which this row lacks. {suggest(first, row.fields)}")
    value = row.fields[first]
    try:
        for step in steps:
            value = decoded(value)
            value = value[int(step) if isinstance(value, list) else step]
    except (LookupError, TypeError, ValueError):
        return None
    return value


def _is_near_miss(name: str) -> bool:
    """Such a column would be refused as a misspelling, and its name is not the user's choice."""
    known = (*TASK_FIELDS, "solution")
    return name not in known and bool(get_close_matches(name.lower(), known, 1, 0.85))


def _has_keys(tests: object, *keys: str) -> bool:
    with suppress(ValueError):
        return isinstance(found := decoded(tests), dict) and found.keys() >= set(keys)
    return False


def _streams(tests: object) -> list[dict[str, str]]:
    """KodCode writes a script's tests as Python's text of a dictionary."""
    if isinstance(tests, str) and tests.lstrip().startswith("{"):
        with suppress(ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
            found = ast.literal_eval(tests.strip())
            return [{"input": i, "output": o} for i, o in zip(found["stdin"], found["stdout"], strict=True)]
    return []
