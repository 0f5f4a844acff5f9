"""APPS. Most tasks are scripts. Its accepted solutions do not all pass, so none is taken for a reference."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from crosstest.datasets.contests import (
    call_task,
    decoded,
    from_statement,
    function_fields,
    or_left_out,
    script_task,
    with_starter_code,
)
from crosstest.datasets.fields import Fields, Text, columns_of, read_fields
from crosstest.datasets.origins import PublicFile, hub
from crosstest.records.cases import InputOutput
from crosstest.records.tasks import Task
from crosstest.system.rows import Row

FILES = {"apps-test.jsonl": PublicFile(hub("codeparrot/apps", "test.jsonl"), None)}
MARKS = ("question", "input_output")

SECONDS = 4.0
# The names that its grader gives every program.
_GIVEN = {
    "collections": "ChainMap, Counter, OrderedDict, defaultdict, deque",
    "functools": "lru_cache",
    "heapq": "*",
    "itertools": "accumulate, combinations, permutations, product",
    "math": "ceil, cos, exp, fabs, floor, gcd, log, log2, sin, sqrt, tan",
    "typing": "List, Tuple",
}
_PREAMBLE = "import collections, fractions, heapq, itertools, math, random, sys, time\nimport numpy as np\n" + "".join(
    f"from {module} import {names}\n" for module, names in _GIVEN.items()
)


class _AppsFields(Fields):
    question: Text
    input_output: Any = None
    starter_code: Text = ""


def read(rows: Iterable[Row]) -> Iterator[Task]:
    for row in rows:
        given = read_fields(row, _AppsFields, "problem_id" if "problem_id" in row.fields else "id")
        yield or_left_out(given.task_id, given.question, partial(_task, row, given))


def _task(row: Row, given: _AppsFields) -> Task:
    found = decoded(given.input_output) or {}
    tests = list(zip(found.get("inputs", ()), found.get("outputs", ()), strict=False))
    shared: dict[str, Any] = from_statement(given.question) | {
        "task_id": given.task_id,
        "preamble": _PREAMBLE,
        "time_limit": SECONDS,
        "columns": columns_of(row, ["difficulty"]),
    }
    if not (name := found.get("fn_name")):
        pairs = [InputOutput(_text(text), _text(printed)) for text, printed in tests]
        return script_task(pairs, prompt=given.question, comparison="apps", **shared)
    # Codewars' results are each wrapped in a list. LeetCode's are not, and its starter code has the class.
    in_lists = all(isinstance(result, list) and len(result) == 1 for _, result in tests)
    return call_task(
        [(_with_whole_keys(list(arguments)), _with_whole_keys(result)) for arguments, result in tests],
        "apps",
        wrapped=in_lists and "class Solution" not in given.starter_code,
        prompt=with_starter_code(given.question, given.starter_code or f"def {name}(...):"),
        head=given.starter_code.strip() and given.starter_code.strip() + "\n",
        **function_fields(name, given.starter_code),
        **shared,
    )


def _text(lines: Any) -> str:
    parts = lines if isinstance(lines, list) else [lines]
    return "\n".join(str(Decimal(part) if type(part) is int else part) for part in parts)  # of any length


def _with_whole_keys(value: Any) -> Any:
    """JSON has turned whole numbers into text wherever they were a dictionary's keys."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_with_whole_keys(value[0]), *value[1:]]
    if isinstance(value, dict) and all(key.removeprefix("-").isdecimal() for key in value):
        return {int(key): item for key, item in value.items()}
    return value
