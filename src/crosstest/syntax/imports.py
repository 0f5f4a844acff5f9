"""The imports that a text shows, be it code, prose with code in it, or a session in a docstring."""

import ast
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from crosstest.syntax.parsing import parse

_IMPORT = re.compile(r"([ \t]*)(?:>>> )?(import [^;]+|from [\w.]+ import [^;]+)(;.*)?")
# The imports under these are not sure to run, or may fail without harm.
_GUARD = re.compile(r"([ \t]*)(?:try|except|if|elif|else)\b.*:\s*(?:#.*)?")
# Names for the program's own file, or for code that a contest site supplies.
_PLACEHOLDER = re.compile(r"solutions?|main|program|submission|preloaded|module|(?:my|your)_\w+|(?:my|your)module")


class ImportedModule(NamedTuple):
    module: str  # its top level
    names: tuple[str, ...]  # what `from` takes out of it


def library_imports(text: str) -> Iterator[ImportedModule]:
    """Each import of a library that stands on a line of its own, and under no condition."""
    guard: str | None = None  # the margin of the outermost guard that the line is under
    for line in text.splitlines() if "import " in text else ():
        if guard is not None and (not line.strip() or line.startswith((f"{guard} ", f"{guard}\t"))):
            continue
        guard = opened[1] if (opened := _GUARD.fullmatch(line)) else None
        if not (found := _IMPORT.fullmatch(line)) or found[3] == ";":  # Java ends its imports so
            continue
        match (tree := parse(found[2]) or parse(f"{found[2]}\n_)")) and tree.body:
            case [ast.Import(aliases)]:
                imports = [ImportedModule(alias.name.partition(".")[0], ()) for alias in aliases]
            case [ast.ImportFrom(str(module), aliases, 0)]:
                imports = [ImportedModule(module.partition(".")[0], tuple(alias.name for alias in aliases))]
            case _:
                imports = []
        yield from (each for each in imports if is_library(each.module))


def is_library(module: str) -> bool:
    """Whether a package could supply this module."""
    return module not in sys.stdlib_module_names and not _PLACEHOLDER.fullmatch(module)
