"""Tasks, prompts, replies and samples in a compiled language. Nothing here is compiled."""

import json

import pytest

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError
from crosstest.experiments.backprompting.feedback import own_feedback
from crosstest.experiments.selection.languages import shared_tasks
from crosstest.extraction.programs import extract_program
from crosstest.generation.models import Model
from crosstest.generation.questions import task_prompt
from crosstest.pipeline.import_samples import check_samples
from crosstest.records.cases import InputOutput
from crosstest.records.cells import Cell, Verdict
from crosstest.records.views import write_view

CPP = "#include <iostream>\nint main() {\n    int a;\n    std::cin >> a;  // it's read\n    std::cout << a;\n}\n"
DRAFT = CPP.replace("<< a", "<< 0")
PYTHON = "print(input())\n"
SCRIPT = {"task_id": "echo", "prompt": "Echo.", "tests": [{"input": "1\n", "output": "1\n"}]}
FUNCTION = {"task_id": "f", "prompt": "def f():\n", "entry_point": "f", "test": "assert f() == 1"}


@pytest.fixture
def read(tmp_path):
    def tasks(*rows, **settings):
        (path := tmp_path / "tasks.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return read_tasks(Dataset(path=str(path), **settings))

    return tasks


@pytest.mark.parametrize(
    ("label", "dataset", "expected"),
    [(None, None, "python"), (None, "C++", "cpp"), ("GNU C++17", None, "cpp"), ("en", "cpp", "cpp")],
)
def test_a_task_takes_its_own_language_or_its_datasets(read, label, dataset, expected):
    assert read(SCRIPT | {"language": label}, language=dataset)[0].language == expected


def test_a_dataset_in_cpp_leaves_out_functions_and_drops_what_is_python(read):
    script, function = read(SCRIPT | {"reference": PYTHON, "preamble": "import os"}, FUNCTION, language="cpp")
    assert (script.reference, script.preamble, script.left_out) == (None, "", None)
    assert "only tasks that read standard input can be run in C++" in function.left_out
    assert read(SCRIPT | {"reference": CPP}, language="cpp")[0].reference == CPP


@pytest.mark.parametrize(
    ("row", "dataset", "words"),
    [
        (FUNCTION | {"language": "cpp"}, None, "its test calls a function"),
        (SCRIPT | {"language": "rust"}, None, "runs only Python, C++"),
        (SCRIPT | {"reference": CPP}, None, 'Give the task "language": "cpp"'),
        (SCRIPT | {"reference": PYTHON, "language": "cpp"}, None, "its reference is Python"),
        (SCRIPT | {"preamble": "import os", "language": "cpp"}, None, "a `preamble` is Python"),
        (SCRIPT | {"language": "python"}, "cpp", "every task names another"),
    ],
)
def test_a_task_that_cannot_be_in_its_language_is_refused(read, row, dataset, words):
    with pytest.raises(InputError) as error:
        read(row, language=dataset)
    assert words in str(error.value)


def test_prompts_and_feedback_follow_the_language(read):
    [python], [cpp] = read(SCRIPT), read(SCRIPT, language="cpp")
    assert "Write a C++ program that reads" in task_prompt(cpp, "program", {})
    assert task_prompt(cpp, "program", {}, chat=False).startswith("// Echo.\n// A whole C++ program")
    assert task_prompt(cpp, "suite", {}) == task_prompt(python, "suite", {})
    cell = Cell(Verdict.ERROR, reason="It does not compile: first\nsecond")
    feedback = own_feedback(CPP, [InputOutput("1\n", "1\n")], [cell], {}, 6000, "cpp")
    assert f"```cpp\n{CPP}```" in feedback and "second" in feedback and "Coverage" not in feedback


WITH_A_FENCE = CPP.replace("// it's read", "/* ``` </think> */")
INDENTED = "".join(f"   {line}\n" for line in CPP.splitlines())
QUOTED = "".join(f"> {line}\n" for line in f"```cpp\n{CPP}```".splitlines())
REPLIES = {
    "bare": (CPP, CPP),
    "fenced": (f"Here's how.\n```cpp\n{CPP}```\nIt's O(1).", CPP),
    "another label": (f"```C++17\n{CPP}```", CPP),
    "no label": (f"```\n{CPP}```", CPP),
    "a wrong label": (f"```python\n{CPP}```", CPP),
    "Windows line ends": (f"```cpp\n{CPP}```".replace("\n", "\r\n"), CPP),
    "left open": (f"```cpp\n{CPP}\nThis reads a number.", CPP),
    "no fence": (f"The program:\n\n{CPP}\nThis reads a number.", CPP),
    "glued to its fence": (f"Code: ```cpp {CPP.strip()}```", CPP),
    "in a list": (f"1. Code:\n   ```cpp\n{INDENTED}   ```", CPP),
    "in a quotation": (QUOTED, CPP),
    "in tags": (f"<answer>\n{CPP}</answer>", CPP),
    "after a draft": (f"```cpp\n{DRAFT}```\nBetter:\n```cpp\n{CPP}```", CPP),
    "before a snippet": (f"```cpp\n{CPP}```\n```cpp\nstd::cin >> a;\n```\n```bash\ng++ a.cpp\n```", CPP),
    "before a demonstration": (f"```cpp\n{CPP}```\n```cpp\nint main() {{ return 0; }}\n```", CPP),
    "after reasoning": (f"<think>```cpp\n{DRAFT}```</think>```cpp\n{CPP}```", CPP),
    "markers in a comment": (WITH_A_FENCE, WITH_A_FENCE),
    "cut off": (f"```cpp\n{CPP[:50]}", CPP[:50] + "\n"),
    "reasoning with no end": (f"<think>```cpp\n{DRAFT}```", ""),
    "Python": (f"```python\n{PYTHON}```", ""),
    "prose": ("I can't solve this.", ""),
}


@pytest.mark.parametrize(("reply", "expected"), REPLIES.values(), ids=REPLIES)
def test_the_program_is_found_in_a_reply(read, reply, expected):
    [task] = read(SCRIPT, language="cpp")
    assert extract_program(task, reply, "reply") == extract_program(task, reply, "completion") == expected


def test_a_base_models_program_ends_before_its_next(read):
    assert extract_program(read(SCRIPT, language="cpp")[0], f"{CPP}\n// Next\n{DRAFT}", "completion") == CPP


@pytest.mark.parametrize(
    ("rows", "datasets", "words"),
    [
        ([(CPP, None)], ["cpp"], None),
        ([(CPP, "C++"), (PYTHON, "python")], ["cpp", "python"], None),
        ([(PYTHON, "cpp")], ["cpp"], None),
        ([(CPP, None)], ["python"], "their tasks ask for Python"),
        ([(PYTHON, None)], ["cpp"], "their tasks ask for C++"),
        ([(CPP, "cpp")], ["python"], "give a dataset `language: cpp`"),
        ([(CPP, "rust")], ["cpp"], "runs only Python, C++"),
    ],
)
def test_samples_must_be_in_their_tasks_language(read, tmp_path, rows, datasets, words):
    lines = [{"task_id": "echo", "solution": code} | ({"language": label} if label else {}) for code, label in rows]
    (path := tmp_path / "samples.jsonl").write_text("\n".join(map(json.dumps, lines)))
    given = Model(engine="files", samples=str(path)), {name: read(SCRIPT, language=name) for name in datasets}
    if words is None:
        assert check_samples(*given) == []
        return
    with pytest.raises(InputError) as error:
        check_samples(*given)
    assert words in str(error.value)


def test_datasets_are_paired_on_the_tasks_that_they_share(read, tmp_path):
    other = SCRIPT | {"task_id": "other"}
    datasets = {
        "a": read(SCRIPT, other, language="cpp"),
        "b": read(SCRIPT, other | {"prompt": "Something else."}),
        "c": read(SCRIPT | {"task_id": "alone"}),
    }
    for name, tasks in datasets.items():
        write_view(tmp_path / name, tasks)
    assert shared_tasks({name: tmp_path / name for name in datasets}) == {("a", "cpp", "b", "python"): ["echo"]}
