"""Reading the text and row files that users bring. docs/samples.md states the limits."""

import gzip
import io
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from crosstest.errors import InputError
from crosstest.system import sheets
from crosstest.system.bad_rows import BadRows, noted_in

MAX_RECORD = 32 * 2**20  # characters
MAX_DOCUMENT = 512 * 2**20  # characters in a file that has to be read whole; JSONL and Parquet are streamed
MAX_DEPTH = 100

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SPACE = re.compile(r"[\s\ufeff]*")
_FORMATS = "Write one JSON object a line, or one JSON array of objects."


class Row(NamedTuple):
    place: str  # "file:line", for messages
    fields: dict[str, Any]
    tabular: bool = False  # from a spreadsheet, where an empty cell is "" and a list is text


def well_formed(text: str) -> str:
    """Replace halves of surrogate pairs, which JSON can hold and UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def text_id(row: Row, key: str = "task_id") -> str:
    """A row's id as text, so that 7, 7.0 and "7" are one id."""
    value = row.fields.get(key)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    if value is None:
        raise InputError(f"{row.place}: there is no `{key}` among {', '.join(row.fields)[:200]}. Add that field.")
    if type(value) not in (str, int):
        raise InputError(f"{row.place}: `{key}` is {repr(value)[:60]}. Make it text or a whole number.")
    return str(value)


def read_text(path: Path) -> str:
    """The text of a file, with Unix line ends."""
    return _whole(path, _lines(path, MAX_DOCUMENT + 1))


def read_rows(path: Path, max_record: int = MAX_RECORD, bad: BadRows | None = None) -> Iterator[Row]:
    """The rows of a JSONL, JSON, Parquet, CSV, TSV or Excel file. The contents tell which, not the name.

    Given `bad`, a broken line of JSONL is noted there, and the lines after it are still read.
    """
    if (start := first_bytes(path)).startswith(b"PAR1"):
        return _parquet(path, max_record)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        table: Iterator[sheets.Line] | None = sheets.workbook(path)
    elif opening(path).startswith(("{", "[")):
        table = None
    else:
        table = sheets.delimited(path, lambda: _lines(path, max_record), max_record)
        if table is None and {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}:
            raise sheets.no_header(path)
    return (Row(*record, tabular=True) for record in sheets.records(table)) if table else _json(path, max_record, bad)


def first_bytes(path: Path) -> bytes:
    with _opened(path) as data:
        return data.peek(4)[:4]


def opening(path: Path) -> str:
    """The start of a text file, without white space."""
    return "".join("".join(islice(_lines(path, 100), 200)).replace("\ufeff", "").split())


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Check the path and that the file is whole.") from None


def _lines(path: Path, longest: int) -> Iterator[str]:
    """A file's lines. One that is longer than `longest` comes in pieces."""
    number = 1
    try:
        with _opened(path) as data, io.TextIOWrapper(data, json.detect_encoding(data.peek(4))) as text:
            while line := text.readline(longest):
                number += line.endswith("\n")
                yield line
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start)
        raise InputError(f"{path}:{number}: this is not UTF-8 or UTF-16 text. Save the file as UTF-8.") from None


def _whole(path: Path, lines: Iterable[str]) -> str:
    text = io.StringIO()
    for line in lines:
        text.write(line)
        if text.tell() > MAX_DOCUMENT:
            raise InputError(f"{path}: over {MAX_DOCUMENT:,} characters is too much to read whole. Use JSONL.")
    return text.getvalue()


