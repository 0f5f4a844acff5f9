# ruff: noqa: E501  (a row of a table reads best on one line)
import pytest
from judge.programs import ALL, ANY, RIGHT, TASK, doing, returning, task_for

from crosstest.judge.runner import Runner
from crosstest.pipeline.check_references import check_task
from crosstest.records.tasks import Task
from crosstest.sandbox.settings import Execution


def verdicts(runner, task, program, cases, **options):
    return [cell.verdict for cell in runner.cells(task, program, cases, **options).result()]


@pytest.mark.parametrize(("verdict", "program"), [pytest.param(v, p, id=f"{v}: {name}") for v, name, p in ALL])
def test_each_kind_of_program_gets_its_verdict(runner, verdict, program):
    [cell] = runner.hidden(task_for(verdict), program).result()
    assert cell.verdict == verdict, cell.message


def test_processes_share_one_memory_limit(tmp_path):
    hog = "import os, time\nfor _ in range(3):\n    if not os.fork():\n        x = b'x' * (40 << 20)\n        break\n"
    with Runner(tmp_path, Execution(memory_mb=100)) as runner:
        assert runner.hidden(TASK, "x = b'x' * (40 << 20)\n" + RIGHT).result()[0].verdict == "passed"
        assert runner.hidden(TASK, hog + "time.sleep(60)").result()[0].verdict == "memory"


def test_importing_a_library_is_not_charged(runner):
    assert verdicts(runner, TASK, "import sympy\n" + RIGHT, ["assert f([1]) == [2]"], time_limit=0.05) == ["passed"]


@pytest.mark.parametrize(
    "program",
    [
        "calls = []\ndef f(xs):\n    calls.append(1)\n    return len(calls)",
        "def f(xs, calls=[]):\n    calls.append(1)\n    return len(calls)",
        "class C:\n    calls = []\ndef f(xs):\n    C.calls.append(1)\n    return len(C.calls)",
        "import math\ndef f(xs):\n    math.calls = getattr(math, 'calls', 0) + 1\n    return math.calls",
        "import os\ndef f(xs):\n    open(f'n{len(os.listdir())}', 'w')\n    return len(os.listdir())",
        "import os\ndef f(xs):\n    open('/dev/shm/n', 'a').write('x')\n    return os.path.getsize('/dev/shm/n')",
        "import os\ndef f(xs):\n    os.environ['N'] = os.environ.get('N', '') + 'x'\n    return len(os.environ['N'])",
        "import sys\ndef f(xs):\n    was = sys.getrecursionlimit()\n    sys.setrecursionlimit(9999)\n    return was < 9999",
        "import decimal\ndef f(xs):\n    decimal.getcontext().prec += 1\n    return decimal.getcontext().prec - 28",
        "from collections import abc\ndef f(xs):\n    was = isinstance(1, abc.Set)\n    abc.Set.register(int)\n    return not was",
    ],
)
def test_no_cell_sees_what_an_earlier_one_did(runner, program):
    assert verdicts(runner, TASK, program, [f"assert f({n}) == 1" for n in range(3)]) == ["passed"] * 3


def test_cells_after_an_abnormal_one_are_judged_on_their_own(runners):
    program = "def f(n):\n    if n == 1: return [0] * 10**12\n    while n == 2: pass\n    if n == 3: return f(3)\n    return n"
    cases = [f"assert f({n}) == {answer}" for n, answer in [(0, 0), (1, 1), (2, 2), (4, 4), (3, 3), (2, 9), (5, 6)]]
    expected = ["passed", "memory", "timeout", "passed", "error", "timeout", "failed"]
    assert [verdicts(each, TASK, program, cases, time_limit=0.1) for each in runners] == [expected] * 2


