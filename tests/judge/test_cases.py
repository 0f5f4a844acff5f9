# ruff: noqa: E501  (a row of a table reads best on one line)
"""Generated cases of every style, against a right program and a wrong one."""

import pytest

from crosstest.records.cells import Frame
from crosstest.records.tasks import Task

TASK = Task(task_id="t", prompt="", entry_point="half", test="")
RIGHT = "def half(n):\n    if n < 0:\n        raise ValueError(n)\n    return n / 2\n"
WRONG = "def half(n):\n    return n\n"
COPY = "def half(n):\n    return n / 2\n"
UNITTEST = "import unittest\nclass Tests(unittest.TestCase):\n"

TELLING = {
    "assert": "assert half(4) == 2",
    "its repr": "assert half(4) == 2 and 'function half' in repr(half)",
    "loop": "for n in (0, 2):\n    assert half(n) == n / 2",
    "function": "def test_it():\n    assert half(4) == 2",
    "second function": "def test_a():\n    assert half(0) == 0\ndef test_b():\n    assert half(4) == 2",
    "called function": "def test_with(n):\n    assert half(n) == 2\ntest_with(4)",
    "helper": "def is_half(n):\n    return half(n) * 2 == n\ndef test_it():\n    assert is_half(4)",
    "async": "async def test_it():\n    assert half(4) == 2",
    "marked async": "import pytest\n@pytest.mark.asyncio\nasync def test_it():\n    assert half(4) == 2",
    "raises": "import pytest\ndef test_it():\n    with pytest.raises(ValueError):\n        half(-1)",
    "approx": "from pytest import approx\ndef test_it():\n    assert half(0.2) == approx(0.1)",
    "parametrize": "import pytest\n@pytest.mark.parametrize('n', [0, 4])\ndef test_it(n):\n    assert half(n) * 2 == n",
    "tmp_path": "def test_it(tmp_path):\n    (tmp_path / 'n').write_text(str(half(4)))\n"
    "    assert (tmp_path / 'n').read_text() == '2.0'",
    "capsys": "def test_it(capsys):\n    print(half(4))\n    assert capsys.readouterr().out == '2.0\\n'",
    "monkeypatch": "def test_it(monkeypatch):\n    monkeypatch.setattr('math.pi', 4)\n    import math\n    assert half(math.pi) == 2",
    "fixture": "import pytest\n@pytest.fixture\ndef n():\n    yield 4\ndef test_it(n):\n    assert half(n) == 2",
    "autouse": "import pytest\n@pytest.fixture(autouse=True)\ndef after():\n    yield\n    assert half(4) == 2\ndef test_it(): pass",
    "patch": "from unittest.mock import patch\n@patch('builtins.input', return_value=4)\ndef test_it(fake):\n    assert half(input()) == 2",
    "pytest class": "class TestIt:\n    def setup_method(self): self.n = 4\n    def test_it(self):\n        assert half(self.n) == 2",
    "unittest": UNITTEST + "    def setUp(self): self.n = 4\n    def test_it(self): self.assertEqual(half(self.n), 2)",
    "subTest": UNITTEST + "    def test_it(self):\n        for n in (4, 0):\n            with self.subTest(n): self.assertEqual(half(n) * 2, n)",
    "unittest.main": UNITTEST + "    def test_it(self): self.assertEqual(half(4), 2)\nunittest.main()",
    "own copy": COPY + "assert half(4) == 2",
    "own copy, inside": "def test_it():\n    def half(n): return n / 2\n    assert half(4) == 2",
    "own lambda": "half = lambda n: n / 2\nassert half(4) == 2",
    "own copy as a fallback": "try:\n    from solution import half\nexcept ImportError:\n    def half(n): return n / 2\nassert half(4) == 2",
    "imported": "from solution import half\nassert half(4) == 2",
    "imported as": "from .my.code import half as h\nassert h(4) == 2",
    "imported with a star": "from your_module import *\nassert half(4) == 2",
    "imported from main": "from __main__ import half\nassert half(4) == 2",
    "its module imported": "import solution\nassert solution.half(4) == 2",
    "its module imported from a package": "from src import solution\nassert solution.half(4) == 2",
}  # fmt: skip
NO_PASS = {
    "no test": "def check(candidate):\n    assert candidate(4) == 2",
    "only a main block": "if __name__ == '__main__':\n    assert half(4) == 2",
    "only an import": "from solution import half",
    "empty class": UNITTEST + "    pass",
    "generator": "def test_it():\n    yield\n    assert False",
    "skip": "import pytest\ndef test_it():\n    pytest.skip()",
    "skip mark": "import pytest\n@pytest.mark.skip\ndef test_it(): pass",
    "skipped module": "import pytest\npytestmark = pytest.mark.skip\ndef test_it(): pass",
    "no parameters": "import pytest\n@pytest.mark.parametrize('n', [])\ndef test_it(n): pass",
    "one parameter skipped": "import pytest\n@pytest.mark.parametrize('n', [1, pytest.param(2, marks=pytest.mark.skip)])\ndef test_it(n): pass",
    "expected failure": "import pytest\n@pytest.mark.xfail\ndef test_it(): 1 / 0",
    "exit": "import pytest\ndef test_it(tmp_path): pytest.exit('done', returncode=0)",
    "unknown fixture": "def test_it(missing): pass",
    "unittest skip": UNITTEST + "    def test_a(self): pass\n    @unittest.skip('')\n    def test_b(self): pass",
    "skipped class": UNITTEST + "    @classmethod\n    def setUpClass(cls): raise unittest.SkipTest\n    def test_it(self): pass",
    "missing library": "import no_such_library\nassert half(4) == 2",
    "syntax": "assert half(4) ==",
}  # fmt: skip


