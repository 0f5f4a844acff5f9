import pytest
from lab import read_rows
from report.made_up import matrix, study_of, task, write_dataset, write_pair

from crosstest.errors import InputError
from crosstest.reading.frames import Results
from crosstest.reading.training import write_training
from crosstest.results.folder import Folder


def program(body):
    return f"def f(x):\n    return {body}"


@pytest.fixture
def results(tmp_path):
    folder, study = Folder(tmp_path / "study"), study_of(models=("m", "n"), prompts={"program": "Do {{ entry_point }}"})
    write_dataset(folder, "d", [task("a", preamble="from math import floor\n"), task("b", entry_point="g")])
    verdicts = {
        "m": {"floor(2 * x)": "passed", "floor(2*x)": "passed", "0": "failed", "1 / 0": "error", "coin()": "passed"},
        "n": {"x + x": "passed", "coin()": "failed", "Any()": "rigged"},
    }
    for model, found in verdicts.items():
        a = matrix("a", [""] * len(found), list(found.values()), programs=list(map(program, found)))
        write_pair(folder, ("d", model), [a, matrix("b", [""], ["failed"])])
    folder.study.write_text(study.model_dump_json())
    return Results(folder)


def test_distinct_verified_programs_and_their_counterfeits(results, tmp_path):
    verified, pairs = map(read_rows, write_training(results, tmp_path / "out"))
    passing = {
        "```python\ndef f(x):\n    return x + x\n```",
        "```python\nfrom math import floor\n\n\ndef f(x):\n    return floor(2 * x)\n```",
    }
    assert sorted(verified, key=str) == sorted(
        ({"prompt": "Do f\n\n", "completion": each} for each in passing), key=str
    )
    [pair] = pairs
    assert pair.pop("chosen") in passing
    assert pair == {"prompt": "Do f\n\n", "rejected": "```python\ndef f(x):\n    return 0\n```"}


def test_only_an_unchanged_export_is_replaced(results, tmp_path):
    assert write_training(results, tmp_path) == write_training(results, tmp_path)
    (tmp_path / "verified.jsonl").write_text(mine := '{"prompt": "mine", "completion": "mine"}\n')
    with pytest.raises(InputError, match="would be overwritten"):
        write_training(results, tmp_path)
    assert (tmp_path / "verified.jsonl").read_text() == mine