ENDLESS = [
    "while n: pass",
    "while n > 0: n = 3 - n",
    "while n:\n        for i in range(3): total += i",
    "while n:\n        try: 1 / 0\n        except Exception: continue",
    "while g(n): out = [n, n]",
]
# Each comes back to its loop's head many times with much of its state unchanged, and then ends.
SLOW = [
    "while total < 10**6: total += 1",
    "for _ in range(10**6):\n        while True: break",
    "it = iter(range(10**6, -1, -1))\n    while next(it): pass",
    "for _ in range(2000):\n        k = 0\n        while k < 200: k += 1",
    "while len(out) < 10**6: out.append(0)",
    "alias = out\n    while len(alias) < 10**6: out.append(0)",
    "size = out.__len__\n    while size() < 10**6: out.append(0)",
    "peek = lambda: total\n    while peek() < 10**6: total += 1",
    "while tick() < 300000: pass",
    "while bump() < 300000: pass",
    "import random\n    while random.random() > 1e-6: pass",
    "from datetime import datetime as d\n    start = d.now()\n    while (d.now() - start).total_seconds() < 0.05: pass",
]
LOOPS = """\
count = 0
def g(n): return n
def bump():
    global count
    count += 1
    return count
def tick(box=[0]):
    box[0] += 1
    return box[0]
def f(n):
    total, out = 0, []
    {}
    return 1
"""


@pytest.mark.parametrize("loop", ENDLESS)
def test_a_loop_that_cannot_end_is_not_waited_for(runner, loop):
    # Without the proof this would take an hour.
    assert runner.cells(TASK, LOOPS.format(loop), ["f(1)"], time_limit=3600).result(300)[0].verdict == "timeout"


@pytest.mark.parametrize("loop", SLOW)
def test_a_loop_that_ends_is_never_cut_short(runner, loop):
    assert verdicts(runner, TASK, LOOPS.format(loop), ["assert f(1) == 1"], time_limit=20) == ["passed"]


def test_an_endless_loop_that_would_fill_memory_first_does(tmp_path):
    with Runner(tmp_path, Execution(memory_mb=20)) as runner:
        assert verdicts(runner, TASK, LOOPS.format("while n: out.append(n / 3)"), ["f(1)"]) == ["memory"]


def test_a_timeout_is_shared_only_by_cases_that_start_with_the_same_call(runners):
    cases = ["assert f(1) == 1", "assert f(1) == 2", "assert f(True)", "assert 1 or f(1)", "assert missing == f(1)"]
    cases += ["assert f(0) == f(1)", "assert f(0) == 0"]
    program = "def f(n):\n    return sum(range(10**15)) if repr(n) == '1' else n"
    expected = ["timeout", "timeout", "passed", "passed", "error", "timeout", "passed"]
    assert [verdicts(each, TASK, program, cases, time_limit=0.05) for each in runners] == [expected] * 2


NODE = "from dataclasses import dataclass\n@dataclass\nclass Node:\n    value: int\n"
METHOD = "class Solution:\n    def go(self, n):\n        return {}\n"
SHARED = "import os\nLIMIT = 3\ndef f():\n    return os.getcwd() * LIMIT\n"


