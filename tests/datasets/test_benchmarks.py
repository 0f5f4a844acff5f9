"""The reference check on the papers' benchmarks. `python benchmarks/references.py` runs it on every task."""

import platform

import pytest
from stages import check_references, load_tasks

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.records.tasks import NEEDS_NETWORK, Task
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("data")]


def losses(root, benchmark, wanted):
    ids = [task.task_id for task in read_tasks(Dataset(benchmark=benchmark))]
    folder, settings = Folder(root), Dataset(benchmark=benchmark, tasks=list(filter(wanted, ids)))
    load_tasks(folder, "d", settings)
    check_references(folder, "d", settings, Execution(), [])
    tasks = list(read_view(folder.checked("d"), Task))
    return len(tasks), {task.task_id: task.left_out for task in tasks if task.left_out not in (None, NEEDS_NETWORK)}


# These references take from 2 to 40 s a run. Slow ones of about 1 s stay in.
SLOW_LEETCODE = {
    "count-beautiful-numbers",
    "find-the-number-of-k-even-arrays",
    "find-the-number-of-possible-ways-for-an-event",
    "find-the-number-of-subsequences-with-equal-gcd",
    "longest-palindromic-subsequence-after-at-most-k-operations",
    "maximum-number-of-moves-to-kill-all-pawns",
    "minimum-time-to-break-locks-i",
    "sorted-gcd-pair-queries",
    "total-characters-in-string-after-transformations-i",
    "total-characters-in-string-after-transformations-ii",
}
SLOW_QISKIT = {f"qiskitHumanEval/{number}" for number in (34, 96, 100, 103, 124, 138, 145)}


def test_humaneval_keeps_every_task(tmp_path):
    assert losses(tmp_path, "humaneval", lambda _: True) == (164, {})


def test_leetcode_keeps_its_tasks(tmp_path):
    ids = [task.task_id for task in read_tasks(Dataset(benchmark="leetcode")) if task.task_id not in SLOW_LEETCODE]
    assert losses(tmp_path, "leetcode", ids[::5].__contains__) == (44, {})


def test_qiskit_loses_the_task_that_a_stub_passes(tmp_path):
    every_third = {f"qiskitHumanEval/{number}" for number in range(0, 151, 3)}
    count, lost = losses(tmp_path, "qiskit-sim", (every_third - SLOW_QISKIT).__contains__)
    assert count == 49
    assert lost.pop("qiskitHumanEval/93").startswith("A stub")
    lost.pop("qiskitHumanEval/51", None)  # its reference fails about once in a hundred runs
    # The Arm image has no Graphviz, which the tasks that draw a graph need.
    assert len(lost) <= (0 if platform.machine() == "x86_64" else 6), lost


def test_the_mbpp_tasks_with_checks_of_their_own_are_kept(tmp_path):
    ids = {f"Mbpp/{n}" for n in (2, 7, 111, 124, 140, 232, 252, 558, 579, 581, 737, 769, 787, 793, 794)}
    assert losses(tmp_path, "mbpp-plus", ids.__contains__) == (15, {})
