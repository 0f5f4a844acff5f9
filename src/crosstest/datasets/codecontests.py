"""CodeContests, as the hub has it or as MapCoder's copy does. Every task is a script."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from crosstest.datasets.contests import from_statement, or_left_out, script_task
from crosstest.datasets.fields import Fields, Text, columns_of, read_fields
from crosstest.datasets.origins import PublicFile, hub
from crosstest.records.cases import InputOutput
from crosstest.records.tasks import Task
from crosstest.system.rows import Row

FILES = {
    "codecontests-test.parquet": PublicFile(
        hub("deepmind/code_contests", "data/test-00000-of-00001-9c49eeff30aacaa8.parquet"), None
    )
}
MARKS = ("name", "description")

SECONDS = 10.0
_PUBLIC, _PRIVATE = ("public_tests", "sample_io"), ("private_tests", "generated_tests", "test_list")


class _CodeContestsFields(Fields):
    description: Text


def read(rows: Iterable[Row]) -> Iterator[Task]:
    for row in rows:
        given = read_fields(row, _CodeContestsFields, "name")
        yield or_left_out(given.task_id, given.description, partial(_task, row, given))


def _task(row: Row, given: _CodeContestsFields) -> Task:
    public, private = (
        [pair for name in names for pair in _pairs(row.fields.get(name) or [])] for names in (_PUBLIC, _PRIVATE)
    )
    return script_task(
        private,
        public,
        task_id=given.task_id,
        prompt=given.description,
        comparison="codecontests",
        time_limit=SECONDS,
        columns=columns_of(row, ["difficulty", "cf_rating"]),
        **from_statement(given.description),
    )


def _pairs(tests: Any) -> list[InputOutput]:
    if isinstance(tests, dict):
        return list(map(InputOutput, tests["input"], tests["output"]))
    return [InputOutput(test["input"], out[0] if isinstance(out := test["output"], list) else out) for test in tests]
