"""LiveCodeBench's code generation. LeetCode's problems are methods, and AtCoder's and Codeforces' are scripts."""

import base64
import json
import pickletools
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from crosstest.datasets.contests import NO_TEST, call_task, decoded, script_task, tests_of, with_starter_code
from crosstest.datasets.fields import Fields, Text, columns_of, read_fields
from crosstest.datasets.origins import PublicFile, hub
from crosstest.records.cases import InputOutput
from crosstest.records.tasks import Task
from crosstest.system.rows import MAX_DOCUMENT, Row

# Each release added a file, whose contests end within this month.
_RELEASES = {"": "2024-03", "2": "2024-05", "3": "2024-07", "4": "2024-09", "5": "2025-01", "6": "2025-04"}
FILES = {
    f"livecodebench-test{number}.jsonl": PublicFile(
        hub("livecodebench/code_generation_lite", f"test{number}.jsonl"), None, last_date=f"{month}-31"
    )
    for number, month in _RELEASES.items()
}
MARKS = ("question_content", "public_test_cases")

SECONDS = 6.0
# Its grader gives every program these. `builtins` comes late, so that `pow` is the built-in.
_MODULES = (
    "string re datetime collections heapq bisect copy math random statistics itertools functools operator io sys json"
)
_PREAMBLE = "".join(
    [
        *(f"from {module} import *\n" for module in (*_MODULES.split(), "builtins", "typing")),
        f"import {', '.join(_MODULES.split())}\n",
        "sys.setrecursionlimit(50_000)\n",
    ]
)
_AROUND_A_STRING = {"PROTO", "FRAME", "MEMOIZE", "BINPUT", "PUT", "STOP"}


class _LiveCodeBenchFields(Fields):
    question_content: Text
    starter_code: Text = ""
    public_test_cases: Any
    private_test_cases: Any = None
    metadata: Any = None


def read(rows: Iterable[Row]) -> Iterator[Task]:
    for row in rows:
        given = read_fields(row, _LiveCodeBenchFields, "question_id")
        with tests_of(row):
            public = decoded(given.public_test_cases) or []
            tests = [
                InputOutput(test["input"], test["output"]) for test in (*public, *_private(given.private_test_cases))
            ]
            shared: dict[str, Any] = {
                "task_id": given.task_id,
                "preamble": _PREAMBLE,
                "time_limit": SECONDS,
                "columns": columns_of(row, ["difficulty", "platform", "contest_date"]),
                "left_out": None if tests else NO_TEST,
            }
            if name := (decoded(given.metadata) or {}).get("func_name"):
                task = call_task(
                    [
                        (list(map(json.loads, test.input.strip().split("\n"))), json.loads(str(test.output)))
                        for test in tests
                    ],
                    "livecodebench",
                    len(public),
                    prompt=with_starter_code(given.question_content, given.starter_code),
                    entry_point=f"Solution().{name}" if "class Solution" in given.starter_code else name,
                    head=given.starter_code.rstrip() + "\n",
                    **shared,
                )
            else:
                task = script_task(
                    tests, tests[: len(public)], prompt=given.question_content, comparison="livecodebench", **shared
                )
        yield task


def _private(field: Any) -> list[dict[str, str]]:
    """JSON, or else base64 of zlib of a pickle of that JSON text. The pickle is taken apart, and never loaded."""
    if not isinstance(field, str) or field.lstrip()[:1] in ("[", ""):
        return decoded(field) or []
    try:
        stream = zlib.decompressobj()
        pickled = stream.decompress(base64.b64decode(field), 4 * MAX_DOCUMENT)
    except zlib.error as error:
        raise ValueError(error) from None
    parts = [value for code, value, _ in pickletools.genops(pickled) if code.name not in _AROUND_A_STRING]
    if len(parts) != 1 or not isinstance(parts[0], str):
        raise ValueError("private_test_cases holds a pickle of something other than one string")
    return decoded(parts[0]) or []
