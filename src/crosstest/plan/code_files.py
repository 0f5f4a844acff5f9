"""The files of crosstest that a script depends on, found from its imports.

Every Snakemake process does this, so the source is searched and not parsed, which relies on the formatter's layout.
tests/plan/test_code_files.py compares the result with a real parser's.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from crosstest.system.files import PACKAGE, WORKFLOW, visible_files

_FOR_TYPES_ONLY = re.compile(r"\nif TYPE_CHECKING:.*\n(?:(?: .*)?\n)*")
_FROM_IMPORT = re.compile(r"from (crosstest[\w.]*|\.[\w.]*) import (\([^)]*\)|.*)")
_PLAIN_IMPORT = re.compile(r"import (crosstest[\w.]*)")
_OWN_FOLDER = ("Path(__file__)", 'import_module(f"{__package__}')
_IN_THE_WORKFLOW = re.compile(r'WORKFLOW((?: / "[\w.-]+")+)')


def code_files(script: Path) -> set[Path]:
    """A script and all that it uses, directly or not.

    A module uses what it imports, and the data files and templates beside it. It uses a whole folder if it imports
    that package by name, if it looks for files or modules beside itself, or if it writes `WORKFLOW / "folder"`.
    """
    found, waiting = {script}, [script]
    while waiting:
        new = _used_by(waiting.pop()) - found
        found |= new
        waiting += [path for path in new if path.suffix == ".py"]
    return found


@cache
def _used_by(module: Path) -> frozenset[Path]:
    source = _FOR_TYPES_ONLY.sub("\n", module.read_text(encoding="utf-8"))
    used = [*_imported(source, module.parent), *_data_in(module.parent)]
    if any(sign in source for sign in _OWN_FOLDER):
        used += _files(module.parent)
    for parts in _IN_THE_WORKFLOW.findall(source):
        used += _files(WORKFLOW.joinpath(*parts.split('"')[1::2]))
    return frozenset(used)


def _imported(source: str, folder: Path) -> Iterator[Path]:
    for dotted in _PLAIN_IMPORT.findall(source):
        yield from _module_or_package(_place(dotted, folder))
    for dotted, names in _FROM_IMPORT.findall(source):
        place = _place(dotted, folder)
        if not place.is_dir():
            yield from _module_or_package(place)
            continue
        for name in re.findall(r"\w+", re.sub(r"#.*| as \w+", "", names)):
            yield from _module_or_package(place / name) or _files(place / "__init__.py")


@cache
def _place(dotted: str, folder: Path) -> Path:
    """Where a module or package is, without `.py`. A relative name starts from `folder`."""
    name = dotted.lstrip(".")
    if dots := len(dotted) - len(name):
        return (folder, *folder.parents)[dots - 1].joinpath(*name.split("."))
    return PACKAGE.joinpath(*name.split(".")[1:])


@cache
def _module_or_package(place: Path) -> tuple[Path, ...]:
    # A folder such as `templates` is no package.
    return _files(place if (place / "__init__.py").exists() else place.with_suffix(".py"))


@cache
def _data_in(folder: Path) -> tuple[Path, ...]:
    """What a package holds besides modules and further packages."""
    entries = (path for path in folder.glob("[!._]*") if path.suffix != ".py" and not (path / "__init__.py").exists())
    # An installed package also holds the workflow.
    return tuple(file for entry in entries if entry != WORKFLOW for file in _files(entry))


@cache
def _files(path: Path) -> tuple[Path, ...]:
    return (path,) if path.is_file() else tuple(visible_files(path))
