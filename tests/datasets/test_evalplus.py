"""The comparison of results, run as users run it: in the sandbox, after a reference check."""

import json

import pytest

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.judge.runner import Runner, outcome
from crosstest.pipeline.check_references import check_task
from crosstest.sandbox.settings import Execution


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with Runner(tmp_path_factory.mktemp("store"), Execution(), workers=1) as runner:
        yield runner


def checked(runner, tmp_path, reference, base, extra=(), task_id="own", atol=0):
    row = {
        "task_id": task_id,
        "prompt": "def f(x, y=0):\n",
        "entry_point": "f",
        "canonical_solution": f"    {reference}",
    }
    (tmp_path / "t.jsonl").write_text(json.dumps(row | {"base_input": base, "plus_input": extra, "atol": atol}))
    task = check_task(runner, read_tasks(Dataset(path=str(tmp_path / "t.jsonl")))[0], Execution())
    assert task.left_out is None
    return task


def run(runner, task, body):
    return outcome(task, runner.hidden(task, f"def f(x, y=0):\n    {body}").result())


@pytest.mark.parametrize(
    ("settings", "arguments", "reference", "right", "wrong"),
    [
        ({}, [2], "return x", ["return 2.0"], ["return 2.0000001", "return '2'"]),
        ({}, [2], "return x / 3", ["return 0.666667"], ["return 0.66667", "return [x / 3]", "return None"]),
        ({}, [2], "return [x / 3]", ["return [0.666667]"], ["return (x / 3,)", "return [x / 3] * 2"]),
        ({}, [2], "return 1e12 + x", ["return 1e12"], ["return 1.00001e12"]),
        ({"atol": 1e-4}, [2], "return (1, [x / 3])", ["return (1, [0.6667])"], ["return (1, [0.667])"]),
        ({}, [float("inf")], "return x", ["return 1e999"], ["return 1e308", "return -x"]),
        ({}, [2], "return float('nan')", ["return 1e999 * 0"], ["return 0.0"]),
        ({}, [2], "return {x: {1, 2}, 0: ()}", ["return {0: (), 2: {2, 1}}"], ["return {0: [], 2: {2, 1}}"]),
        ({}, [5000], "return 10**x", ["return 100 ** (x // 2)"], ["return 10**x + 1"]),
        # Large, so the reference runs beside the program, which has spoilt the argument by then.
        ({}, [[1, 2]], "return x * 5000", ["r = x * 5000; x.clear(); return r"], ["x.clear(); return x"]),
        ({}, [[1, 2]], "x.append(3); return x", ["return [*x, 3]"], ["return x"]),
        ({"task_id": "HumanEval/32", "atol": 1e-4}, [[-4, 0, 1]], "return 2.0", ["return -2"], ["x.clear(); return 1"]),
        ({"task_id": "Mbpp/2"}, [[1, 2]], "return x", ["return [2, 1] if type(x) is tuple else []"], ["return (1,)"]),
        (
            {"task_id": "Mbpp/737"},
            ["a"],
            "import re; return re.match('a', x)",
            ["return True", "return x"],
            ["return False", "pass"],
        ),
        ({"task_id": "Mbpp/558"}, [12, 3], "return 2", ["return 2"], ["return 9"]),
        ({"task_id": "Mbpp/558"}, [19, 3], "return 2", ["return 2", "return 7"], ["return 16"]),
        ({"task_id": "Mbpp/581"}, [6, 4], "return 84", ["return 84", "return 96"], ["return 90"]),
    ],
)
def test_what_counts_as_the_same_result(runner, tmp_path, settings, arguments, reference, right, wrong):
    task = checked(runner, tmp_path, reference, [arguments], **settings)
    verdicts = {body: run(runner, task, body).verdict for body in right + wrong}
    assert verdicts == dict.fromkeys(right, "passed") | dict.fromkeys(wrong, "failed")


def test_passing_takes_every_input_and_the_shares_are_kept(runner, tmp_path):
    task = checked(runner, tmp_path, "return abs(x)", [[1], [2]], [[3], [-4], [5], [6]])
    result = run(runner, task, "return x")
    assert (result.passed, result.base_passed, result.extra_share) == (False, True, 0.75)
    assert "returned -4, expected 4" in result.message


def test_only_short_results_are_kept(runner, tmp_path):
    task = checked(runner, tmp_path, "return 'ab' * x", [[2]], [[10**6]])
    assert [each.expected for each in task.test.cases] == ['"abab"', None]
    assert len(run(runner, task, "return 'ab' * min(x, 10**5)").message) < 200


def test_each_input_has_its_own_limit(runner, tmp_path):
    spin = "import time\n    end = time.process_time() + x\n    while time.process_time() < end: pass\n    return x"
    task = checked(runner, tmp_path, spin, [[0]], [[0.21]])
    assert (task.time_limit, task.test.limits[0]) == (1, 1)
    assert task.test.limits[1] in (4, 8)
