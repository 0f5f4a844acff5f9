"""The tasks of a benchmark, or of a file in any format that crosstest knows."""

import tomllib
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from crosstest.datasets import own
from crosstest.datasets.benchmarks import BENCHMARKS, adapters
from crosstest.datasets.bigcodebench import as_instruction
from crosstest.datasets.downloads import locate, public_files
from crosstest.datasets.languages import in_language, require_language
from crosstest.datasets.settings import Dataset, day_of
from crosstest.datasets.unsupported import refuse_unsupported
from crosstest.errors import InputError
from crosstest.records.section import PUBLIC
from crosstest.records.tasks import Task
from crosstest.system.rows import MAX_DOCUMENT, Row, read_rows

_DATES = ("contest_date", "date", "estimated_date")
_BULKY = ("plus_input", "private_test_cases")


def read_tasks(settings: Dataset, tested: bool = True) -> list[Task]:
    """Every task of a benchmark or file within the dates, those that are left out by id included.

    Unless they are to be `tested`, they need no hidden test, and lose any that they have.
    """
    rows = _rows(settings) if tested or settings.path else map(_without_bulk, _rows(settings))
    return _tasks_of(rows, settings, tested)


def task_of(row: Row) -> Task:
    """One row, read as it would be in a user's file."""
    refuse_unsupported(row)
    return _tasks_of(iter([row]), Dataset(path=row.place), tested=True)[0]


def _tasks_of(rows: Iterator[Row], settings: Dataset, tested: bool) -> list[Task]:
    tasks: list[Task] = []
    places: dict[str, str] = {}
    if (first := next(rows, None)) is None:
        dated = "" if not (settings.after or settings.before) else "Choose other dates for `after` and `before`."
        raise InputError(
            f"{settings.path or settings.benchmark}: there is no task "
            + (f"in that time. {dated}" if dated else "in this file. Write one JSON object a line.")
        )
    names = first.fields.keys()
    # A user's own tasks may have a `name` and a `description` too.
    fitting = (each for each in adapters() if each.MARKS and names >= set(each.MARKS))
    readers = (each.read for each in fitting if "prompt" not in names or "name" not in each.MARKS)
    read = next(readers, partial(own.read, tested=tested))
    waiting: deque[Row] = deque()  # handed to the reader, and not yet returned as tasks
    for task in read(waiting.append(row) or row for row in chain([first], rows)):  # type: ignore[func-returns-value]
        row = waiting.popleft()
        if task.task_id in places:
            raise InputError(
                f"{row.place}: task_id {task.task_id!r} was already used at {places[task.task_id]}. "
                "Give each task its own."
            )
        places[task.task_id] = row.place
        if settings.split == "instruct":
            task = as_instruction(task, row)
        task = in_language(task, row, None)
        if not tested:
            task = task.without_test().model_copy(update={"reference": None})
        tasks.append(task.model_copy(update={"packages": sorted({*task.packages, *settings.packages})}))
    require_language(tasks, str(settings.path or settings.benchmark), None)
    return tasks


def _rows(settings: Dataset) -> Iterator[Row]:
    """One at a time, since a contest's file can be larger than memory."""
    sources = [settings.path or ""]
    if settings.path is None:
        benchmark = BENCHMARKS[settings.benchmark or ""]
        if (shipped := Path(__file__).with_name(benchmark.file)).suffix == ".toml":
            yield from (Row(str(shipped), fields) for fields in tomllib.loads(shipped.read_text("utf-8"))["task"])
            return
        names = (benchmark.file, *benchmark.more)
        sources = [PUBLIC + name for name in names if public_files()[name].last_date >= (settings.after or "")]
    for row in (row for source in sources for row in read_rows(locate(source), MAX_DOCUMENT)):
        if not (settings.after or settings.before) or (settings.after or "") <= _day(row) < (settings.before or "9999"):
            if settings.path:
                refuse_unsupported(row)
            yield row


def _without_bulk(row: Row) -> Row:
    return row._replace(fields=row.fields | {name: [] for name in _BULKY if name in row.fields})


def _day(row: Row) -> str:
    if (name := next((name for name in _DATES if row.fields.get(name)), None)) is None:
        raise InputError(f"{row.place}: `after` and `before` need a `contest_date` or `date`. Add one, or remove them.")
    try:
        return day_of(row.fields[name])
    except ValueError as error:
        raise InputError(f"{row.place}: {name}: {error}.") from None
