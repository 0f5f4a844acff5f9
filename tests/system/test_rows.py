"""The same rows in every encoding and container, and a message with the place for everything else."""

import gzip
import json
from datetime import date

import pyarrow
import pyarrow.parquet
import pytest

from crosstest.errors import InputError
from crosstest.system import rows
from crosstest.system.rows import Row, read_rows, read_text, text_id

ROWS = [{"task_id": "é/1", "code": "a\u2028b\x85 🙂\r\n"}, {"task_id": "2", "code": ""}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
FILES = {
    "plain": LINES.encode(),
    "escaped": "\n".join(map(json.dumps, ROWS)).encode(),
    "BOM": LINES.encode("utf-8-sig"),
    "files joined, each with a BOM": b"".join(f"{line}\n".encode("utf-8-sig") for line in LINES.split("\n")),
    "CRLF": LINES.replace("\n", "\r\n").encode(),
    "CR": LINES.replace("\n", "\r").encode(),
    "UTF-16": LINES.encode("utf-16"),
    "UTF-16 with no BOM": LINES.encode("utf-16-be"),
    "blank lines": ("\n \n" + LINES.replace("\n", "\n\t\n")).encode(),
    "gzip": gzip.compress(LINES.encode("utf-16")),
    "array": json.dumps(ROWS).encode(),
    "indented array": ("\n" + json.dumps(ROWS, indent=2)).encode("utf-8-sig"),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS).encode(),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my rows"


@pytest.mark.parametrize("kind", FILES)
def test_the_same_rows(kind, path):
    path.write_bytes(FILES[kind])
    assert [row.fields for row in read_rows(path)] == ROWS


def test_parquet(path):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row | {"code": row["code"].encode()} for row in ROWS]), path)
    assert list(read_rows(path)) == [Row(f"{path}: row 1", ROWS[0]), Row(f"{path}: row 2", ROWS[1])]


def test_parquet_types_that_json_lacks(path):
    pairs = pyarrow.array([[("a", b"b")]], pyarrow.map_(pyarrow.string(), pyarrow.binary()))
    columns = {"day": [date(2025, 3, 4)], "pairs": pairs, "tests": [[{"n": 2**62 + 1, "ok": True, "x": None}]]}
    pyarrow.parquet.write_table(pyarrow.table(columns), path)
    assert next(read_rows(path)).fields == {"day": "2025-03-04", "pairs": [["a", "b"]], "tests": columns["tests"][0]}


@pytest.mark.parametrize(
    ("value", "message"), [(b"\xff", "a column holds bytes"), (b"x" * 51, "this record is longer")]
)
def test_a_fault_in_parquet_is_named_with_its_row(value, message, path):
    pyarrow.parquet.write_table(pyarrow.table({"a": [b"", value]}), path)
    with pytest.raises(InputError, match=f"row 2: {message}"):
        list(read_rows(path, max_record=50))


@pytest.mark.parametrize("text", ["%s", "[%s]"])
def test_numbers_as_python_writes_them(text, path):
    row = {"long": 10**400 + 1, "infinite": float("-inf"), "tenth": 0.1}
    path.write_text(text % json.dumps(row))
    assert next(read_rows(path)).fields == row


def nested(depth):
    return b'{"a": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{}\n\n{"a": 1', r":3: not valid JSON"),
        (b"{}\n{'a': 1}\n", r":2: not valid JSON"),
        (b"{}\n{},\n", r":2: not valid JSON"),
        (b"some words\n", r":1: not valid JSON"),
        (b"{}\nnull\n", r":2: 'null' is not a JSON object"),
        (b"{}\n[{}]\n", r":2: this is an array"),
        (b"[\n{},\n3\n]", r":3: '3' is not a JSON object"),
        (b"[{}, 3]", r":1 \(row 2\): '3' is not"),
        (b"[\n{}\n{}]", r":3: not valid JSON"),
        (b"[\n{},\n{}", r":3: not valid JSON"),
        (b"[{}]\n[{}]", r":2: not valid JSON"),
        (b'{}\n{"a": {"b": 1, "b": 2}}', r":2: the key 'b' appears twice"),
        (b'{}\n{"a": "caf\xe9"}', r":2: this is not UTF-8"),
        (b'[\n{},\n{"a": "caf\xe9"}]', r":3: this is not UTF-8"),
        (b"{}\n" * 9000 + b'{"a": "caf\xe9"}', r":9001: this is not UTF-8"),
        ("{}\n".encode("utf-16")[:-1], r"not UTF-8 or UTF-16"),
        (b'{"a": ' + b"9" * 5000 + b"}", r":1: a number has too many digits"),
        (nested(101), r":1: this record is nested over 100"),
        (nested(200_000), r":1: this record is nested over 100"),
        (gzip.compress(LINES.encode())[:-12], r"cannot be read"),
        (b"PAR1 and no more", r"cannot be read as Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_place(data, message, path):
    path.write_bytes(data)
    with pytest.raises(InputError, match=message) as error:
        list(read_rows(path))
    assert str(error.value).startswith(str(path))


def test_the_deepest_record_allowed(path):
    path.write_bytes(nested(100))
    assert len(list(read_rows(path))) == 1


@pytest.mark.parametrize("text", ['{}\n{"a": "%s"}\n', '[{},\n{"a": "%s"}]'])
def test_a_record_past_the_limit(text, path):
    path.write_text(text % ("x" * 100))
    with pytest.raises(InputError, match=":2: this record is longer than 50"):
        list(read_rows(path, max_record=50))


def test_a_document_past_the_limit(path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_DOCUMENT", 10)
    path.write_text("x" * 11)
    with pytest.raises(InputError, match="too much to read whole"):
        read_text(path)


def test_a_missing_file(path):
    with pytest.raises(InputError, match="No such file"):
        list(read_rows(path))


def test_half_a_surrogate_pair_is_replaced(path):
    path.write_text(r'{"a": ["\ud83d", "\ud83d\ude42"]}')
    assert next(read_rows(path)).fields == {"a": ["\ufffd", "🙂"]}


def test_ids():
    assert [text_id(Row("", {"task_id": value})) for value in (7, 7.0, "7", "07")] == ["7", "7", "7", "07"]
    for value in (True, 1.5, None, [7]):
        with pytest.raises(InputError, match="task_id"):
            text_id(Row("", {"task_id": value}))
