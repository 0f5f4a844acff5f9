import base64
import json
import pickle
import zlib
from collections import Counter

import pandas as pd
import pytest
from lab import write_rows

from crosstest.datasets.livecodebench import FILES
from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError
from crosstest.extraction.programs import extract_program
from crosstest.judge.runner import Runner, outcome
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
            assert outcome(task, runner.hidden(task, program).result()).official == (row["expect"] == "pass"), row


def test_leetcodes_programs_get_the_built_in_pow_and_its_prompts_do_not_change(data, tmp_path):
    task = read_tasks(Dataset(benchmark="leetcode"))[0]
    assert "del pow" not in task.preamble
    with Runner(tmp_path, Execution()) as runner:
        [cell] = runner.cells(task, "Solution = lambda: pow(2, 10, 7)", ["assert Solution() == 2"]).result()
    assert cell.verdict == "passed"


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with Runner(tmp_path_factory.mktemp("store"), Execution(), 1) as opened:
        yield opened


def apps_row(inputs, outputs, question="Solve it.", starter_code="", **more):
    tests = json.dumps({"inputs": inputs, "outputs": outputs, **more}).replace('"HUGE"', "1" + "0" * 5000)
    return {"problem_id": 1, "question": question, "input_output": tests, "starter_code": starter_code}


def contest_row(tests, question="Solve it.", name=None, question_id="q"):
    return {
        "question_id": question_id,
        "question_content": question,
        "public_test_cases": json.dumps([{"input": given, "output": out} for given, out in tests]),
        "starter_code": f"class Solution:\n    def {name}(self, n):" if name else "",
        "metadata": json.dumps({"func_name": name}),
    }


SORTING = apps_row(["2 1", "1 2", "4 3"], ["1 2", "1 2", "3 4"])
THIRDS = contest_row([("1", "0.33333"), ("3", "1.0")], "Answers within 10^-5 are accepted.", "f")
WRAPPED = apps_row([[1], [2]], [[2], [3]], starter_code="def f(n):", fn_name="f")
METHOD = "class Solution:\n    def f(self, n):\n        return {}\n"


@pytest.mark.parametrize(
    ("row", "reply", "letters", "official"),
    [
        (SORTING, "print(*sorted(input().split()))", "ppp", True),
        (SORTING, "print(input())", "fpf", True),
        (SORTING, "print(2, 1)", "fff", False),
        (SORTING, "print(0)", "fss", False),
        (THIRDS, METHOD.format("n / 3"), "pp", False),
        (THIRDS, METHOD.format("1 / 3"), "pf", False),
        (WRAPPED, "def f(n): return n + 1", "pp", True),
        (WRAPPED, METHOD.format("n + 1"), "pp", True),
        (WRAPPED, f"Here:\n```python\n{METHOD.format('g(n)')}def g(n): return n + 1\n```", "pp", True),
        (WRAPPED, METHOD.format("f(n)") + "def f(n): return n + 1", "pp", True),
        (WRAPPED, METHOD.format("n"), "fs", False),
        (WRAPPED, "def f(n): return [n + 1]", "ff", True),
        (apps_row([[1]], [[1, 2]], fn_name="f"), "def f(n): return n", "f", True),
        (apps_row([["HUGE"]], [["HUGE"]], fn_name="f"), "def f(n): return int(str(n))", "p", True),
        (apps_row(["5000"], [["HUGE"]]), "print(10 ** int(input()))", "p", True),
        (contest_row([("5000", "1" + "0" * 5000)]), "print(10 ** int(input()))", "p", True),
        (contest_row([("5000", "1" + "0" * 5000)], name="f"), METHOD.format("int('1' + '0' * n)"), "p", True),
    ],
)
def test_both_verdicts_are_found_and_stored(tmp_path, runner, row, reply, letters, official):
    [task] = tasks_in(write_rows(tmp_path / "t", [row]))
    for _ in range(2):
        found = outcome(task, runner.hidden(task, extract_program(task, reply, "solution")).result())
        assert (found.inputs, found.passed, found.official) == (letters, set(letters) == {"p"}, official)


def test_a_public_example_has_the_statements_leeway(tmp_path, runner):
    [task] = tasks_in(write_rows(tmp_path / "t", [THIRDS]))
    cells = runner.cells(task, METHOD.format("1 / 3"), task.public).result()
    assert [cell.verdict for cell in cells] == ["passed", "failed"]


def test_tasks_that_are_left_out_or_named(tmp_path):
    rows = [
        contest_row([("not JSON", "1")], name="f", question_id="bad call"),
        contest_row([], question_id="bad tests") | {"private_test_cases": "[{"},
        contest_row([("1", "1")], "This is an interactive problem.", question_id="talks"),
        contest_row([("1", "1")], question_id="abc337_e"),
        contest_row([("1", "1")], question_id="abc311_c"),
        contest_row([("1", "1")], "Find a path. If there are several, print any."),
    ]
    assert [(task.left_out or task.several_answers)[:24] for task in tasks_in(write_rows(tmp_path / "t", rows))] == [
        *["Its tests cannot be read"] * 2,
        *["It is interactive, and i"] * 2,
        "LiveCodeBench's errata l",
        "Its statement says: If t",
    ]


@pytest.mark.parametrize(("after", "first"), [("2024-08-01", "3"), ("2024-10-01", "4"), ("2025-05-01", "6")])
def test_a_release_that_runs_past_its_month_is_read(after, first):
    assert next(name for name, file in FILES.items() if file.last_date >= after) == f"livecodebench-test{first}.jsonl"
