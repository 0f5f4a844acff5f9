"""The files behind a dataset's `path`: a file, a folder, a pattern, or any of these on the hub."""

import glob
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from crosstest.datasets import hub
from crosstest.datasets.data_files import named_paths, with_files_read
from crosstest.datasets.downloads import locate
from crosstest.errors import InputError
from crosstest.records.section import HUB, PUBLIC
from crosstest.system.bad_rows import BadRows
from crosstest.system.files import visible_files
from crosstest.system.rows import MAX_DOCUMENT, Row, read_rows

_TASK_FILE = re.compile(r".*\.(?:(jsonl|parquet)|json|csv|tsv|xlsx)(?:\.gz)?", re.IGNORECASE)
_NOTES = ("dataset_info.json", "dataset_infos.json", "state.json")  # which Hugging Face's tools leave beside data


def is_pattern(path: Path) -> bool:
    return bool(re.search(r"[*?[]", str(path))) and not path.exists()


def pattern_root(pattern: Path) -> Path:
    """The folder that all its matches are in."""
    return next(folder for folder in pattern.parents if not is_pattern(folder))


def matches(pattern: Path) -> list[Path]:
    root = pattern_root(pattern)
    names = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207 (no hidden files)
    return [root / name for name in sorted(names) if (root / name).is_file()]


def rows_at(source: str, bad: BadRows) -> Iterator[Row]:
    """With the contents of the data files that they name. Such a file is not itself read for tasks."""
    data_files = set[Path]()
    for path in _task_files(source):
        if path in data_files:
            continue
        with bad.noting():
            for row in read_rows(path, MAX_DOCUMENT, bad):
                with bad.noting():
                    data_files.update(named_paths(row, path.parent))
                    yield with_files_read(row, None if source.startswith(HUB) else path.parent)


def _task_files(source: str) -> list[Path]:
    if source.startswith(PUBLIC):
        return [locate(source)]
    if source.startswith(HUB):
        return hub.fetch(source, _chosen)
    if (path := Path(source)).is_dir():
        found = [path / name for name in _chosen([str(file.relative_to(path)) for file in visible_files(path)], "")]
    else:
        found = matches(path) if is_pattern(path) else [path]
    if not found:
        raise InputError(f"{source}: there is no file of tasks here. Give JSONL, JSON, Parquet, CSV, TSV or Excel.")
    return found


def _chosen(names: list[str], path: str) -> list[str]:
    """In a folder, JSONL and Parquet come first, since a file of another type may prove to be a task's data."""
    if exact := sorted(name for name in names if name == path or fnmatchcase(name, path)):
        return exact
    inside = (name for name in names if name.startswith(path and f"{path}/") and not name.endswith(_NOTES))
    kinds = {name: found for name in inside if (found := _TASK_FILE.fullmatch(name))}
    return sorted(kinds, key=lambda name: (not kinds[name][1], name))


def files_read(source: Path) -> tuple[Path, list[Path]]:
    """All that is read for a user's file or pattern, and the folder that they are in."""
    root, files = (pattern_root(source), matches(source)) if is_pattern(source) else (source.parent, [source])
    return root, list(dict.fromkeys([*files, *(data for file in files for data in _data_files(file))]))


def _data_files(file: Path) -> list[Path]:
    """A first row that is a sample's, or a table's with no `files`, saves reading the others."""
    found = []
    try:
        for row in read_rows(file, MAX_DOCUMENT):
            if "files" not in row.fields and (row.tabular or {"test", "tests"}.isdisjoint(row.fields)):
                break
            found += [path for path in named_paths(row, file.parent) if path.is_file()]
    except InputError:  # the file's own reader reports it
        pass
    return found
