"""The tasks of a benchmark, or of a file in any format that crosstest knows."""

import tomllib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from crosstest.datasets import mbpp, own
from crosstest.datasets.benchmarks import BENCHMARKS, adapters
from crosstest.datasets.bigcodebench import as_instruction
from crosstest.datasets.columns import mapped
from crosstest.datasets.data_files import code_to_write
from crosstest.datasets.downloads import locate, public_files
from crosstest.datasets.languages import in_language, require_language
from crosstest.datasets.settings import Dataset, day_of
from crosstest.datasets.sources import rows_at
from crosstest.datasets.unsupported import refuse_unsupported
from crosstest.errors import InputError
from crosstest.records.section import PUBLIC
from crosstest.records.tasks import Task
from crosstest.system.bad_rows import BadRows, noted_in
from crosstest.system.rows import MAX_DOCUMENT, Row, read_rows

_Reader = Callable[[Iterable[Row]], Iterator[Task]]

_DATES = ("contest_date", "date", "estimated_date")
_BULKY = ("plus_input", "private_test_cases")


def read_tasks(settings: Dataset, tested: bool = True) -> list[Task]:
    """Every task of a benchmark or file within the dates, those that are left out by id included.

    Unless they are to be `tested`, they need no hidden test, and lose any that they have.
    """
    with BadRows() as bad:
        rows = _rows(settings, bad)
        return _tasks_of(rows if tested or settings.path else map(_without_bulk, rows), settings, tested, bad)


def task_of(row: Row) -> Task:
    """One row, read as it would be in a user's file."""
    refuse_unsupported(row)
    return _tasks_of(iter([row]), Dataset(path=row.place), True, None)[0]


def _tasks_of(rows: Iterator[Row], settings: Dataset, tested: bool, bad: BadRows | None) -> list[Task]:
    tasks: list[Task] = []
    places: dict[str, str] = {}
    if (first := next(rows, None)) is None:
        if bad and bad.count:
            return []
        dated = "" if not (settings.after or settings.before) else "Choose other dates for `after` and `before`."
        raise InputError(
            f"{settings.path or settings.benchmark}: there is no task "
            + (f"in that time. {dated}" if dated else "in this file. Write one JSON object a line.")
        )
    for row, task in _read(_reader(first, tested), chain([first], rows), bad):
        with noted_in(bad):
            if task.task_id in places:
                raise InputError(
                    f"{row.place}: task_id {task.task_id!r} was already used at {places[task.task_id]}. "
                    "Give each task its own."
                )
            places[task.task_id] = row.place
            tasks.append(_finished(task, row, settings, tested))
    if bad and bad.count:
        return []
    require_language(tasks, str(settings.path or settings.benchmark), settings.language)
    return tasks


def _reader(first: Row, tested: bool) -> _Reader:
    names = first.fields.keys()
    # A user's own tasks may have a `name` and a `description` too, or MBPP's `test_list` beside their `test`.
    fitting = (each for each in adapters() if each.MARKS and names >= set(each.MARKS))
    others = [each for each in fitting if "prompt" not in names or "name" not in each.MARKS]
    readers = (each.read for each in others if "test" not in names or "test_list" not in each.MARKS)
    return next(readers, partial(own.read, tested=tested))


def _read(read: _Reader, rows: Iterator[Row], bad: BadRows | None) -> Iterator[tuple[Row, Task]]:
    """A reader stops at a bad row, so it is started again on the rest."""
    waiting: deque[Row] = deque()  # handed to the reader, and not yet returned as tasks
    for first in rows:
        waiting.clear()
        with noted_in(bad):
            for task in read(waiting.append(row) or row for row in chain([first], rows)):  # type: ignore[func-returns-value]
                yield waiting.popleft(), task


def _finished(task: Task, row: Row, settings: Dataset, tested: bool) -> Task:
    if settings.split == "instruct":
        task = as_instruction(task, row)
    task = in_language(task, row, settings.language)
    if task.language != "python" and code_to_write(row):
        raise InputError(f"{row.place}: only a task in Python can have `files`. Put the data in its tests' input.")
    if not tested:
        task = task.without_test().model_copy(update={"reference": None})
    return task.model_copy(update={"packages": sorted({*task.packages, *settings.packages})})


def _rows(settings: Dataset, bad: BadRows) -> Iterator[Row]:
    """One at a time, since a contest's file can be larger than memory."""
    rows = rows_at(settings.path, bad) if settings.path else _benchmark_rows(settings, bad)
    dated = settings.after or settings.before
    for position, given in enumerate(rows):
        with bad.noting():
            # TACO's rows are those of APPS with no id.
            other = settings.columns or {"question", "input_output", "raw_tags"} <= given.fields.keys()
            row = mapped(given, settings.columns, position) if other else given
            if not dated or (settings.after or "") <= _day(row) < (settings.before or "9999"):
                if settings.path and not ("test" not in row.fields and row.fields.keys() >= set(mbpp.MARKS)):
                    refuse_unsupported(row)
                yield row


def _benchmark_rows(settings: Dataset, bad: BadRows) -> Iterator[Row]:
    benchmark = BENCHMARKS[settings.benchmark or ""]
    if (shipped := Path(__file__).with_name(benchmark.file)).suffix == ".toml":
        yield from (Row(str(shipped), fields) for fields in tomllib.loads(shipped.read_text("utf-8"))["task"])
        return
    for name in (benchmark.file, *benchmark.more):
        if public_files()[name].last_date >= (settings.after or ""):
            rows = read_rows(locate(PUBLIC + name), MAX_DOCUMENT, bad)
            yield from (row for row in rows if benchmark.ids is None or row.fields["task_id"] in benchmark.ids)


def _without_bulk(row: Row) -> Row:
    return row._replace(fields=row.fields | {name: [] for name in _BULKY if name in row.fields})


def _day(row: Row) -> str:
    if (name := next((name for name in _DATES if row.fields.get(name)), None)) is None:
        raise InputError(f"{row.place}: `after` and `before` need a `contest_date` or `date`. Add one, or remove them.")
    try:
        return day_of(row.fields[name])
    except ValueError as error:
        raise InputError(f"{row.place}: {name}: {error}.") from None
