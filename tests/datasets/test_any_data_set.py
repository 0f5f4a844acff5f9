"""Folders, patterns, other data sets' columns, data files, listed calls and bad rows."""

import json

import pytest

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError
from crosstest.judge.case_lists import is_protected
from crosstest.judge.runner import Runner
from crosstest.plan.fingerprints import source_hash
from crosstest.sandbox.settings import Execution

ROW = {"prompt": "Write f(n).", "entry_point": "f", "test": "assert f(1) == 2", "time_limit": 20}
MBPP = {"task_id": 1, "code": "def f(n):\r\n\treturn 2*n", "test_list": ["assert math.isclose(f(1), 2)"]}
KODCODE = "from solution import g, f\ndef test_it():\n    assert f(1) == g(2)"


def read(path, *rows, **settings):
    path.write_text("".join(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows))
    return read_tasks(Dataset(path=str(path), **settings))


def test_a_folder_or_a_pattern_with_a_data_file(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    read(tmp_path / "b.jsonl", ROW | {"task_id": 1, "files": ["a.csv"]})
    read(tmp_path / "c.jsonl", ROW | {"task_id": 2})
    for path in (tmp_path, tmp_path / "*.jsonl"):
        assert [task.task_id for task in read_tasks(Dataset(path=str(path)))] == ["1", "2"]
    before = source_hash(str(tmp_path / "b.jsonl"))
    (tmp_path / "a.csv").write_text("changed")
    assert source_hash(str(tmp_path / "b.jsonl")) != before


def test_bad_rows_are_named_together(tmp_path):
    rows = (
        ROW | {"task_id": 1, "test": "pass"},
        "{broken",
        ROW | {"task_id": 3},
        ROW | {"id": 4, "files": ["../x"]},
        ROW,
    )
    with pytest.raises(InputError) as caught:
        read(tmp_path / "t", *rows)
    assert [line.split(":")[1] for line in str(caught.value).split("\n")] == ["1", "2", "4", "5"]


@pytest.mark.parametrize(
    ("row", "columns"),
    [
        (MBPP | {"prompt": "Double n.", "test_imports": ["import math"]}, {}),
        (MBPP | {"text": "Double n.", "test_setup_code": "import math"}, {}),
        (
            {"question": "?", "input_output": '{"fn_name": "f", "inputs": [[1]], "outputs": [[2]]}'},
            {"prompt": "question"},
        ),
        ({"q": "?", "solution": "def g(n): return n\ndef f(n): return 2", "test": KODCODE}, {"prompt": "q"}),
        (ROW | {"id": 1, "test": [{"arguments": [1], "result": 2}]}, {}),
    ],
)
def test_other_layouts(tmp_path, row, columns):
    (task,) = read(tmp_path / "t", row, columns=columns)
    assert (task.entry_point, task.has_test, is_protected(task)) == ("f", True, "q" not in row)


def test_a_program_finds_its_files_and_they_are_in_the_key(tmp_path):
    calls = {"test": [{"arguments": [1], "result": [[2]]}]}
    rows = [ROW | calls | {"id": text, "files": {"data/n.txt": text}} for text in "23"]
    with Runner(tmp_path / "store", Execution(), 1) as runner:
        program = "def f(n): return [(int(open('data/n.txt').read()),)]"
        found = [runner.matrix(task, 0, [program], []).result().hidden[0] for task in read(tmp_path / "t", *rows)]
    assert [each.verdict for each in found] == ["passed", "failed"]