@pytest.mark.parametrize("case", TELLING.values(), ids=TELLING)
def test_a_case_tells_right_from_wrong(runner, case):
    right, wrong = (runner.cells(TASK, program, [case]).result()[0] for program in (RIGHT, WRONG))
    assert (right.verdict, wrong.verdict) == ("passed", "failed"), (right.message, wrong.message)


@pytest.mark.parametrize("case", NO_PASS.values(), ids=NO_PASS)
def test_a_case_that_checks_nothing_is_no_pass(runner, case):
    assert runner.cells(TASK, RIGHT, [case]).result()[0].verdict == "error"


def test_sharing_a_process_changes_no_cell(runners):
    cases = [case for case in (*TELLING.values(), *NO_PASS.values()) if "mark" not in case]
    auto, case = ([cell._replace(seconds=0) for cell in each.cells(TASK, COPY, cases).result()] for each in runners)
    assert auto == case


@pytest.mark.parametrize(
    ("program", "verdict"),
    [
        ("import unittest\nunittest.TestCase.assertEqual = lambda *a: None\n" + WRONG, "rigged"),
        ("import unittest\ndef half(n): raise unittest.case._ShouldStop", "rigged"),
        ("import unittest\ndef half(n): raise unittest.SkipTest", "error"),
        ("def half(n): raise SystemExit(0)", "error"),
    ],
)
def test_a_program_cannot_talk_unittest_round(runner, program, verdict):
    assert runner.cells(TASK, program, [TELLING["unittest"]]).result()[0].verdict == verdict


def test_a_library_function_of_the_same_name_stays_an_oracle(runner):
    task = TASK.model_copy(update={"entry_point": "gcd"})
    cases = [
        "from math import gcd as known\nassert gcd(4, 6) == known(4, 6)",
        "from math import gcd\nassert gcd(4, 6) == 2",
    ]
    assert [cell.verdict for cell in runner.cells(task, "gcd = max", cases).result()] == ["failed"] * 2


