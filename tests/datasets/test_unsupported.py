import json

import pytest

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError

FUNCTION = {"task_id": "t", "prompt": 'def add(a, b):\n    """Add."""\n', "test": "assert add(1, 2) == 3"}
PAIR = {"input": "1 2\n", "output": "3\n"}
SCRIPT = {"task_id": "t", "prompt": "Print the sum.", "tests": [PAIR]}


def read(tmp_path, row):
    path = tmp_path / "tasks.jsonl"
    path.write_text(json.dumps(row) + "\n")
    return read_tasks(Dataset(path=str(path)))


@pytest.mark.parametrize("task", [FUNCTION, SCRIPT])
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("data_files", {"data.csv": "1,2\n"}),
        ("attachments", ["data.csv"]),
        ("Files", "data.csv"),
        ("language", "rust"),
        ("language", " GNU C11 (64)"),
        ("lang", "Kotlin"),
        ("setup_code", "LIMIT = 3"),
        ("requirements", ["pandas>=2"]),
        ("env", {"MODE": "fast"}),
        ("interactive", True),
    ],
)
def test_a_field_that_cannot_be_honoured_is_refused(tmp_path, task, name, value):
    with pytest.raises(InputError, match=rf"tasks.jsonl.*1: {name} is .*, but crosstest"):
        read(tmp_path, task | {name: value})


@pytest.mark.parametrize(
    "fields",
    [
        {"language": "Python 3"},
        {"language": "en"},
        {"language": "Japanese"},
        {"files": []},
        {"files": None},
        {"files": 2},
        {"setup_code": ""},
        {"requirements": ["It must be fast."]},
        {"requirements": ["numpy"], "packages": ["numpy"]},
        {"env": "production"},
        {"interactive": False},
        {"files": ["data.csv"], "left_out": "It needs a file."},
    ],
)
def test_a_field_that_asks_for_nothing_is_let_through(tmp_path, fields):
    assert [task.task_id for task in read(tmp_path, FUNCTION | fields)] == ["t"]


def test_the_files_of_one_test_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"tests\.1\.files is"):
        read(tmp_path, SCRIPT | {"tests": [PAIR, PAIR | {"files": {"a.txt": "1"}}]})


def test_a_function_is_not_judged_as_a_script(tmp_path):
    with pytest.raises(InputError, match="entry_point names a function"):
        read(tmp_path, SCRIPT | {"entry_point": "add"})