def _json(path: Path, max_record: int, bad: BadRows | None) -> Iterator[Row]:
    lines, first = _lines(path, max_record + 1), True
    for number, line in enumerate(lines, 1):
        start = _skip(line, 0)
        if start == len(line) <= max_record:
            continue
        if first and (line.startswith("[", start) or line.strip() == "{"):
            yield from _values(path, _whole(path, chain([line], lines)), number, max_record)
        elif len(line) > max_record:
            raise _too_long(f"{path}:{number}", max_record)
        else:
            rows: list[Row] = []
            with noted_in(None if first and not line.startswith("{", start) else bad):  # it may be no JSON at all
                if line.startswith("[", start):
                    raise InputError(f"{path}:{number}: this is an array, not an object. {_FORMATS}")
                rows += _values(path, line.rstrip(), number, max_record)
            yield from rows
        first = False


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _values(path: Path, text: str, first_line: int, max_record: int) -> Iterator[Row]:
    """The objects in an array, or one after another, each decoded by `json`.

    ijson and json-stream give no line for a row. ijson also refuses NaN, and json-stream half a surrogate pair.
    """
    position = _skip(text, 0)
    in_array = text.startswith("[", position)
    one_line = in_array and "\n" not in text.strip()
    position = _skip(text, position + in_array)
    line, counted, number = first_line, 0, 0
    try:
        while not (text.startswith("]", position) if in_array else position == len(text)):
            if in_array and number:
                if not text.startswith(",", position):
                    raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
                position = _skip(text, position + 1)
            line, counted, number = line + text.count("\n", counted, position), position, number + 1
            place = f"{path}:{line} (row {number})" if one_line else f"{path}:{line}"
            row, end = _decode(place, text, position, max_record)
            yield row
            position = _skip(text, end)
        if in_array and (after := _skip(text, position + 1)) < len(text):
            raise json.JSONDecodeError("Text follows the array", text, after)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}:{first_line + error.lineno - 1}: not valid JSON at column {error.colno} "
            f"({error.msg.removesuffix(' at')}). {_FORMATS}"
        ) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def _decode(place: str, text: str, start: int, max_record: int) -> tuple[Row, int]:
    too_deep = f"{place}: this record is nested over {MAX_DEPTH} levels deep. Flatten it, or remove the deep field."
    try:
        value, end = _DECODER.raw_decode(text, start)
    except KeyError as error:
        raise InputError(f"{place}: the key {error} appears twice in one object. Keep one.") from None
    except RecursionError:
        raise InputError(too_deep) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise InputError(f"{place}: a number has too many digits. Write it as text.") from None
    if end - start > max_record:
        raise _too_long(place, max_record)
    if not isinstance(value, dict):
        raise InputError(f"{place}: {text[start:end][:40]!r} is not a JSON object. {_FORMATS}")
    if text.count("[", start, end) + text.count("{", start, end) > MAX_DEPTH and _is_too_deep(value):
        raise InputError(too_deep)
    if _ESCAPED_SURROGATE.search(text, start, end):
        value = json.loads(well_formed(json.dumps(value, ensure_ascii=False)))
    return Row(place, value), end


def _is_too_deep(value: dict[str, Any]) -> bool:
    level: list[Any] = [value]
    for _ in range(MAX_DEPTH):
        children = (parent.values() if type(parent) is dict else parent for parent in level)
        nesting = (siblings for siblings in children if not {dict, list}.isdisjoint(map(type, siblings)))
        level = [child for siblings in nesting for child in siblings if type(child) in (dict, list)]
    return bool(level)


def _too_long(place: str, max_record: int) -> InputError:
    return InputError(f"{place}: this record is longer than {max_record:,} characters. Shorten or remove it.")


def _parquet(path: Path, max_record: int) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            _object([(name, None) for name in file.schema_arrow.names])
            records = (record for batch in file.iter_batches(32) for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                yield _parquet_row(f"{path}: row {number}", record, max_record)
    except (pyarrow.ArrowException, UnicodeDecodeError) as error:
        raise InputError(f"{path}: cannot be read as Parquet ({error}). Check that the file is whole.") from None
    except KeyError as error:
        raise InputError(f"{path}: the column {error} appears twice. Keep one.") from None


def _parquet_row(place: str, record: dict[str, Any], max_record: int) -> Row:
    """With only the types that JSON has, so that a row is the same in either format."""
    characters = 0

    def plain(value: object) -> Any:
        nonlocal characters
        match value:
            case dict():
                return {key: plain(item) for key, item in value.items()}
            case list() | tuple():
                return [plain(item) for item in value]
            case None | int() | float():
                characters += 1
                return value
        text = value.decode() if isinstance(value, bytes) else str(value)
        characters += len(text)
        return text

    try:
        fields = plain(record)
    except UnicodeDecodeError:
        raise InputError(f"{place}: a column holds bytes that are not UTF-8 text. Remove that column.") from None
    if characters > max_record:
        raise _too_long(place, max_record)
    return Row(place, fields)