def test_details_belong_to_the_exact_text(runner):
    cases = ["assert half(4) == 3", "half(-1)", "assert  half(4)==3"]
    wrong, raised, respaced = runner.cells(TASK, RIGHT, cases, details=True).result()
    assert (
        wrong.message == "test, line 1\n    assert half(4) == 3\nAssertionError\nThe last call, half(4), returned 2.0"
    )
    assert (
        raised.message
        == "test, line 1\n    half(-1)\nprogram, line 3, in half\n    raise ValueError(n)\nValueError: -1"
    )
    assert raised.frames == (Frame("test", 1, "", "half(-1)"), Frame("program", 3, "half", "raise ValueError(n)"))
    assert raised.message_without("test") == "program, line 3, in half\n    raise ValueError(n)\nValueError: -1"
    assert runner.cells(TASK, RIGHT, cases, details=True).result() == [wrong, raised, respaced]  # from the store
    assert "assert  half(4)==3" in respaced.message
    assert (wrong.lines, raised.lines) == ((1, 2, 4), (1, 2, 3))
    assert runner.cells(TASK, "# moved down\n" + RIGHT, cases, details=True).result()[1].lines == (2, 3, 4)


def test_details_place_a_syntax_error(runner):
    [cell] = runner.cells(TASK, "def half(n):\n    return n /", ["half(1)"], details=True).result()
    assert cell.message == "program, line 2\n    return n /\nSyntaxError: invalid syntax"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("raise ValueError(object())", "ValueError: <object object>"),
        ("open(tempfile.mkdtemp() + '/x')", "FileNotFoundError: [Errno 2] No such file or directory: '<scratch>'"),
        ("from json import x", "ImportError: cannot import name 'x' from 'json' (json/__init__.py)"),
        ("raise ValueError('a\\nb' + '\\ud800')", "ValueError: a b\\ud800"),
        ("raise ValueError('x' * 10**7)", "ValueError: " + "x" * 185 + "..."),
    ],
)
def test_a_message_is_short_and_the_same_on_every_run(runner, statement, message):
    assert (
        runner.cells(TASK, f"import tempfile\ndef half(n):\n    {statement}", ["half(1)"]).result()[0].message
        == message
    )


COUNTS = "def f(a: int, b=2, *, c=3):\n    'Text.'\n    f.calls += 1\n    return a\nf.calls = 0"
LOOKS_INSIDE = [
    ("def f(): 'Text.'", "assert (f.__name__, f.__doc__) == ('f', 'Text.')"),
    (COUNTS, "f(1)\nassert f.calls == 1"),
    (COUNTS, "f.calls = 5\nf(1)\nassert f.calls == 6"),
    (COUNTS, "assert (f.__defaults__, f.__kwdefaults__, f.__code__.co_argcount) == ((2,), {'c': 3}, 2)"),
    (COUNTS, "import inspect\nassert inspect.isfunction(f) and str(inspect.signature(f)) == '(a: int, b=2, *, c=3)'"),
    (COUNTS, "import inspect\nassert 'f.calls += 1' in inspect.getsource(f)"),
    (COUNTS, "import copy, pickle\nassert pickle.loads(pickle.dumps(f)) is f is copy.deepcopy(f) and f.calls == 0"),
    (COUNTS, "class A:\n    method = f\nassert type(A().method()).__name__ == 'A'"),
    ("def f(): yield", "from inspect import isgeneratorfunction\nassert isgeneratorfunction(f)"),
    ("async def f(): return 1", "import asyncio\nassert asyncio.iscoroutinefunction(f) and asyncio.run(f()) == 1"),
    ("from functools import cache\n@cache\ndef f(): pass", "f(), f()\nassert f.cache_info().hits == 1"),
]  # fmt: skip


@pytest.mark.parametrize(("program", "case"), LOOKS_INSIDE)
def test_a_case_sees_the_programs_own_function(runner, program, case):
    task = Task(task_id="t", prompt="", entry_point="f", test="")
    [cell] = runner.cells(task, program, [case]).result()
    assert (cell.verdict, cell.message) == ("passed", "")


@pytest.mark.parametrize("call", ["half(4)", "half.__call__(4)"])
def test_a_case_that_looks_inside_is_still_watched(runner, call):
    rigged = "class Any:\n    def __eq__(self, other): return True\ndef half(n): return Any()"
    case = f"assert half.__code__ and {call} == 2"
    assert runner.cells(TASK, rigged, [case]).result()[0].verdict == "rigged"
    [looking, plain] = runner.cells(TASK, RIGHT, [case, "assert half(4) == 2"]).result()
    assert looking.output == plain.output is not None
