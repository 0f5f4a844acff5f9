"""APPS. Most tasks are scripts. Its accepted solutions do not all pass, so none is taken for a reference."""

from collections.abc import Iterable, Iterator
from typing import Any

from crosstest.datasets.contests import NO_TEST, call_task, decoded, script_task, tests_of, with_starter_code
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
        with tests_of(row):
            try:
                found, fault = decoded(given.input_output) or {}, NO_TEST
            except ValueError as error:
                found, fault = {}, f"Its tests cannot be read ({str(error)[:80]})."
            tests = list(zip(found.get("inputs", ()), found.get("outputs", ()), strict=False))
            shared: dict[str, Any] = {
                "task_id": given.task_id,
                "preamble": _PREAMBLE,
                "time_limit": SECONDS,
                "columns": columns_of(row, ["difficulty"]),
                "left_out": None if tests else fault,
            }
            if name := found.get("fn_name"):
                task = call_task(
                    [(_with_whole_keys(list(arguments)), _with_whole_keys(result)) for arguments, result in tests],
                    "apps",
                    prompt=with_starter_code(given.question, given.starter_code or f"def {name}(...):"),
                    entry_point=f"Solution().{name}" if "class Solution" in given.starter_code else name,
                    head=given.starter_code.strip() and given.starter_code.strip() + "\n",
                    **shared,
                )
            else:
                pairs = [InputOutput(_text(text), _text(printed)) for text, printed in tests]
                task = script_task(pairs, prompt=given.question, comparison="apps", **shared)
        yield task


def _text(lines: Any) -> str:
    return "\n".join(map(str, lines)) if isinstance(lines, list) else str(lines)


def _with_whole_keys(value: Any) -> Any:
    """JSON has turned whole numbers into text wherever they were a dictionary's keys."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_with_whole_keys(value[0]), *value[1:]]
    if isinstance(value, dict) and all(key.removeprefix("-").isdecimal() for key in value):
        return {int(key): item for key, item in value.items()}
    return value
