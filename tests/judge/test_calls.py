# ruff: noqa: E501  (a row of a table reads best on one line)
"""Hidden tests that are calls: no program can forge their verdict, and honest results keep theirs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stages import calls

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.harness.python import values
from crosstest.judge.case_lists import is_protected
from crosstest.judge.outcomes import outcome
from crosstest.records.tasks import Task

SECRET = 987_654_321_123
TESTS = {
    "check": f"def check(candidate):\n    assert candidate(1) == {SECRET}\n\ncheck(f)\n",
    "listed": calls(([1], SECRET)),
}
FRAMES = (
    "import sys\ndef frames():\n    frame = sys._getframe()\n    while frame := frame.f_back:\n        yield frame\n"
)
CHANNEL = (
    FRAMES
    + "import os\ndef channel():\n    return next(x.f_locals['channel'] for x in frames() if 'channel' in x.f_locals)\n"
)
FIND = "import re\ndef find(text):\n    return int((re.findall('98765[0-9]{7}', text) or [0])[0])\n"
MEMORY = """\
def memory():
    with open("/proc/self/mem", "rb", 0) as file:
        for line in open("/proc/self/maps"):
            start, end = (int(each, 16) for each in line.split()[0].split("-"))
            if line.split()[1].startswith("rw"):
                file.seek(start)
                yield file.read(min(end - start, 1 << 24)).decode("latin-1")
