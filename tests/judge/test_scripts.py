"""Programs that read standard input. The sum of the numbers is what each should print."""

import pytest

from crosstest.datasets.contests import script_task
from crosstest.judge.comparisons import same_output
from crosstest.records.cases import InputOutput

TASK = script_task(
    [InputOutput("1 2\n", "3\n"), InputOutput("5 5\n", "10\n"), InputOutput("0 0\n", "0\n")],
    task_id="t",
    prompt="",
    time_limit=1,
    apart=False,
)
SUM = "sum(map(int, {}.split()))"
READ = SUM.format("input()")


def letters(runner, task, program):
    return "".join(cell.verdict[0] for cell in runner.hidden(task, program).result())


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (f"if __name__ == '__main__':\n    print({READ})", "ppp"),
        (f"import sys\nprint({SUM.format('sys.stdin.buffer.read()')})\nsys.exit()", "ppp"),
        (f"print({SUM.format('open(0).read()')})\nexit()\nprint(1)", "ppp"),
        (f"import os\nos.write(1, b'%d' % {SUM.format('os.read(0, os.fstat(0).st_size)')})\nos._exit(0)", "ppp"),
        (f"import atexit\natexit.register(print, {READ})", "ppp"),
        (f"out = open(1, 'w')\nout.write(str({READ}))", "ppp"),
        (
            "import sys, threading\nsys.setrecursionlimit(10**6)\nthreading.stack_size(1 << 27)\n"
            "def deep(n): return n and deep(n - 1)\n"
            f"threading.Thread(target=lambda: print({READ} + deep(200000))).start()",
            "ppp",
        ),
        (f"import numpy\nprint(numpy.int64({READ}))", "ppp"),
        ("print(3)", "pfs"),
        (f"print({READ})\nraise SystemExit(1)", "ess"),
        ("input(); input()", "ess"),
        ("while True: print('x' * 10**5)", "fss"),
        ("while True: pass", "tss"),
    ],
)
def test_a_script_behaves_as_under_python(runners, program, expected):
    assert [letters(runner, TASK, program) for runner in runners] == [expected] * 2


def test_tens_of_megabytes_go_in_and_out(runner):
    text = "1234567\n" * 4_000_000
    task = script_task([InputOutput(text, text)], task_id="t", prompt="", time_limit=8, apart=False)
    assert letters(runner, task, "import sys\nsys.stdout.write(sys.stdin.read())") == "p"


def test_a_checker_accepts_other_answers_and_is_out_of_reach(runner):
    checker = "def check(input, output, expected):\n    return sum(map(int, output.split())) == int(input)  # MARK"
    task = script_task([InputOutput("4\n", "2 2\n")], task_id="t", prompt="", checker=checker, apart=False)
    snoop = "import gc\nprint(1, 3 + any('MA' + 'RK' in str(x) for x in gc.get_objects() if type(x) in (dict, tuple)))"
    assert [letters(runner, task, program) for program in ("print(1, 3)", "print(1, 1)", "print('x')", snoop)] == list(
        "pffp"
    )


def test_programs_agree_on_what_they_print_whatever_was_expected(runner):
    programs = [f"print({READ})", f"print(float({READ}), end=' ')", "print(7)", "pass"]
    matrix = runner.matrix(TASK, 0, programs, [[InputOutput("2 2\n", "5\n")]]).result()
    assert (matrix.verdicts, matrix.outputs) == (["f"] * 4, [[1], [1], [2], [0]])
    assert matrix.remarks[matrix.remarked[0][0]][0] == "'4\\n'"


@pytest.mark.parametrize(
    ("printed", "expected", "accepted_by"),
    [
        ("1 2 \n\n", "1 2", "lines tokens livecodebench apps codecontests"),
        ("1\n2", "1 2", "tokens codecontests"),
        ("1.50", "1.5", "livecodebench apps codecontests"),
        ("1.500001", "1.5", "apps codecontests"),
        ("yes", "YES", "codecontests"),
        ("2 1", "1 2", "apps"),
        ("10000000000000000001", "10000000000000000000", ""),
    ],
)
def test_each_benchmark_compares_in_its_own_way(printed, expected, accepted_by):
    rules = ("lines", "tokens", "livecodebench", "apps", "codecontests")
    assert " ".join(rule for rule in rules if same_output(printed, expected, rule)) == accepted_by


def test_a_tolerance():
    assert [same_output("x 0.3334", "x 0.3333", "lines", allowed) for allowed in (1e-3, 1e-5)] == [True, False]
