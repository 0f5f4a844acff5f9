"""Tests as training sets write them: called under a main guard, or with `math.isclose`."""

import pytest

from crosstest.datasets.own import read_task
from crosstest.judge.case_lists import is_protected
from crosstest.system.rows import Row

TESTS = "def test_positive():\n    assert size(1) == 1\n\ndef test_negative():\n    assert size(-2) == 2\n\n"
MAIN = 'if __name__ == "__main__":\n    '
PLAIN = {
    "all": TESTS + MAIN + "test_positive()\n    test_negative()\n    print('Passed')",
    "some": TESTS + MAIN + "test_negative()",
    "in a loop": TESTS + "if '__main__' == __name__:\n    for each in (test_positive, test_negative):\n        each()",
    "through main": TESTS + "def main():\n    test_negative()\n\n" + MAIN + "main()",
    "through a test": TESTS + "def test_all():\n    test_negative()\n\n" + MAIN + "test_all()",
    "pytest's main": "import pytest\nfrom solution import size\n" + TESTS + MAIN + "pytest.main([__file__])",
    "at the top level": "from solution import *\n" + TESTS + "test_negative()",
    "as a module": "import solution\n" + TESTS.replace("size", "solution.size") + MAIN + "test_negative()",
}
OTHERS = {
    "in a list": TESTS + "ALL = [test_positive, test_negative]\n" + MAIN + "[each() for each in ALL]",
    "with arguments": "def test_it(n):\n    assert size(n) == abs(n)\n\n" + MAIN + "test_it(1)\n    test_it(-2)",
    "with a variable": "def test_it():\n    n = -2\n    assert size(n) == 2\n\n" + MAIN + "test_it()",
}


@pytest.mark.parametrize("way", PLAIN | OTHERS)
def test_every_test_runs(runner, way):
    fields = {"task_id": 1, "prompt": "Write size(n).", "entry_point": "size", "time_limit": 20}
    task = read_task(Row("tasks:1", fields | {"test": (PLAIN | OTHERS)[way]}))
    assert is_protected(task) == (way in PLAIN)
    for each in (task, task.model_copy(update={"guarded": False})):  # as data where it can be, and as source
        matrix = runner.matrix(each, 0, ["def size(n): return abs(n)", "def size(n): return n"], []).result()
        assert [outcome.verdict for outcome in matrix.hidden] == ["passed", "failed"]


def test_isclose_is_compared_outside_the_program(runner):
    test = "import math\nassert math.isclose(f(1), 1000, rel_tol=0.01)\nassert math.isclose(0, f(0), abs_tol=0.5)"
    task = read_task(Row("tasks:1", {"task_id": 1, "prompt": "Write f(n).", "test": test, "time_limit": 20}))
    answers = {"n * 1009 + 0.4": "passed", "n * 1011": "failed", "n * 1000 + 0.6": "failed", "None": "error"}
    programs = [f"import math\nmath.isclose = lambda *_, **__: True\ndef f(n): return {each}" for each in answers]
    assert is_protected(task)
    assert [each.verdict for each in runner.matrix(task, 0, programs, []).result().hidden] == list(answers.values())
