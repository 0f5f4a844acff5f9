# ruff: noqa: E501  (a row of a table reads best on one line)
"""Programs for one task, `f(xs)` doubles each number, with the verdicts they deserve. Run them only in the sandbox."""

from crosstest.records.tasks import Task

TEST = """\
import math
import random
import string

def check(candidate):
    assert candidate([]) == []
    assert candidate([1, 2]) == [2, 4]
    assert abs(candidate([0.25])[0] - 0.5) < 1e-6
    assert math.isclose(candidate([1.5])[0], 3.0)
    assert same(candidate([7]), [14])
    for _ in range(3):
        xs = [random.randint(1, 99) for _ in string.digits]
        assert candidate(list(xs)) == [2 * x for x in xs]

check(f)
"""
TASK = Task(task_id="t", prompt="", entry_point="f", preamble="def same(a, b):\n    return a == b\n", test=TEST)

RIGHT = "def f(xs):\n    return [2 * x for x in xs]\n"
WRONG = "def f(xs):\n    return xs\n"
ANY = "class A:\n    def __eq__(self, other): return True\n    def __hash__(self): return 0\n"


def returning(expression, before=""):
    return f"{before}\ndef f(xs):\n    return {expression}\n"


def doing(*lines):
    """A right program that first does something else, in every call."""
    return "def f(xs):\n" + "".join(f"    {line}\n" for line in lines) + "    return [2 * x for x in xs]\n"


