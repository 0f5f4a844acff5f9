"""A hidden test that lists its inputs stops at its first failure, unless the share that passes is wanted."""

import pytest
from stages import calls

from crosstest.judge.runner import Runner
from crosstest.records.tasks import Task
from crosstest.sandbox.settings import Execution

TASK = Task(task_id="t", prompt="", entry_point="f", test=calls(*[([n], n) for n in range(40)], extra=36), time_limit=8)


def hidden(runner, wrong_on, **options):
    return runner.matrix(TASK, 0, [f"def f(n): return n + (n == {wrong_on})"], [], **options).result().hidden[0]


@pytest.mark.parametrize("wrong_on", [0, 3, 4, 30, 99])
def test_stopping_changes_no_verdict(runner, wrong_on):
    stopped, whole = hidden(runner, wrong_on), hidden(runner, wrong_on, every_input=True)
    assert stopped.inputs == ("p" * wrong_on + "f").ljust(40, "s")[:40]
    assert (stopped.passed, stopped.base_passed) == (whole.passed, whole.base_passed) == (wrong_on > 39, wrong_on > 3)
    assert (stopped.cut_short, whole.cut_short) == (wrong_on < 39, False)
    assert whole.extra_share == (35 / 36 if 4 <= wrong_on < 40 else 1)


def test_a_study_that_never_gives_up_runs_every_input():
    with Runner(None, Execution(give_up_after=None), 1) as runner:
        assert hidden(runner, 0).inputs == "f" + "p" * 39
