import json

import pytest
from stages import check_references, load_tasks

from crosstest.datasets.settings import Dataset
from crosstest.errors import InputError, JobError
from crosstest.pipeline import check_references as reference
from crosstest.records.replies import Reply, Sample
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution

GOOD = {"prompt": "def add(a, b):\n", "reference": "    return a + b\n", "test": "assert add(1, 2) == 3"}
SLOW = "    import time\n    t = time.process_time()\n    while time.process_time() < t + 0.21: pass\n    return 3"
WRONG = {"reference": "    return a - b\n"}


def check(root, rows=None, execution=None, sampled_by=(), **settings):
    folder = Folder(root)
    if rows is not None:
        lines = [json.dumps({"task_id": name} | GOOD | row) + "\n" for name, row in rows.items()]
        (root / "tasks.jsonl").write_text("".join(lines))
        settings["path"] = str(root / "tasks.jsonl")
    load_tasks(folder, "d", Dataset(**settings))
    check_references(folder, "d", Dataset(**settings), execution or Execution(), list(sampled_by))
    return {task.task_id: task for task in read_view(folder.checked("d"), Task)}


# Each task's row, and the start of the reason that it is left out.
KINDS = {
    "asserts": ({}, None),
    "check": ({"test": "def check(candidate):\n    assert candidate(1, 2) == 3"}, None),
    "pytest": (
        {
            "test": "import pytest\nfrom solution import add\n@pytest.mark.parametrize('a', [1, 2])\n"
            "def test_add(a):\n    assert add(a, 0.1) == pytest.approx(a + 0.1)"
        },
        None,
    ),
    "unittest": (
        {
            "test": "import unittest\nclass Adding(unittest.TestCase):\n    def test_add(self):\n"
            "        self.assertEqual(add(1, 2), 3)\nif __name__ == '__main__':\n    unittest.main()"
        },
        None,
    ),
    "method": (
        {
            "prompt": "Write Solution.add.",
            "entry_point": "Solution().add",
            "reference": "class Solution:\n    def add(self, a, b):\n        return a + b",
            "test": "def check(candidate):\n    assert candidate(1, 2) == 3",
        },
        None,
    ),
    "no reference": ({"reference": None}, None),
    "own limit": ({"time_limit": 3}, None),
    "slow": ({"reference": SLOW}, None),
    "wrong": (WRONG, "Its reference fails its hidden test (failed"),
    "no package": ({"reference": "    import absent\n"}, "Its reference fails its hidden test (error: ModuleNotFound"),
    "weak": ({"test": "assert add(1, 2) != 0"}, "A stub that does nothing passes"),
    "weak, no reference": ({"test": "assert add(1, 2) != 0", "reference": None}, "A stub that does nothing passes"),
    "broken, no reference": (
        {"test": "import absent\nassert add(1, 2)", "reference": None},
        "Its hidden test cannot run",
    ),
    "by id": ({"left_out": "Mine.", **WRONG}, "Mine."),
}


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    root = tmp_path_factory.mktemp("kinds")
    return root, check(root, {name: row for name, (row, _) in KINDS.items()}, max_lost=1)


@pytest.mark.parametrize("name", KINDS)
def test_what_is_kept(kinds, name):
    reason, expected = kinds[1][name].left_out, KINDS[name][1]
    assert reason.startswith(expected) if expected else reason is None


def test_auto_limits(kinds):
    limits = {name: task.time_limit for name, task in kinds[1].items()}
    assert (limits["asserts"], limits["no reference"], limits["own limit"]) == (1, 8, 3)
    assert limits["slow"] in (4, 8)  # ten times 0.21 s is 2.1 s


@pytest.mark.parametrize(("seconds", "limit"), [(0, 1), (0.1, 1), (0.11, 2), (0.8, 8), (24, 256), (170, 256)])
def test_rounding(seconds, limit):
    assert reference.trials._auto_limit(seconds) == limit


def test_a_rerun_computes_nothing_and_a_fixed_limit_is_used_as_it_is(kinds):
    root, first = kinds
    rows = {name: row for name, (row, _) in KINDS.items()}
    stored = set(root.glob("store/**/*.jsonl"))
    assert check(root, rows, max_lost=1) == first
    fixed = check(root, rows, Execution(time_limit=0.1), max_lost=1)
    assert {task.time_limit for task in fixed.values() if not task.left_out} == {0.1}
    assert fixed["slow"].left_out is None
    assert set(root.glob("store/**/*.jsonl")) == stored


def test_a_reference_that_passes_by_luck_is_flaky(tmp_path):
    """Each of 40 coins comes up right under all four seeds once in 16, and under the first alone 7 times in 16."""
    coin = {"reference": "    import random\n    return random.random() < 0.5"}
    rows = {n: coin | {"test": f"assert add({n}, 0)"} for n in range(40)}
    reasons = [task.left_out or "" for task in check(tmp_path, rows | {"good": {}}, max_lost=1).values()]
    assert sum(reason.startswith("It is flaky: under seed") for reason in reasons) >= 8
    assert reasons.count("") <= 10


@pytest.mark.parametrize(
    ("good", "wrong", "settings", "stops"),
    [
        (9, 1, {}, False),
        (8, 1, {}, True),
        (8, 1, {"max_lost": 0.2}, False),
        (29, 1, {"max_lost": 0}, True),
        (28, 2, {"limit": 4}, False),
        (27, 3, {"limit": 4}, True),
        (29, 1, {"limit": 1, "max_lost": 1}, True),
    ],
)
def test_when_losses_stop_the_study(tmp_path, good, wrong, settings, stops):
    by_id = {f"network{n}": {"left_out": "Mine."} for n in range(3)}
    rows = by_id | {f"wrong{n}": WRONG for n in range(wrong)} | {n: {} for n in range(good)}
    if stops:
        with pytest.raises(JobError, match=rf"lost {wrong} of .*\n  wrong0: Its reference fails"):
            check(tmp_path, rows, **settings)
    else:
        kept = [task for task in check(tmp_path, rows, **settings).values() if not task.left_out]
        assert len(kept) == settings.get("limit", good + wrong) - wrong


def test_choosing_tasks(tmp_path):
    rows = {"a": {}, "b": {"left_out": "Mine."}, "c": {}, "d": {}, "e": {}}
    assert list(check(tmp_path, rows, limit=2)) == ["a", "b", "c"]
    assert list(check(tmp_path, rows, tasks=["e", "c", "d"], limit=2)) == ["c", "d"]
    for model, task_id in {"m": "d", "n": "b"}.items():
        sample = Sample(task_id=task_id, kind="program", seed=0, index=0, form="solution", reply=Reply(text=""))
        write_view(Folder(tmp_path).replies("d", model), [sample])
    assert list(check(tmp_path, rows, sampled_by=["m", "n"])) == ["b", "d"]
    with pytest.raises(InputError, match="no task to run"):
        check(tmp_path, rows, sampled_by=["n"])


def test_starter_keeps_all_its_tasks(tmp_path):
    assert [task.left_out for task in check(tmp_path, benchmark="starter").values()] == [None] * 20