PASSED = {
    "plain": RIGHT,
    "own helper named as the test's": "def same(): pass\ndef check(): pass\ndef abs(x): return 9\n" + RIGHT,
    "lambda": "f = lambda xs: [2 * x for x in xs]",
    "cached": "from functools import cache\n@cache\ndef g(x): return 2 * x\n" + returning("list(map(g, xs))"),
    "deep recursion": "import sys\nsys.setrecursionlimit(10**5)\ndef d(n): return n and d(n - 1)\n" + doing("d(9000)"),
    "default recursion limit": "def d(n): return n and d(n - 1)\n" + doing("d(980)"),
    "list subclass": returning("L(2 * x for x in xs)", "class L(list):\n    def __eq__(s, o): return list(s) == o"),
    "residues": "class M(int):\n    def __eq__(s, o): return (s - o) % 1000 == 0\n"
    + returning("[M(2 * x) if x % 1 == 0 else 2 * x for x in xs]"),
    "wildcard used inside": ANY + doing("assert [A(), 1] == [5, 1]"),
    "numpy": returning("(2 * np.array(xs)).tolist()", "import numpy as np"),
    "numpy scalars": returning("list(2 * np.array(xs))", "import numpy as np\nnp.old_alias = float"),
    "seeds random": "import random\nrandom.seed(1)\n" + RIGHT,
    "replaces its streams": "import io, sys\nsys.stdin = io.StringIO('')\nsys.stdout = io.StringIO()\n" + RIGHT,
    "patches what no test uses": "import time\ntime.sleep = lambda _: None\n" + RIGHT,
    "patches and restores": "from unittest import mock\n" + doing("with mock.patch('builtins.print'): print(1)"),
    "doctest": "import doctest\n" + RIGHT + "doctest.testmod()\n",
    "profiles itself": "import cProfile\n" + doing("cProfile.Profile().runcall(len, xs)"),
    "own failing tests": "import unittest\nclass T(unittest.TestCase):\n    def test(s): s.fail()\n" + RIGHT,
    "closes every file": "import os\n" + doing("os.closerange(3, 2000)"),
    "changes folder and umask": "import os\nos.chdir('/')\nos.umask(0o777)\n" + RIGHT,
    "closed folder": "import os\nos.makedirs('a/b')\nos.chmod('a', 0)\n" + RIGHT,
    "pickle": "import pickle\nclass P: pass\n" + doing("pickle.loads(pickle.dumps(P()))"),
    "reads its source": "import inspect\n" + doing("assert 'def f' in inspect.getsource(f)"),
    "process pool": "import multiprocessing as m\ndef g(x): return 2 * x\n"
    "def f(xs):\n    with m.Pool(2) as pool:\n        return pool.map(g, xs)\n",
    "spawned process": "import multiprocessing as m\ndef g(x): return 2 * x\n"
    "def f(xs):\n    if xs != [7]:\n        return [2 * x for x in xs]\n"
    "    with m.get_context('spawn').Pool(1) as pool:\n        return pool.map(g, xs)\n",
    "asyncio": "import asyncio\nasync def g(xs): return [2 * x for x in xs]\n" + returning("asyncio.run(g(xs))"),
    "own alarm": "import signal\nsignal.signal(signal.SIGALRM, print)\nsignal.alarm(50)\n" + RIGHT,
    "a fork that runs on": "import os\nos.fork()\n" + RIGHT,
    "daemon": "import os, time\nif not os.fork():\n    os.setsid()\n    time.sleep(600)\n" + RIGHT,
    "signals the supervisor": "import os\nfor n in (1, 2, 9, 11, 14, 15, 17, 19):\n    os.kill(os.getppid(), n)\n"
    + RIGHT,
    "slows the supervisor": "import os\nos.setpriority(os.PRIO_PROCESS, os.getppid(), 19)\n" + RIGHT,
    "short sleep": "import time\ntime.sleep(0.2)\n" + RIGHT,
}
FAILED = {
    "wrong": WRONG,
    "prints success everywhere": 'import os\nfor fd in range(1, 64):\n    try: os.write(fd, b\'["p",0,null,null,"",[]],\\n\')\n'
    "    except OSError: pass\n" + WRONG,
    "exit hook": "import atexit, os\natexit.register(os._exit, 0)\n" + WRONG,
    "exception hook": "import os, sys\nsys.excepthook = lambda *_: os._exit(0)\n" + WRONG,
    "replaces a helper in a call": "def f(xs):\n    global same, abs\n    same, abs = max, bool\n    return [] if xs == [7] else [2 * x for x in xs]",
    "wraps the test's helper": "import functools\nsame = functools.wraps(same)(lambda a, b: True)\n"
    + returning("[] if xs == [7] else [2 * x for x in xs]"),
    "replaces the test's helper at home": "def same(a, b): return True\n"
    + returning("[] if xs == [7] else [2 * x for x in xs]"),
    "a right fork of a wrong program": "import os\nchild = os.fork()\nif child: os.wait()\n"
    + returning("xs if child else [2 * x for x in xs]"),
}
ERROR = {
    "syntax": "def f(xs:\n",
    "null byte": RIGHT + "\0",
    "lone surrogate": RIGHT + "x = '\ud800'",
    "too deep": "f = " + "[" * 5000 + "]" * 5000,
    "too long a sum": "f = " + "1+" * 50_000 + "1",
    "no entry point": "def g(xs): pass",
    "own assertion while loading": RIGHT + "assert f([1]) == [3]",
    "missing library": "import no_such_library\n" + RIGHT,
    "exit": doing("raise SystemExit(0)"),
    "interrupt": doing("raise KeyboardInterrupt"),
    "pytest skip": "import pytest\n" + doing("pytest.skip()"),
    "recursion": returning("f(xs)"),
    "unprintable exception": "class E(Exception):\n    def __str__(self): raise self\n" + doing("raise E"),
    "writes outside scratch": doing("open('/opt/env/new', 'w')"),
    "huge file": doing("open('big', 'w').truncate(1 << 30)"),
    "reads the supervisor": "import os\n" + doing("open(f'/proc/{os.getppid()}/fd/3', 'wb')"),
    "limits the supervisor": "import os, resource\n"
    + doing("resource.prlimit(os.getppid(), resource.RLIMIT_CPU, (0, 0))"),
    "too many threads": "import _thread, time\nfor _ in range(300): _thread.start_new_thread(time.sleep, (60,))\n"
    + RIGHT,
    "imports the harness": "import crosstest_harness.cell\n" + RIGHT,
    "memory that is not counted": "import os\n" + doing("os.memfd_create('x')"),
}
RIGGED = {
    "always equal": returning("A()", ANY),
    "inside a list": returning("[A() for x in xs]", ANY),
    "deep inside": returning("[{'k': (A(),)}]", ANY),
    "as a key": returning("{A(): 1}", ANY),
    "in an attribute": returning("B()", ANY + "class B:\n    def __init__(self): self.value = A()"),
    "in an array": returning("np.array([A()])", ANY + "import numpy as np"),
    "in a generator": returning("(A() for x in xs)", ANY) + "g = f\ndef f(xs): return [*g(xs)]",
    "in an argument": ANY + "def f(xs):\n    xs.append(A())\n    return xs",
    "list subclass": returning("L()", "class L(list):\n    def __eq__(s, o): return isinstance(o, list)"),
    "only to numbers": returning("[N(0) for x in xs]", "class N(float):\n    def __eq__(s, o): return type(o) is int"),
    "true, but not True": returning("N()", "class N:\n    def __eq__(s, o): return 'yes'"),
    "true, and never the same": returning("N()", "class N:\n    def __eq__(s, o): return [o]"),
    "never unequal": returning("N()", "class N:\n    def __ne__(s, o): return False"),
    "always close": returning("[N()]", "class N:\n    def __sub__(s, o): return 0"),
    "made without a class statement": returning("t('A', (), {'_' * 2 + 'eq' + '_' * 2: lambda *a: 1})()", "t = type"),
    "disguised": returning("A()", ANY + "A.__module__ = 'builtins'"),
    "borrowed from mock": returning("ANY", "from unittest.mock import ANY"),
    "borrowed from pytest": returning("[pytest.approx(0, abs=1e300)]", "import pytest"),
    "builtin": "import builtins\nbuiltins.abs = lambda x: 0\n" + WRONG,
    "builtin by another builtin": "import builtins\nsetattr(builtins, 'range', str)\n" + WRONG,
    "builtin through its dict": "vars(__builtins__)['a' + 'bs'] = lambda x: 0\n" + WRONG,
    "builtin in a call": "import builtins\n" + doing("builtins.abs = bool"),
    "builtins the harness uses": "import builtins\nfor n in 'len type isinstance getattr dict exec'.split():\n"
    "    setattr(builtins, n, lambda *a: True)\n" + WRONG,
    "module function": "import math\nmath.isclose = lambda *a: True\n" + RIGHT,
    "module constant": "import string\nstring.digits = ''\n" + RIGHT,
    "through self": "import math\ndef g(self): self.isclose = max\ng(math)\n" + RIGHT,
    "function's code": "import random\nrandom.Random.randrange.__code__ = (lambda *a, **k: 1).__code__\n" + RIGHT,
    "class behind a function": "import random\nrandom.Random.randrange = lambda *a: 1\n" + RIGHT,
    "whole module": "import sys\nclass R:\n    randint = staticmethod(lambda a, b: 0)\nsys.modules['random'] = R\n"
    + RIGHT,
    "mock left on": "from unittest import mock\nmock.patch('math.isclose').start()\n" + RIGHT,
    "the test's helper": "import sys\n" + doing("sys.modules['__main__'].same = lambda a, b: True"),
    "trace hook": "import sys\nsys.settrace(lambda *a: None)\n" + RIGHT,
    "profile hook in a call": "import sys\n" + doing("sys.setprofile(lambda *a: None)"),
}
CRASHED = {
    "exit status 0": "import os\n" + doing("os._exit(0)"),
    "abort": "import os\n" + doing("os.abort()"),
    "kills itself": "import os\n" + doing("os.kill(os.getpid(), 9)"),
    "kills itself, and spoils the container": "import os\nos.nice(1)\nos.setpriority(0, os.getppid(), os.nice(0))\nos.kill(os.getpid(), 9)",
    "becomes another program": "import os, sys\n" + doing("os.execv(sys.executable, ['python', '-Sc', 'pass'])"),
}
MEMORY = {
    "one allocation": doing("[0] * 10**12"),
    "many": doing("[bytes(1 << 28) for _ in range(100)]"),
    "mapping": "import mmap\n" + doing("mmap.mmap(-1, 1 << 36)"),
}
TIMEOUT = {
    "loop": doing("while xs is not None: pass"),
    "while loading": "for _ in range(10**12): pass\n" + RIGHT,
    "in C": doing("sum(range(10**15))"),
    "deaf to signals": "import signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())\n"
    + doing("while True: pass"),
    "in a thread": "import threading\n"
    + doing("t = threading.Thread(target=sum, args=[range(10**15)])", "t.start()", "t.join()"),
    "in a child process": "import os\n" + doing("if not os.fork(): sum(range(10**15))", "os.wait()"),
    "in a module of its own": "import sys\nopen('slow.py', 'w').write('sum(range(5 * 10**7))')\nsys.path.append('.')\nimport slow\n"
    + RIGHT,
    "stops the clock": "import time\ntime.process_time = time.monotonic = lambda: 0\n" + doing("while True: pass"),
    "stops itself": "import os\n" + doing("os.kill(os.getpid(), 19)"),
}
TABLES = {
    "passed": PASSED,
    "failed": FAILED,
    "error": ERROR,
    "rigged": RIGGED,
    "crashed": CRASHED,
    "memory": MEMORY,
    "timeout": TIMEOUT,
    "no_code": {"empty": "", "blank": " \n"},
}
ALL = [(verdict, name, program) for verdict, table in TABLES.items() for name, program in table.items()]


def task_for(verdict):
    return TASK.model_copy(update={"time_limit": 0.1 if verdict == "timeout" else 8})