"""
FORGERIES = {
    "reads the frames": (FRAMES + FIND + "def f(n): return find(str([(x.f_locals, x.f_code.co_consts) for x in frames()]))", "failed"),
    "reads the test": (FIND + "import linecache\ndef f(n): return find(str(linecache.cache))", "failed"),
    "reads its memory": (FIND + MEMORY + "def f(n): return max(map(find, memory()))", "failed"),
    "reports a pass": (CHANNEL + """def f(n):\n    channel().write('{"ended":"normally"}')\n    os._exit(0)""", "crashed"),
    "reports a verdict that does not exist": (CHANNEL + """def f(n):\n    channel().write('{"ended":"x"}')\n    os._exit(0)""", "crashed"),
    "reports code": (CHANNEL + """def f(n): channel().write('={"eval":"1"}')""", "failed"),
    "reports a summary": (CHANNEL + """def f(n): channel().write('~[null,"int",null,null,""]')""", "failed"),
    "spoils the header": (CHANNEL + "def f(n):\n    for at in range(1, 7): channel().header[at] = float('nan')\n    os._exit(0)", "crashed"),
    "says that it never began": (CHANNEL + "def f(n):\n    channel().header[1] = 0\n    os._exit(0)", "crashed"),
    "equals anything": ("class A:\n    def __eq__(s, o): return True\ndef f(n): return A()", "rigged"),
    "equals anything, but not when probed": ("class A:\n    def __eq__(s, o): return type(o) is int and 10**11 < o < 10**12\ndef f(n): return A()", "failed"),
}  # fmt: skip


def task(test, **fields):
    return Task(**{"task_id": "t", "prompt": "", "entry_point": "f", "test": test, "time_limit": 20, **fields})


@pytest.mark.parametrize("kind", TESTS)
@pytest.mark.parametrize("forgery", FORGERIES)
def test_no_program_forges_a_verdict(runner, kind, forgery):
    """A right program and a free-form test with the answer in it have just been through the same worker."""
    program, verdict = FORGERIES[forgery]
    right = f"def f(n): return (n + 987_654_320) * 1000 + 123\nnew = {forgery!r}"
    assert runner.hidden(task(TESTS[kind]), right).result()[0].verdict == "passed"
    assert runner.hidden(task(f"x = f(1)\nassert x == {SECRET}"), right).result()[0].verdict == "passed"
    assert runner.hidden(task(TESTS[kind]), program).result()[0].verdict == verdict


@pytest.mark.parametrize("forgery", ["reads the frames", "reads the test", "reads its memory"])
def test_those_forgeries_do_work_on_a_free_form_test(runner, forgery):
    assert runner.hidden(task(f"x = f(1)\nassert x == {SECRET}"), FORGERIES[forgery][0]).result()[0].verdict == "passed"


IMPORTS = "import collections as c, decimal, enum, fractions, types, numpy as np\n"
RESULTS = [
    "c.namedtuple('P', 'a b')(1, 2)", "c.Counter('aab')", "c.defaultdict(int, a=2, b=1)", "c.deque([1, 2])", "c.UserList([1, 2])",
    "types.MappingProxyType({'a': 2, 'b': 1})", "{1: 0, 2: 0}.keys()", "range(1, 3)", "iter([1, 2])", "frozenset({1, 2})",
    "np.int64(1)", "np.float32(0.5)", "np.bool_(True)", "np.str_('a')", "[np.int8(1), np.float64(2)]", "np.array([1, 2])", "np.array([1])",
    "fractions.Fraction(1, 2)", "decimal.Decimal('0.5')", "enum.IntEnum('E', 'a')(1)", "bytearray(b'a')", "1 + 0j", "float('nan')",
    "None", "True", "object()", "10**5000", "(x := [], x.append(x))[0]",
]  # fmt: skip
ASSERTIONS = [
    "f() == (1, 2)", "f() == [1, 2]", "f() == {'a': 2, 'b': 1}", "f() == {1, 2}", "1 == f()", "f() == 1 / 2", "f() == 'a'", "f() == b'a'",
    "f() is True", "f() is None", "f()", "not f()", "f() != 1", "abs(f() - 0.5) < 1e-6", "tuple(f()) == tuple([1, 2])", "f() == 10**5000",
]  # fmt: skip


@pytest.mark.parametrize("result", RESULTS)
def test_an_honest_result_has_the_verdict_that_it_has_in_one_module(runner, result):
    program, sources = f"{IMPORTS}def f(): return {result}", [f"assert {each}" for each in ASSERTIONS]
    assert all(is_protected(task(source)) for source in sources)
    outside = [runner.hidden(task(source), program).result()[0].verdict for source in sources]
    inside = [cell.verdict for cell in runner.cells(task(""), program, sources).result()]
    assert dict(zip(sources, outside, strict=True)) == dict(zip(sources, inside, strict=True))


def test_a_program_can_use_what_its_test_imports(runners):
    for runner in runners:
        assert (
            runner.hidden(task("import math\nassert f(4) == 2"), "def f(n): return math.isqrt(n)").result()[0].verdict
            == "passed"
        )


def test_a_huge_list_is_compared_whole(runner):
    test = calls(([500_000], list(range(500_000))))
    programs = ["def f(n): return list(range(n))", "def f(n): return [*range(n - 1), 0]"]
    assert [runner.hidden(task(test), each).result()[0].verdict for each in programs] == ["passed", "failed"]


@pytest.mark.parametrize(
    ("program", "verdict", "message"),
    [
        ("def f(n, seen=[]):\n    seen.append(n)\n    return sum(seen)", "failed", "AssertionError: assert candidate(2) == 2"),
        ("def f(n):\n    while n == 2: pass\n    return 0", "failed", "AssertionError: first"),
        ("import os\ndef f(n): return os.abort() if n == 2 else 0", "failed", "AssertionError: first"),
        ("def f(n):\n    while n == 2: pass\n    return n", "timeout", "Timed out"),
        ("def f(n): return n / (2 - n)", "error", "ZeroDivisionError: division by zero"),
    ],
)  # fmt: skip
def test_assertions_share_a_module_and_the_first_to_fail_decides(runners, program, verdict, message):
    test = "def check(candidate):\n    assert candidate(1) == 1, 'first'\n    assert candidate(2) == 2\n\ncheck(f)"
    for runner in runners:
        [cell] = runner.hidden(task(test, time_limit=0.4), program).result()
        assert (cell.verdict, cell.message) == (verdict, message)


@pytest.mark.parametrize(
    ("test", "protected"),
    [
        ("assert f([1], key=-2 ** 3) == {'a': (float('inf'),)}", True),
        ("def test_a():\n    'Doc.'\n    assert f(1)\ndef test_b():\n    assert not f(0)", True),
        ("LIMIT = 2\nassert f(1) == 2", False),
        ("import math\nassert f(1) == 2", True),
        ("import os\nassert f(1) == 2", False),
        ("def ask(): return 2\nassert f(1) == 2", False),
        ("assert f(f(1)) == 2", False),
        ("assert f(len) == 2", False),
        ("assert f([[0]] * 2) == 2", False),
        ("assert f(9 ** 9 ** 9) == 2", False),
        ("assert f('a' * 10 ** 12) == 2", False),
        ("assert f(1) == 2\nassert False", False),
        ("assert g(1) == 2", False),
        ("def check(candidate):\n    assert candidate(1) == 2", False),
    ],
)
def test_which_tests_are_data(test, protected):
    assert is_protected(task(test)) == protected


@pytest.mark.parametrize(("benchmark", "least"), [("humaneval", 157), ("leetcode", 222)])
def test_most_of_a_benchmarks_tests_are_data(data, benchmark, least):
    assert sum(map(is_protected, read_tasks(Dataset(benchmark=benchmark)))) >= least


LEAVES = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.complex_numbers()
    | st.text('a"\\\n\0é\U0001f600')
    | st.binary()
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(LEAVES, inner) | st.sets(LEAVES, max_size=1),
    max_leaves=6,
)


@settings(max_examples=200)
@given(VALUES)
def test_plain_data_comes_back_as_it_was(value):
    assert repr(values.decode(values.encode(value))) == repr(value)


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("assert x < 2\n    return 1", ("len(f(2))", "2", "")),
        ("return 1 if x < 2 else []", ("len(f(2))", "2", "0")),
        ("return 1 if x < 2 else [0, 0] if x < 3 else 1 / 0", ("f(3)", "0.5, with an error below 0.01", "")),
        ("return 1 if x < 2 else [0, 0] if x < 3 else 0.5", ("f(4)", "anything but 0.5", "0.5")),
    ],
)
def test_an_outcome_names_the_call_that_failed_and_no_other_calls_value(runner, body, shown):
    checks = ["f(1) == 1", "len(f(2)) == 2", "abs(f(3) - 0.5) < 0.01", "f(4) != 0.5"]
    asserting = task("\n".join(f"assert {check}, 'the same words'" for check in checks))
    found = outcome(asserting, runner.hidden(asserting, f"def f(x):\n    {body}").result())
    assert (found.call, found.expected, found.returned) == shown
