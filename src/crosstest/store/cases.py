"""A hidden test's cases as a file in the cache. A contest's can take gigabytes, so they stay out of every view."""

import gzip
from collections.abc import Sequence
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

import orjson

from crosstest.errors import JobError
from crosstest.records.cases import Call, InputOutput
from crosstest.records.earlier_tasks import earlier_cases
from crosstest.records.tasks import Task
from crosstest.system.files import cache_folder, replacing


def with_cases_apart(task: Task) -> Task:
    """The task without its listed cases, which go to a file that is named by its contents."""
    data = orjson.dumps(listed_cases(task))
    if not (path := _path(name := sha256(data).hexdigest()[:32])).exists():
        with replacing(path) as file:
            file.write(gzip.compress(data, 1, mtime=0))
    return task.with_test(cases=[], file=name)


def listed_cases(task: Task) -> Sequence[Call | InputOutput]:
    """There are none if the hidden test is source."""
    if isinstance(task.test, str):
        return []
    if task.test.file is None:
        return task.test.cases
    try:
        return _read(
            _path(task.test.file), task.test.file.rpartition("/")[0], InputOutput if task.kind == "script" else Call
        )
    except (OSError, EOFError) as error:
        raise JobError(
            f"The tests of {task.task_id} are no longer in the cache ({error}). To put them back, run the study "
            "again with `-- --forcerun load_tasks`."
        ) from None


def has_cases(task: Task) -> bool:
    return isinstance(task.test, str) or task.test.file is None or _path(task.test.file).exists()


def _path(name: str) -> Path:
    return cache_folder() / "tests" / f"{Path(name).name}.json.gz"


@lru_cache(maxsize=2)
def _read(path: Path, earlier_rule: str, kind: type[Call] | type[InputOutput]) -> list[Call | InputOutput]:
    rows = orjson.loads(gzip.decompress(path.read_bytes()))
    return earlier_cases(rows, earlier_rule) if earlier_rule else [kind(**fields) for fields in rows]
