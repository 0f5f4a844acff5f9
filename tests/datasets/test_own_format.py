import json
import re

import pytest
from stages import load_tasks

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError
from crosstest.records.views import write_view
from crosstest.results.folder import Folder

HEAD = 'def add(a, b):\n    """Add two numbers."""\n'
WHOLE = "def add(a, b):\n    return a + b\n"
ROW = {"task_id": "t", "prompt": HEAD, "test": "assert add(1, 2) == 3"}
CHECK = "def check(candidate):\n    assert candidate(1, 2) == 3\n"


@pytest.fixture
def read(tmp_path):
    def read(*changes, **settings):
        path = tmp_path / "tasks.jsonl"
        path.write_text("".join(json.dumps(ROW | change) + "\n" for change in changes))
        return read_tasks(Dataset(path=str(path), **settings))

    return read


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, {"entry_point": "add", "head": HEAD, "preamble": "", "reference": None}),
        ({"task_id": 7}, {"task_id": "7"}),
        ({"task_id": 7.0}, {"task_id": "7"}),
        ({"task_id": None, "id": 0}, {"task_id": "0"}),
        ({"reference": WHOLE}, {"reference": WHOLE}),
        ({"solution": WHOLE}, {"reference": WHOLE}),
        ({"reference": "", "packages": None}, {"reference": None, "packages": []}),
        ({"canonical_solution": "    return a + b\n"}, {"reference": HEAD + "    return a + b\n"}),
        ({"prompt": "def add(a, b):", "reference": "    return a + b\n"}, {"reference": WHOLE}),
        ({"prompt": HEAD.replace("\n", "\r\n")}, {"head": HEAD}),
        ({"prompt": "Write add(a, b).", "reference": WHOLE}, {"entry_point": "add", "head": ""}),
        ({"prompt": "Write add(a, b), without sum().", "test": "assert add(1, 2) == sum([3])"}, {"entry_point": "add"}),
        ({"reference": float("nan")}, {"reference": None}),
        ({"prompt": "Add.", "reference": WHOLE + "def spare(): pass"}, {"entry_point": "add"}),
        (
            {"prompt": f"import math\n\n@cache\ndef one():\n    return 1\n\n{HEAD}"},
            {"entry_point": "add", "preamble": "import math\n@cache\ndef one():\n    return 1\n"},
        ),
        (
            {"prompt": f'def negate(a):\n    """To do."""\n{HEAD}', "test": "assert add(1, negate(1)) == 0"},
            {"preamble": ""},
        ),
        ({"packages": "pandas>=2,<3"}, {"packages": ["pandas>=2,<3"]}),
        (
            {"test": None, "tests": ["assert add(0, 0) == 0", "assert add(1, 0)"]},
            {"test": "assert add(0, 0) == 0\nassert add(1, 0)"},
        ),
        ({"test": CHECK}, {"test": f"{CHECK}\n\ncheck(add)\n"}),
        ({"test": f"{CHECK}check(add)"}, {"test": f"{CHECK}check(add)"}),
        ({"test": f"{CHECK}def test_it(): check(add)"}, {"test": f"{CHECK}def test_it(): check(add)"}),
        (
            {"test": f"{CHECK}if __name__ == '__main__': check(add)"},
            {"test": f"{CHECK}if __name__ == '__main__': check(add)\n\n\ncheck(add)\n"},
        ),
        ({"test": "from solution import add; assert add(1, 1)"}, {"test": "pass; assert add(1, 1)"}),
        ({"difficulty": "easy", "examples": ["add(1, 1)"], "inputs": [[1, 2]]}, {"examples": []}),
    ],
)
def test_what_is_read(read, change, expected):
    (task,) = read(change)
    assert {name: getattr(task, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"task_id": "first"}, "'first' was already used at .*tasks.jsonl:1"),
        ({"task_id": None}, "task_id"),
        ({"task_id": True}, "task_id"),
        ({"test": None}, "no 'test'"),
        ({"prompt": " "}, "prompt is empty"),
        ({"prompt": 3}, "prompt: .*string"),
        ({"prompt": "Add two numbers."}, "no 'entry_point'"),
        ({"entry_point": "add()"}, "entry_point is 'add\\(\\)'"),
        ({"refrence": WHOLE}, "Did you mean 'reference'"),
        ({"Packages": ["numpy"]}, "Did you mean 'packages'"),
        ({"packages": ["--pre numpy"]}, "not a PyPI requirement"),
        ({"packages": "numpy, pandas"}, "not a PyPI requirement"),
        ({"image": "quiskit"}, "'qiskit'"),
        ({"time_limit": 0}, "time_limit"),
        ({"reference": "def add(a, b:\n"}, "reference is not valid Python"),
        ({"prompt": "Add.", "entry_point": "add", "reference": "def plus(): pass"}, "reference does not define add"),
        ({"reference": "def plus(a, b):\n    return a + b"}, "reference does not define add"),
        ({"prompt": HEAD + "Be brief!", "reference": "    return a + b"}, "prompt is not valid Python"),
        ({"reference": "return a + b"}, "reference does not define add"),
        ({"test": "assert add(1, 2) = 3"}, "test is not valid Python"),
        ({"test": ""}, "nothing in it that runs uses add"),
        ({"test": "assert 1 + 2 == 3"}, "nothing in it that runs uses add"),
        ({"test": "def verify():\n    assert add(1, 2) == 3"}, "nothing in it that runs uses add"),
        ({"test": "if __name__ == '__main__':\n    assert add(1, 2) == 3"}, "nothing in it that runs uses add"),
        ({"test": "assert add(1, 2)\ndef edges():\n    assert add(0, 0) == 0"}, "from its line 2 would never run"),
        ({"test": "add(1, 2) == 3"}, "asserts nothing"),
        ({"test": "def test_add():\n    add(1, 2)\n    assert True"}, "asserts nothing"),
        ({"test": "assert (add(1, 2) == 3, 'no')"}, "asserts a tuple"),
        ({"test": WHOLE + "assert add(1, 2) == 3"}, "defines add itself"),
    ],
)
def test_what_is_refused_with_its_line(read, change, said):
    with pytest.raises(InputError, match=f"tasks.jsonl:2: .*{said}"):
        read({"task_id": "first"}, change)


def test_an_empty_file_is_refused(read):
    with pytest.raises(InputError, match="no task in this file"):
        read()


def test_the_studys_packages_join_each_tasks(read):
    tasks = read({"packages": ["sympy"]}, {"task_id": 2}, packages=["attrs"])
    assert [task.packages for task in tasks] == [["attrs", "sympy"], ["attrs"]]


def test_our_own_tasks_file_reads_back_the_same(read, tmp_path):
    tasks = [*read({"test": CHECK, "time_limit": 2}), *read_tasks(Dataset(benchmark="starter"))]
    write_view(tmp_path / "again.jsonl", tasks)
    assert read_tasks(Dataset(path=str(tmp_path / "again.jsonl"))) == tasks


@pytest.mark.parametrize(("asked", "meant"), [("starter/clam", "starter/clamp"), ("median", "starter/median")])
def test_an_unknown_id_stops_the_first_stage(tmp_path, asked, meant):
    with pytest.raises(
        InputError, match=re.escape(f"datasets.d.tasks: there is no task {asked!r}. Did you mean {meant!r}")
    ):
        load_tasks(Folder(tmp_path), "d", Dataset(benchmark="starter", tasks=[asked]))
