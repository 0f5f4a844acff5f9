"""CodeContests, as the hub has it or as MapCoder's copy does. Every task is a script."""

from collections.abc import Iterable, Iterator
from typing import Any

from crosstest.datasets.contests import NO_TEST, script_task, tests_of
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
        with tests_of(row):
            public, private = (
                [pair for name in names for pair in _pairs(row.fields.get(name) or [])] for names in (_PUBLIC, _PRIVATE)
            )
            task = script_task(
                private,
                public,
                task_id=given.task_id,
                prompt=given.description,
                comparison="codecontests",
                time_limit=SECONDS,
                columns=columns_of(row, ["difficulty", "cf_rating"]),
                left_out=None if public or private else NO_TEST,
            )
        yield task


def _pairs(tests: Any) -> list[InputOutput]:
    if isinstance(tests, dict):
        return list(map(InputOutput, tests["input"], tests["output"]))
    return [InputOutput(test["input"], out[0] if isinstance(out := test["output"], list) else out) for test in tests]
