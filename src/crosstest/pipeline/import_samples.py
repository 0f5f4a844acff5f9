"""Samples from other tools' files."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import MappingProxyType

from crosstest.datasets.downloads import locate
from crosstest.datasets.samples import Kind, SampleRow, pool_seeds, read_entries, samples_of
from crosstest.datasets.settings import Dataset
from crosstest.errors import InputError
from crosstest.generation.models import Model
from crosstest.pipeline.borrow_suites import borrow_suites
from crosstest.pipeline.load_tasks import named_tasks
from crosstest.pipeline.sample_languages import by_language, languages_of, without_other_languages
from crosstest.records.section import PUBLIC
from crosstest.records.tasks import Task, read_outlines
from crosstest.records.views import write_view

_Readers = dict[
    Kind, Callable[[], Iterator[SampleRow]]
]  # a file can be too large to hold, so it is read more than once


def check_samples(
    settings: Model, tasks: dict[str, list[Task]], datasets: Mapping[str, Dataset] = MappingProxyType({})
) -> list[str]:
    """Raise InputError for any fault in a model's files. Return a note for each dataset they cover unevenly."""
    notes = []
    files = _files(settings, tasks, datasets)
    _seeds(files, 0)
    for kind, read in files.items():
        counts: dict[str, Counter[str]] = {dataset: Counter() for dataset in tasks}
        for entry in without_other_languages(read(), languages_of(tasks) if kind == "program" else None):
            for dataset, task_id in () if entry.missing else entry.task_ids.items():
                counts[dataset][task_id] += len(entry.texts)
        for dataset, count in counts.items():
            least, most = min(count.values(), default=0), max(count.values(), default=0)
            if len(count) < len(tasks[dataset]) or least < most:
                each = f", {least} to {most} a task" if least < most else f", {most} a task" if most else ""
                notes.append(f"The {kind}s cover {len(count)} of the {len(tasks[dataset])} tasks of {dataset}{each}.")
    return notes


def import_samples(
    sources: dict[str, Path],
    replies: Path,
    dataset: str,
    settings: Model,
    datasets: dict[str, Dataset],
    seed: int,
    tests_from: Sequence[Path] = (),
) -> None:
    """`sources` has the tasks of every dataset that the model is used on, since one file can cover several."""
    tasks = {name: list(read_outlines(source)) for name, source in sources.items()}
    files = _files(settings, tasks, datasets)
    seeds = _seeds(files, seed)
    write_view(
        replies, (each for kind, read in files.items() for each in samples_of(read(), dataset, kind, seeds[kind]))
    )
    borrow_suites(replies, tests_from)


def _seeds(files: _Readers, default: int) -> dict[Kind, list[int] | None]:
    """The seeds that each file's samples are given to. None leaves each sample with its own."""
    of_programs = pool_seeds(files["program"]()) if "program" in files else []
    if not of_programs:
        return {kind: [default] for kind in files}
    of_suites = {entry.seed for entry in files["suite"]()} if "suite" in files else set()
    if of_suites and of_suites <= set(of_programs):
        return dict.fromkeys(files)
    if of_suites and (pools := pool_seeds(files["suite"]())):
        raise InputError(
            f"{next(files['suite']()).place}: the suites have the seeds {pools}, and the programs {of_programs}. Give "
            "each suite the seed of the programs that it is to meet, or give none of them a `seed`."
        )
    return {"program": None, "suite": of_programs}


def _files(settings: Model, tasks: dict[str, list[Task]], datasets: Mapping[str, Dataset]) -> _Readers:
    chosen = {
        name: [task.task_id for task in named_tasks(tasks[name], name, each)[: each.limit]]
        for name, each in datasets.items()
        if name in tasks
    }
    files: _Readers = {}
    if settings.samples is not None:
        read = partial(read_entries, _path(settings.samples), "program", tasks, settings.column, chosen)
        files["program"] = lambda: by_language(read(), languages_of(tasks))
    if settings.tests is not None:
        files["suite"] = partial(read_entries, _path(settings.tests), "suite", tasks, None, chosen)
    return files


def _path(source: str) -> Path:
    return locate(source) if source.startswith(PUBLIC) else Path(source)
