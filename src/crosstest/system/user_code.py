"""A user's Python file, such as a selector, together with the local files that it needs.

They are found by reading the code and never by running it, so they are known before a run and for anyone's archive.
"""

# The strings of a user's code need not be paths at all. os.path then says no, where Path would raise.
# ruff: noqa: PTH100, PTH111, PTH112, PTH113, PTH117

import ast
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from importlib.machinery import all_suffixes
from pathlib import Path
from types import ModuleType
from typing import Any

from crosstest.errors import InputError, suggest
from crosstest.system.files import digest, file_sha256, visible_files

# A string in the code that names a file of one of these kinds is taken to be read.
_READ = {".py", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".txt", ".jinja"}
_READ |= {".npy", ".npz", ".parquet", ".pkl", ".pickle", ".joblib"}
_IMPORTERS = {"import_module", "__import__"}
_loaded: dict[str, tuple[Path, str]] = {}  # each local module of the files loaded so far, with its checksum


def bundle(file: Path, within: Path | None = None) -> dict[str, Path]:
    """The file, first, and what it needs, each under a relative name. Copied to those names, they work as before.

    With `within`, as for an unpacked archive, files outside that folder are left out.
    """
    search = _Search(Path(os.path.abspath(file)))
    found = {path: root for path, root in search.found.items() if within is None or path.is_relative_to(within)}
    nearby = [path for path, root in found.items() if root not in search.distant]
    top = Path(os.path.commonpath([path.parent for path in nearby]))
    # A module from a folder that only this machine has goes beside the file, where it can be imported too.
    home = search.home.relative_to(top)
    return {
        (home / path.relative_to(root) if root in search.distant else path.relative_to(top)).as_posix(): path
        for path, root in found.items()
    }


def fingerprint(file: Path, within: Path | None = None) -> str:
    """A hash of the bundle, which for a file that needs no other is its SHA-256."""
    files = bundle(file, within)
    return file_sha256(file) if len(files) == 1 else digest({name: file_sha256(path) for name, path in files.items()})


def load_module(file: str) -> ModuleType:
    """Run the file, which may import the modules beside it."""
    home = Path(os.path.abspath(file)).parent
    for name, path in _Search(home / Path(file).name).modules.items():
        other, checksum = _loaded.setdefault(name, (path, file_sha256(path)))
        if other != path and checksum != file_sha256(path):
            raise InputError(
                f"{other} and {path} are both imported as {name}, so one would hide the other. Rename one."
            )
    sys.path.append(str(home))
    sys.dont_write_bytecode = True  # Python would trust it after an edit that keeps a file's size and second
    module = sys.modules[f"code of {file}"] = ModuleType(f"code of {file}")
    module.__file__ = file
    exec(compile(Path(file).read_bytes(), file, "exec"), vars(module))
    return module


def load_function(file: str, name: str) -> Callable[..., Any]:
    try:
        found = vars(load_module(file))
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{place_of(error, file)}: {type(error).__name__}: {error}. Correct the file.") from None
    functions: dict[str, Callable[..., Any]] = {key: value for key, value in found.items() if callable(value)}
    if name not in functions:
        raise InputError(f"{file} has no function {name!r}. {suggest(name, functions)}")
    return functions[name]


def place_of(error: BaseException, file: str) -> str:
    """The last line of a user's file that an error passed through."""
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file]
    return f"{file}:{getattr(error, 'lineno', None) or 1 if not lines else lines[-1]}"


class _Search:
    """Follows every import, whether or not it would run, so it may find too much."""

    def __init__(self, file: Path) -> None:
        self.home = file.parent
        self.found = {file: self.home}  # each file, and the folder that it was looked for in
        self.modules: dict[str, Path] = {}
        self._roots = [self.home]
        self.distant: set[Path] = set()
        for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep):
            self._add_root(Path(entry), entry)
        size = None
        while size != (size := (len(self.found), len(self._roots))):
            for path, root in list(self.found.items()):
                if path.suffix == ".py":
                    self._read(path, root)

    def _read(self, file: Path, root: Path) -> None:
        try:
            nodes = list(ast.walk(ast.parse(file.read_bytes())))
        except (SyntaxError, ValueError):
            return  # loading the file reports it
        strings = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
        strings = [text for text in strings if 0 < len(text) < 200 and text.isprintable()]
        if any(
            isinstance(node, ast.Attribute) and ast.unparse(node) in ("sys.path", "site.addsitedir") for node in nodes
        ):
            for path, text in _named_paths(["", *strings], (file.parent, file.parent.parent)):
                self._add_root(path, text)
        for path, text in _named_paths(strings, (file.parent,)):
            if path.suffix in _READ and not os.path.isabs(text) and os.path.isfile(path) and path.name[0] != ".":
                self.found.setdefault(path, root if path.is_relative_to(root) else self.home)
        for node in nodes:
            match node:
                case ast.Import(names=names):
                    for alias in names:
                        self._import(alias.name)
                case ast.ImportFrom(module=module, names=names, level=level):
                    package = file.relative_to(root).parts[:-level] if level and file.is_relative_to(root) else ()
                    for alias in names:
                        self._import(".".join(filter(None, (*package, module, alias.name))))
                case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _IMPORTERS:
                    for text in strings:
                        self._import(f"{text.strip('.').partition('.')[0]}.*")
                    if not (node.args and isinstance(node.args[0], ast.Constant)):
                        for sibling in sorted(file.parent.glob("[!.]*.py")):
                            self.found.setdefault(sibling, root)

    def _import(self, dotted: str) -> None:
        """Add a module and the packages above it. `package.*` is all of a package."""
        parts = dotted.split(".")
        if parts[0] in sys.builtin_module_names or parts[0] == "crosstest":
            return
        for root in self._roots:
            place = root
            for depth, part in enumerate(parts, 1):
                if part == "*" and place != root and os.path.isdir(place):
                    for path in visible_files(place):
                        if path.suffix == ".py":
                            self.found.setdefault(path, root)
                if not part.isidentifier():
                    break
                place = place / part
                forms = [place / "__init__.py", *(place.with_name(part + suffix) for suffix in all_suffixes())]
                if module := next(filter(os.path.isfile, forms), None):
                    self.found.setdefault(module, root)
                    self.modules.setdefault(".".join(parts[:depth]), module)

    def _add_root(self, path: Path, written: str) -> None:
        """A folder of installed packages is no part of the user's code."""
        if path.is_absolute() and path not in self._roots and os.path.isdir(path) and not any(path.glob("*.dist-info")):
            self._roots.append(path)
            if os.path.isabs(written) or written.startswith("~"):
                self.distant.add(path)


def _named_paths(strings: list[str], bases: tuple[Path, ...]) -> Iterator[tuple[Path, str]]:
    """Each path that a string may name, alone or after one that names a folder, as in `here / "data" / "a.json"`."""
    for base in bases:
        for folder in ("", *(text for text in strings if text[:1] != "/" and os.path.isdir(base / text))):
            for text in strings:
                yield Path(os.path.normpath(base / folder / os.path.expanduser(text))), text
