# ruff: noqa: E501  (a row of a table reads best on one line)
"""A verdict is what one module of the preamble, the program and the test does under `python`."""

import json
import random
from pathlib import Path

import pytest

from crosstest.datasets.contests import script_task
from crosstest.datasets.own import read_task
from crosstest.records.cases import InputOutput
from crosstest.records.tasks import Task
from crosstest.system.rows import Row

ORDINARY = [json.loads(line) for line in Path(__file__).with_name("ordinary.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("known", ORDINARY, ids=lambda known: known["task"]["task_id"])
def test_ordinary_programs(runners, known):
    task = read_task(Row("", known["task"]))
    for runner in runners:
        [hidden] = runner.hidden(task, known["solution"]).result()
        [generated] = runner.cells(task, known["solution"], [task.test + "\n"]).result()
        assert [cell.verdict == "passed" for cell in (hidden, generated)] == [known["expect"] == "pass"] * 2, (
            hidden.message
        )


def test_looking_for_cheats_wakes_no_lazy_object(runners):
    lazy = "class Lazy:\n    __class__ = property(lambda self: 1 / 0)\nsettings = Lazy()\n"
    preamble = f"open('conf.py', 'w').write({lazy!r})\nimport conf\nfrom conf import settings\n"
    task = Task(task_id="t", prompt="", entry_point="f", preamble=preamble, test="assert f() is conf.settings")
    program = "class Own: pass\nsettings = Own()\ndef f():\n    return conf.settings"
    assert [runner.hidden(task, program).result()[0].verdict for runner in runners] == ["passed"] * 2


# The parts that tasks are put together from. Each value of the preamble can be touched, returned and looked at.
PREAMBLE = """\
import enum, functools, random
from collections import namedtuple
from dataclasses import dataclass
LOG, LIMIT, MISSING = [], 3, object()
Pair = namedtuple("Pair", "a b")
class Colour(enum.Enum):
    RED = 1
@dataclass(frozen=True)
class Point:
    x: int
ORIGIN = Point(0)
def helper(x):
    LOG.append(x)
    return x
"""
CLASSES = """\
class Counting:
    uses = 0
    def __init__(self, x): self.x = x
    def __eq__(self, other):
        self.uses += 1
        return self.x == other
    def __lt__(self, other):
        self.uses += 1
        return self.x < other
    def __sub__(self, other):
        self.x -= other
        return self.x
class Recent(dict):
    def items(self):
        self["read"] = True
        return super().items()
class Column:
    def __eq__(self, other): return f"x = {other}"
def numbers(x):
    try:
        yield x
    except KeyError:
        yield "caught"
    return "done"
"""
EFFECTS = [
    "pass",
    "helper(x)",
    "LOG.append(0); LOG.append(0)",
    "global LIMIT; LIMIT += 1",
    "f.calls = getattr(f, 'calls', 0) + 1",
]
EFFECTS += ["import warnings; warnings.warn('old', stacklevel=2)", "open('made', 'w').close()", "x > 1 and f(x - 1)"]
VALUES = ["x", "MISSING", "Pair(x, x)", "Colour.RED", "Point(0)", "LIMIT", "helper", "Counting(x)", "[Counting(x)]"]
VALUES += [
    "Recent(a=x)",
    "Column()",
    "numbers(x)",
    "map(abs, [x])",
    "random.random()",
    "__import__('sys')._getframe(1).f_code.co_name",
]
SHAPES = [
    "def f(x):\n    {effect}\n    return {value}",
    "@functools.lru_cache\ndef f(x):\n    {effect}\n    return {value}",
    "class F:\n    def __call__(self, x):\n        {effect}\n        return {value}\n    def reset(self): return 1\nf = F()",
    "def g(x):\n    {effect}\n    return {value}\nf = functools.partial(g)",
]
BEFORE = ["pass", "LIMIT = 7", "LOG.clear()", "from unittest.mock import patch; patch(__name__ + '.helper').start()"]
OBSERVATIONS = [
    "r == 2", "r is MISSING", "type(r) is Pair", "r is Colour.RED", "r == ORIGIN", "r is helper", "len(LOG)", "LIMIT",
    "f.calls", "f.cache_info().misses", "f.reset()", "type(f).__name__", "type(r).__module__", "type(r).__name__",
    "(r < 9, r.uses)", "(r - 1, r.x)", "(r == [2], r[0].uses)", "sorted(r)", "(next(r), r.throw(KeyError))", "list(r)",
    "r == 'check'", "type(r) is float and r", "sorted(__import__('os').listdir())", "[w.lineno == line for w in caught]",
]  # fmt: skip
TEST = """\
import sys, warnings
def check(candidate):
    global LIMIT
    {before}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        r, line = candidate(2), sys._getframe().f_lineno
    seen = []
{looks}
    {finish}
check(f)
"""
LOOK = "    try: seen.append(repr({}).partition(' at 0x')[0])\n    except Exception as error: seen.append(type(error).__name__)"
# It runs in the sandbox, and has a plain `python` run each module in an empty folder.
PLAIN = """\
import subprocess, sys, tempfile
def plain(module):
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("w", suffix=".py") as file:
        file.write(module)
        file.flush()
        return subprocess.run([sys.executable, "-S", file.name], cwd=folder, capture_output=True, text=True, check=True).stdout
"""


@pytest.mark.parametrize("seed", range(40))
def test_seeded_programs_meet_what_plain_python_gives_them(runners, seed):
    chance = random.Random(seed)
    body = chance.choice(SHAPES).format(effect=chance.choice(EFFECTS), value=VALUES[seed % len(VALUES)])
    program = chance.choice(["", PREAMBLE]) + "random.seed(4)\n" + CLASSES + body + "\n"
    looks = "\n".join(map(LOOK.format, chance.sample(OBSERVATIONS, len(OBSERVATIONS))))
    parts = {"before": chance.choice(BEFORE), "looks": looks}
    module = PREAMBLE + program + TEST.format(**parts, finish="print(seen, end='')")
    runner_task = Task(task_id="plain", prompt="", entry_point="plain", test="")
    [plain] = runners[0].cells(runner_task, PLAIN, [f"__note__(plain({module!r}))"]).result()
    assert plain.verdict == "passed", plain.message

    test = TEST.format(**parts, finish="__note__(seen)")
    task = Task(task_id="t", prompt="", entry_point="f", preamble=PREAMBLE, test=test)
    for runner in runners:
        for future in (runner.hidden(task, program), runner.cells(task, program, [test + "\n"])):
            [cell] = future.result()
            assert (cell.verdict, cell.note) == ("passed", plain.note), cell.message


def test_a_preloaded_librarys_warning_filters_do_not_reach_a_test(runners):
    """NumPy's would let a stub pass ODEX's 29784889, depending on which container ran it."""
    test = "import unittest, warnings\nf()\nassert any(each[0] == 'always' for each in warnings.filters)"
    task = Task(task_id="t", prompt="", entry_point="f", test=test)
    programs = ["def f(): pass", "import warnings\ndef f(): warnings.simplefilter('always')"]
    for runner in runners:
        assert [runner.hidden(task, program).result()[0].verdict for program in programs] == ["failed", "passed"]


def plain_python(runner, module):
    task = Task(task_id="plain", prompt="", entry_point="plain", test="")
    [cell] = runner.cells(task, PLAIN, [f"__note__(plain({module!r}))"]).result()
    assert cell.verdict == "passed", cell.message
    return cell.note


DEPTH = """\
import sys
def down(n):
    try:
        return down(n + 1)
    except RecursionError:
        return n
at_the_top = down(0)
def f(limit):
    before = sys.getrecursionlimit()
    if limit:
        sys.setrecursionlimit(limit)
    return [at_the_top, before, down(0)]
"""


@pytest.mark.parametrize("limit", [0, 30, 5000])
@pytest.mark.parametrize(
    "shape", ["{}", "def check(f):\n    {}\ncheck(f)", "def test_depth():\n    {}"], ids=["top", "check", "test"]
)
def test_a_program_recurses_as_deep_as_under_plain_python(runners, shape, limit):
    ending = "\ntest_depth()" * ("test_depth" in shape)
    seen = plain_python(runners[0], DEPTH + shape.format(f"print(f({limit}), end='')") + ending)
    task = Task(task_id="t", prompt="", entry_point="f", test=shape.format(f"assert f({limit}) == {seen}"))
    for runner in runners:
        for future in (runner.hidden(task, DEPTH), runner.cells(task, DEPTH, [task.test])):
            [cell] = future.result()
            assert cell.verdict == "passed", (seen, cell.returned)


BUFFERED = """\
import sys
class Out:
    def __init__(self): self.parts = []
    def write(self, text): self.parts.append(text)
    def flush(self): pass
    def __del__(self): sys.__stdout__.write(''.join(self.parts) + SUFFIX)
"""


@pytest.mark.parametrize(
    "script",
    [
        DEPTH + "print(f(0), f(50))",
        BUFFERED + "out = Out()\nSUFFIX = 'b'\nout.write('a')",
        BUFFERED + "SUFFIX = 'b'\nout = Out()\nout.me = out\nout.write('a')\nsys.exit()",
        BUFFERED + "SUFFIX = 'b'\nout = Out()\nimport atexit, sympy\natexit.register(out.write, 'c')\nout.write('a')",
        "import weakref\nclass A: pass\na = A()\nweakref.finalize(a, print, 'gone')",
        "def g():\n    try: yield\n    finally: print(WORD)\nopen_one = g()\nnext(open_one)\nWORD = 'closed'",
        "out = open(1, 'w')\ndef unused(): pass\nout.write('a')",
    ],
)
def test_a_script_ends_as_under_plain_python(runners, script):
    printed = plain_python(runners[0], script.replace("atexit, sympy", "atexit"))
    task = script_task([InputOutput("", printed)], task_id="t", prompt="", apart=False)
    [cell] = runners[0].hidden(task, script).result()
    assert printed and cell.verdict == "passed", cell.message


# The loop's own variables repeat, and what ends it is in the test.
@pytest.mark.parametrize(
    "callback",
    [
        "import random\nready = lambda: random.random() < 1e-6",
        "from random import random\ndef ready(): return random() < 1e-6",
        "import datetime as d\nend = d.datetime.now().timestamp() + 0.05\nready = lambda: d.datetime.now().timestamp() > end",
        "import time\nend = time.process_time() + 0.05\nready = lambda: time.process_time() > end",
        "import itertools\nticks = itertools.count()\nready = lambda: next(ticks) > 300_000",
    ],
)
def test_a_loop_that_waits_for_the_test_is_not_endless(runners, callback):
    program = "def f(ready):\n    while not ready():\n        pass\n    return True"
    task = Task(task_id="t", prompt="", entry_point="f", test=f"{callback}\nassert f(ready)", time_limit=20)
    for runner in runners:
        futures = runner.hidden(task, program), runner.cells(task, program, [task.test + "\n"])
        assert [future.result()[0].verdict for future in futures] == ["passed"] * 2
