"""A task's `files`, which appear in the program's working folder."""

from base64 import b64decode, b64encode
from pathlib import Path, PurePosixPath

from crosstest.datasets.fields import present
from crosstest.errors import InputError
from crosstest.system.rows import Row
from crosstest.system.sheets import listed

MOST_BYTES = 8 << 20  # of one task's files together
_WRITE = (
    "(lambda path, data: (path.parent.mkdir(parents=True, exist_ok=True), path.write_bytes(data)))"
    "(__import__('pathlib').Path({name!r}), __import__('base64').b64decode({data!r}))\n"
)


def named_paths(row: Row, folder: Path) -> list[Path]:
    """Those that stay inside the folder. A data set that someone else wrote must not read the user's own files."""
    names = listed(row.fields.get("files"))
    paths = [folder / name for name in names if _is_inside(name)] if isinstance(names, list) else []
    return [path for path in paths if path.resolve().is_relative_to(folder.resolve())]


def with_files_read(row: Row, folder: Path | None) -> Row:
    """With a list of paths, which are relative to the folder, replaced by their contents."""
    names = listed(row.fields.get("files"))
    if not isinstance(names, list) or not names or folder is None or row.fields.get("left_out"):
        return row
    allowed, contents = named_paths(row, folder), {}
    for name in names:
        if not isinstance(name, str) or (path := folder / name) not in allowed or not path.is_file():
            raise InputError(f"{row.place}: files: {name!r:.80} is no file inside {folder}. Give a path within it.")
        with path.open("rb") as file:
            contents[name] = {"base64": b64encode(file.read(MOST_BYTES + 1)).decode()}
    return row._replace(fields=row.fields | {"files": contents})


def code_to_write(row: Row) -> str:
    """It is part of the task's code, so it is in each cell's key, and no cell of the task shares a process."""
    files = listed(present(row).get("files"))
    if not files or isinstance(files, int | float) or row.fields.get("left_out"):
        return ""
    if not isinstance(files, dict):
        raise InputError(
            f'{row.place}: files is {files!r:.60}. Write {{"name": "text"}} or, in a local file of tasks, a list of '
            "paths. If the field only describes the task, give it another name."
        )
    # In Parquet, each row has the names of all the others, as nulls.
    contents = {name: _contents(name, given, row.place) for name, given in files.items() if given is not None}
    if sum(map(len, contents.values())) > MOST_BYTES:
        raise InputError(f"{row.place}: its files have over {MOST_BYTES:,} bytes. Make them smaller.")
    return "".join(_WRITE.format(name=name, data=b64encode(data).decode()) for name, data in sorted(contents.items()))


def _contents(name: str, given: object, place: str) -> bytes:
    if not _is_inside(name):
        raise InputError(f"{place}: files: {name!r:.80} is not inside the working folder. Give a name such as a.csv.")
    try:
        match given:
            case str():
                return given.encode()
            case {"base64": str(data)}:
                return b64decode(data, validate=True)
    except ValueError:
        pass
    raise InputError(f'{place}: files: {name} holds {given!r:.60}. Give its text, or {{"base64": "..."}}.')


def _is_inside(name: object) -> bool:
    if not isinstance(name, str) or "\0" in name:
        return False
    path = PurePosixPath(name)
    return bool(path.parts) and not path.is_absolute() and ".." not in path.parts
