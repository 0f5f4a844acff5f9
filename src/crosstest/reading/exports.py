"""A finished study as files for other programs."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq

from crosstest.errors import InputError
from crosstest.reading.frames import Results
from crosstest.records.replies import Program
from crosstest.records.tasks import read_outlines
from crosstest.records.views import read_view
from crosstest.system.files import replacing, write_text


def parquet(results: Results, folder: Path) -> Iterator[Path]:
    _check(folder)
    names = ("programs", "cases", "cells", "per_task")
    for name in names:
        _check_replaceable(folder / f"{name}.parquet")
    for name in names:
        table = getattr(results, name)()
        # A column of the user's own may mix numbers and text, which Parquet cannot hold.
        mixed = [column for column in table if name == "per_task" and table[column].dtype == object]
        with replacing(path := folder / f"{name}.parquet") as file:
            table.astype(dict.fromkeys(mixed, "string")).to_parquet(file, index=False)
        yield path


def livecodebench(results: Results, folder: Path) -> Iterator[Path]:
    """A file for each dataset and model. Its evaluator wants every question, so one with no sample gets empty code."""
    _check(folder)
    for pair in results.study.pairs:
        _check_replaceable(folder / f"{'-'.join(pair)}.json")
        _check_answered(results, *pair)
    programs = results.programs()
    for (dataset, model), rows in programs.groupby(["dataset", "model"]):
        codes = rows.groupby("task_id")["solution"].agg(list)
        tasks = results.folder.source(str(dataset))
        ids = sorted(
            task.task_id for task in read_outlines(tasks if tasks.exists() else results.folder.checked(str(dataset)))
        )
        empty = [""] * max(map(len, codes))
        questions = [{"question_id": name, "code_list": codes.get(name, empty)} for name in ids]
        write_text(path := folder / f"{dataset}-{model}.json", json.dumps(questions, indent=1))
        yield path


def _check_answered(results: Results, dataset: str, model: str) -> None:
    programs = list(read_view(results.folder.programs(dataset, model), Program))
    answered = {program.task_id for program in programs if not program.missing}
    if lost := next((program.task_id for program in programs if program.task_id not in answered), None):
        raise InputError(
            f"Every program of {model} for {lost!r} in {dataset} is missing, and LiveCodeBench's evaluator would "
            "count that task as failed. Run the study again with the missing samples, and then export it."
        )


def _check_replaceable(path: Path) -> None:
    """A file may be replaced only if it has the columns of an earlier export."""
    if not path.exists():
        return
    with suppress(OSError, ValueError, TypeError):
        if path.suffix == ".parquet":
            if pq.read_schema(path).names[:3] == ["dataset", "model", "task_id"]:
                return
        elif {tuple(question) for question in json.loads(path.read_bytes())} == {("question_id", "code_list")}:
            return
    raise InputError(f"{path} was not made by crosstest, and would be overwritten. Move it, or name another folder.")


def _check(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder to write into.")
