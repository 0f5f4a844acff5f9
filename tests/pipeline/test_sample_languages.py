import json

import pytest

from crosstest.errors import InputError
from crosstest.extraction.other_languages import in_other_language
from crosstest.generation.models import Model
from crosstest.pipeline.import_samples import check_samples
from crosstest.records.tasks import Task

CPP = "#include <iostream>\nint main() {\n    std::cout << 3;\n}\n"
PYTHON = "def add(a, b):\n    return a + b\n"


@pytest.mark.parametrize(
    ("text", "other"),
    [
        (CPP, True),
        (CPP.replace("\n", "\r\n"), True),
        (f"Here it is:\n```\n{CPP}```\nIt prints 3.", True),
        ("    return a + b;\n}\n", True),
        ("public class Main { public static void main(String[] a) { System.out.println(3); } }", True),
        ("const add = (a, b) => a + b;", True),
        ("def add(a, b)\n  a + b\nend", True),
        (PYTHON, False),
        ("    return {\n        'sum': a + b,\n    }\n", False),
        ("table = {\n    1: 2,\n}\nprint(table)", False),
        (f"```cpp\n{CPP}```\nIn Python:\n```python\n{PYTHON}```", False),
        (f"```java\n{PYTHON}```", False),
        (f"<think>\n{CPP}", False),
        ("I cannot help with that.", False),
    ],
)
def test_other_languages_are_told_from_python(text, other):
    assert in_other_language(text) is other


def check(tmp_path, others, pythons, **fields):
    path = tmp_path / "samples.jsonl"
    rows = [{"task_id": "t", "solution": text, **fields} for text in [CPP] * others + [PYTHON] * pythons]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    task = Task(task_id="t", prompt="", entry_point="add", test="")
    return check_samples(Model(engine="files", samples=str(path)), {"mine": [task]})


@pytest.mark.parametrize(("others", "pythons"), [(1, 0), (2, 1), (5, 20)])
def test_a_file_for_another_language_is_refused(tmp_path, others, pythons):
    with pytest.raises(InputError, match=f"samples.jsonl.*1: {others} of the {others + pythons} samples"):
        check(tmp_path, others, pythons)


@pytest.mark.parametrize(
    ("language", "message"), [("Java", "is Java, but t of mine asks for Python"), ("Rust", "has the language 'Rust'")]
)
def test_a_row_that_names_another_language_is_refused(tmp_path, language, message):
    with pytest.raises(InputError, match=message):
        check(tmp_path, 0, 1, lang=language)


@pytest.mark.parametrize(("others", "pythons", "fields"), [(1, 1, {}), (5, 95, {}), (3, 0, {"language": "python"})])
def test_a_models_own_slips_are_scored(tmp_path, others, pythons, fields):
    assert check(tmp_path, others, pythons, **fields) == []