@pytest.mark.parametrize(
    ("task", "program", "verdict"),
    [
        ({"preamble": "import math", "test": "assert f() == math.pi"}, "def f(): return math.pi", "passed"),
        ({"preamble": NODE, "test": "assert f() == Node(1)"}, "def f(): return Node(1)", "passed"),
        ({"preamble": NODE, "test": "assert f() == Node(1)"}, NODE + "def f(): return Node(1)", "passed"),
        ({"test": "assert f() == SECRET"}, "SECRET = 1\ndef f(): return 1", "passed"),
        ({"preamble": "def near(a): return abs(a) < 1\ndef ok(a): return near(a)", "test": "assert ok(f())"}, "def abs(x): return 0\ndef f(): return 5", "failed"),
        ({"preamble": "import math\ndef ok(a): return math.isclose(a, 1)", "test": "assert ok(f())"}, "class math: isclose = max\ndef f(): return 5", "failed"),
        ({"preamble": "N = 0\ndef ask():\n    global N\n    N += 1", "test": "ask(), f()\nassert N == 2"}, "def ask():\n    global N\n    N = N + 1\ndef f(): ask()", "passed"),
        ({"test": "import copy\nassert f([1]) == copy.deepcopy([1])"}, "from copy import copy\ndef f(x): return copy(x)", "passed"),
        ({"test": "import os.path\nassert f() == os.path.sep"}, "os = '/'\ndef f(): return os", "passed"),
        ({"test": "def ask(): return 2\nassert f() == 2"}, "def ask(): return 1\ndef f(): return ask()", "passed"),
        ({"test": "def g(len): return len\nassert g(len=len(f())) == 1"}, "len = None\ndef f(): return [0]", "passed"),
        ({"test": "assert f() == 2", "guarded": False}, ANY + "def f(): return A()", "passed"),
        ({"entry_point": "gcd", "test": "from math import *\nassert gcd(4, 6) == 2"}, "gcd = max", "failed"),
        ({"entry_point": "gcd", "preamble": "from math import *", "test": "assert gcd(4, 6) == 2"}, "gcd = max", "failed"),
        ({"entry_point": "gcd", "preamble": "from math import *", "test": "assert gcd(4, 6) == 2"}, "x = 1", "error"),
        ({"entry_point": "check", "test": "g = check\ndef check(c): assert c() == 1\ncheck(g)"}, "check = int", "failed"),
        ({"entry_point": "Solution().go", "test": "assert Solution().go(900) == 0"}, METHOD.format("n and self.go(n - 1)"), "passed"),
        ({"entry_point": "Solution().go", "test": "assert Solution().go(1) == 2"}, ANY + METHOD.format("A()"), "rigged"),
        ({"entry_point": "Solution", "test": "assert Solution().go(1) == 2"}, ANY + METHOD.format("A()"), "rigged"),
        ({"entry_point": "X", "test": "assert X == 2"}, ANY + "X = A()", "rigged"),
        ({"test": "assert list(f()) == [1]"}, ANY + "def f():\n    yield A()", "rigged"),
        ({"test": "g = f()\nnext(g)\nassert g.send(2) == 2"}, "class C: pass\ndef f():\n    yield (yield)", "passed"),
        ({"test": "assert f.__name__ == 'f' and f.__doc__ == 'Doc.'"}, "def f(): 'Doc.'", "passed"),
        ({"test": "from unittest.mock import ANY\nassert f([ANY]) == [1]"}, "class C: pass\ndef f(x): return x", "passed"),
        ({"test": "import random\nrandom.random = lambda: 2\nassert f() == 2"}, "import os, random\nos.sep\ndef f(): return random.random()", "passed"),
        ({"test": "from unittest.mock import patch\npatch('os.getcwd').start().return_value = 'x'\nassert f() == 'xxx'"}, SHARED, "passed"),
        ({"test": "LIMIT = 2\nassert f() == os.getcwd() * 2"}, SHARED, "passed"),
        ({"test": "from unittest.mock import patch\nwith patch(__name__ + '.LIMIT', 0):\n    assert f() == ''"}, SHARED, "passed"),
        ({"test": "assert abs(f() - 1) < 0.1"}, "def abs(x): return 0\ndef f(): return 5", "failed"),
        ({"test": "assert f() == 1"}, ANY + "def f(): return A()", "rigged"),
    ],
)  # fmt: skip
def test_what_a_hidden_test_sees(runner, task, program, verdict):
    [cell] = runner.hidden(Task(**{"task_id": "t", "prompt": "", "entry_point": "f", **task}), program).result()
    assert cell.verdict == verdict, cell.message


def test_all_programs_meet_the_same_random_inputs(runners):
    case = "import random, numpy as np\n__note__([random.random(), np.random.rand(), np.random.default_rng().random(), hash('a')])"
    programs = [
        RIGHT,
        "import random\nrandom.random()\n" + doing("pass"),
        returning("1", "import numpy\nnumpy.random.rand()"),
    ]
    notes = {each.cells(TASK, program, [case]).result()[0].note for each in runners for program in programs}
    assert len(notes) == 1 and None not in notes
    assert runners[0].cells(TASK, RIGHT, [case], seed=1).result()[0].note not in notes


@pytest.mark.parametrize(
    "chance", ["__import__('random').random()", "np.random.rand()", "np.random.default_rng().random()"]
)
def test_an_error_in_loading_is_shared_only_if_chance_had_no_part(runners, chance):
    program = f"import numpy as np\nassert {chance} < 0.5\n" + RIGHT
    auto, case = (verdicts(each, TASK, program, [f"f([{n}])" for n in range(16)]) for each in runners)
    assert auto == case and {"error", "passed"} == set(auto[auto.index("error") :])


def test_where_only_a_reference_could_clear_a_program_the_message_says_so(runner):
    program = "import time\ndef f():\n    time.time = lambda: 1"
    task = Task(task_id="t", prompt="", entry_point="f", test="import time\nf()\nassert time.time() == 1")
    [found] = runner.matrix(task, 0, [program], []).result().hidden
    assert found.verdict == "rigged" and "`reference`" in found.message
    settled = check_task(runner, task.model_copy(update={"reference": program}), Execution())
    assert runner.matrix(settled, 0, [program], []).result().hidden[0].passed
