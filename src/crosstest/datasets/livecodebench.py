"""LiveCodeBench's code generation. LeetCode's problems are methods, and AtCoder's and Codeforces' are scripts."""

import base64
import pickletools
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from crosstest.datasets.contests import (
    INTERACTIVE,
    call_task,
    decoded,
    from_json,
    from_statement,
    function_fields,
    or_left_out,
    script_task,
    with_starter_code,
)
from crosstest.datasets.fields import Fields, Text, columns_of, read_fields
from crosstest.datasets.origins import PublicFile, hub
from crosstest.errors import InputError
from crosstest.records.cases import InputOutput
from crosstest.records.tasks import Task
from crosstest.system.rows import MAX_DOCUMENT, Row

# Each release added a file, whose contests end within this month. The third and the fourth run into the month after
# the one that the benchmark's README gives. The last is always read.
_RELEASES = {"": "2024-03", "2": "2024-05", "3": "2024-08", "4": "2024-10", "5": "2025-01", "6": "9999-12"}
FILES = {
    f"livecodebench-test{number}.jsonl": PublicFile(
        hub("livecodebench/code_generation_lite", f"test{number}.jsonl"), None, last_date=f"{month}-31"
    )
    for number, month in _RELEASES.items()
}
MARKS = ("question_content", "public_test_cases")

# From the benchmark's ERRATA.md, which names LeetCode's problems by their titles.
_INTERACTIVE = {"abc337_e", "abc355_e"}
_SEVERAL_ANSWERS = {
    *("abc311_c", "abc326_d", "abc327_b", "abc333_e", "abc343_a", "abc343_e", "abc362_c", "arc185_c"),
    *("3194", "3221", "3453"),
}

SECONDS = 6.0
_MOST_DIGITS = 50_000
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
        yield or_left_out(given.task_id, given.question_content, partial(_task, row, given))


def _task(row: Row, given: _LiveCodeBenchFields) -> Task:
    public = decoded(given.public_test_cases) or []
    tests = [InputOutput(test["input"], test["output"]) for test in (*public, *_private(row, given.private_test_cases))]
    shared: dict[str, Any] = from_statement(given.question_content, _MOST_DIGITS) | {
        "task_id": given.task_id,
        "preamble": _PREAMBLE,
        "time_limit": SECONDS,
        "columns": columns_of(row, ["difficulty", "platform", "contest_date"]),
    }
    if given.task_id in _INTERACTIVE:
        shared["left_out"] = INTERACTIVE
    if given.task_id in _SEVERAL_ANSWERS:
        shared["several_answers"] = "LiveCodeBench's errata list it."
    if not (name := (decoded(given.metadata) or {}).get("func_name")):
        examples = tests[: len(public)]
        return script_task(tests, examples, prompt=given.question_content, comparison="livecodebench", **shared)
    return call_task(
        [(list(map(from_json, test.input.strip().split("\n"))), from_json(str(test.output))) for test in tests],
        "livecodebench",
        public=len(public),
        prompt=with_starter_code(given.question_content, given.starter_code),
        head=given.starter_code.rstrip() + "\n",
        **function_fields(name, given.starter_code),
        **shared,
    )


def _private(row: Row, field: Any) -> list[dict[str, str]]:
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
        raise InputError(
            f"{row.place}: private_test_cases holds a pickle of something other than one string. "
            "Check that the file is whole and unchanged."
        )
    return decoded(parts[0]) or []
