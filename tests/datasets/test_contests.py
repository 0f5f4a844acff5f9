import base64
import json
import pickle
import zlib
from collections import Counter

import pandas as pd
import pytest
from lab import write_rows

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError
from crosstest.extraction.programs import extract_program
from crosstest.judge.runner import Runner
from crosstest.records.cases import InputOutput
from crosstest.records.views import write_view
from crosstest.sandbox.settings import Execution
from crosstest.store.cases import listed_cases
from crosstest.system.rows import read_rows


def tasks_in(path, **settings):
    return read_tasks(Dataset(path=str(path), **settings))


def livecodebench_row(private):
    public = json.dumps([{"input": "1", "output": "2"}])
    packed = base64.b64encode(zlib.compress(pickle.dumps(private))).decode()
    return {
        "question_id": "q",
        "question_content": "Double.",
        "public_test_cases": public,
        "private_test_cases": packed,
    }


def test_private_tests_are_read_and_kept_out_of_the_task(tmp_path):
    [task] = tasks_in(write_rows(tmp_path / "t", [livecodebench_row(json.dumps([{"input": "SECRET", "output": "x"}]))]))
    assert "SECRET" not in task.model_dump_json()
    assert [each.input for each in listed_cases(task)] == ["1", "SECRET"]
    assert task.public == [InputOutput("1", "2")]
    write_view(tmp_path / "again", [task])
    assert tasks_in(tmp_path / "again") == [task]


def test_a_pickle_of_anything_but_a_string_is_refused_unloaded(tmp_path):
    class Marking:
        def __reduce__(self):
            return (tmp_path / "loaded").touch, ()

    with pytest.raises(InputError, match="something other than one string"):
        tasks_in(write_rows(tmp_path / "t", [livecodebench_row(Marking())]))
    assert not (tmp_path / "loaded").exists()


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("livecodebench_v6_rows", {"script": 112, "function": 63}),
        ("apps_rows", {"script": 138, "function": 12}),
        ("codecontests_tasks", {"script": 73}),
        ("BigCodeBench", {"function": 1140}),
    ],
)
def test_the_public_rows_are_read(data, name, kinds):
    assert Counter(task.kind for task in tasks_in(data / f"{name}.jsonl.gz")) == kinds


def test_the_hubs_codecontests(tmp_path):
    tests = {
        name: {"input": [f"{n}\n"], "output": ["y\n"]} for n, name in enumerate(("public", "private", "generated"))
    }
    row = {"name": "A", "description": "Say y.", **{f"{name}_tests": pairs for name, pairs in tests.items()}}
    pd.DataFrame([row]).to_parquet(tmp_path / "test.parquet")
    [task] = tasks_in(tmp_path / "test.parquet")
    assert (task.test.count, task.public, task.time_limit) == (3, [InputOutput("0\n", "y\n")], 10)


def test_the_instruct_split_changes_only_what_the_model_sees(data):
    complete, instruct = (
        read_tasks(Dataset(benchmark="bigcodebench-hard", split=split))[0] for split in ("complete", "instruct")
    )
    assert "You should write self-contained code" in instruct.prompt and '"""' not in instruct.head
    assert instruct.model_copy(update={"prompt": complete.prompt, "head": complete.head}) == complete
    with pytest.raises(InputError, match="is for BigCodeBench"):
        read_tasks(Dataset(benchmark="humaneval", split="instruct"))


def test_livecodebenchs_published_verdicts_hold(data, tmp_path):
    tasks = {task.task_id: task for task in tasks_in(data / "livecodebench_v6_rows.jsonl.gz")}
    stem = "livecodebench_Gemma-2-9b-Ins"
    codes = {
        row["question_id"]: row["code_list"]
        for row in (each.fields for each in read_rows(data / f"{stem}_eval_all.json.gz"))
    }
    known = [row.fields for row in read_rows(data / f"{stem}_expected.jsonl.gz")][::23]
    with Runner(tmp_path, Execution()) as runner:
        for row in known:
            task = tasks[row["question_id"]]
            program = extract_program(task, codes[task.task_id][row["index"]], "solution")
            passed = all(cell.verdict == "passed" for cell in runner.hidden(task, program).result())
            assert passed == (row["expect"] == "pass"), row


def test_leetcodes_programs_get_the_built_in_pow_and_its_prompts_do_not_change(data, tmp_path):
    task = read_tasks(Dataset(benchmark="leetcode"))[0]
    assert "del pow" not in task.preamble
    with Runner(tmp_path, Execution()) as runner:
        [cell] = runner.cells(task, "Solution = lambda: pow(2, 10, 7)", ["assert Solution() == 2"]).result()
    assert cell.verdict == "passed"
