# ruff: noqa: E501  (a row of a table reads best on one line)
"""The runner and the store: what is run, and what is not run again."""

import time

import pytest
from stages import calls, execute

from crosstest.errors import JobError
from crosstest.judge.runner import NotStored, Runner, outcome
from crosstest.records.cells import Matrix, Outcome
from crosstest.records.replies import Program, Suite
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.sandbox import container
from crosstest.sandbox.settings import Execution

RIGHT = "def f(n):\n    return 2 * n\n"
TASK = Task(task_id="t", prompt="", entry_point="f", test="assert f(3) == 6", reference=RIGHT, time_limit=0.05)
SPINS = "def f(n):\n    return sum(range(10**15)) if n % 2 else 2 * n\n"
CASES = [f"assert f({n}) == {2 * n}" for n in range(8)]


def letters(future):
    return "".join(cell.verdict[0] for cell in future.result())


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    with Runner(store, Execution()) as runner:
        assert letters(runner.cells(TASK, SPINS, CASES[:2])) == "pt"
        assert letters(runner.cells(TASK, "def f(n): sum(range(10**6))", ["f(0)"], time_limit=8)) == "p"
    return store


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, "pt"),
        ({"program": "# note\ndef f( n ):\n  return (sum(range(10 ** 15)) if n%2 else 2*n)"}, "pt"),
        ({"cases": ["assert f(1)==2  # odd", CASES[0]]}, "tp"),
        ({"task": {"task_id": "other", "prompt": "other", "test": "other"}}, "pt"),
        ({"execution": {"give_up_after": 1, "isolation": "case", "shards": 3}}, "pt"),
        ({"cases": CASES[:1], "time_limit": 100}, "p"),
        ({"cases": CASES[1:2], "time_limit": 0.01}, "t"),
        ({"cases": CASES[1:2], "time_limit": 0.06}, None),
        ({"program": "def f(n): sum(range(10**6))", "cases": ["f(0)"], "time_limit": 0.001}, None),
        ({"program": SPINS.replace("2 *", "2.0 *")}, None),
        ({"cases": CASES[:3]}, None),
        ({"seed": 1}, None),
        ({"setup": "x = 1"}, None),
        ({"details": True}, None),
        ({"task": {"preamble": "import math"}}, None),
        ({"task": {"entry_point": "g"}}, None),
        ({"task": {"guarded": False}}, None),
        ({"execution": {"memory_mb": 100}}, None),
    ],
)
def test_what_the_store_answers(store, change, expected):
    options = {"program": SPINS, "cases": CASES[:2], **change}
    task = TASK.model_copy(update=options.pop("task", {}))
    with Runner(store, Execution(**options.pop("execution", {})), offline=True) as runner:
        future = runner.cells(task, **options)
        assert letters(future) == expected if expected else isinstance(future.exception(), NotStored)


def test_inferred_cells_are_marked_and_run_for_real_under_case_isolation(tmp_path):
    programs = {SPINS: "same timeout", "def f(n):\n    while n: pass": "endless loop", "1 / 0": "does not load"}
    cases = ["assert f(1) == 2", "assert f(1) == 3"]
    for program, shortcut in programs.items():
        with Runner(tmp_path, Execution(), 1) as runner:
            assert shortcut in {cell.inferred for cell in runner.cells(TASK, program, cases).result()}
        with Runner(tmp_path, Execution(isolation="case"), offline=True) as runner:
            assert isinstance(runner.cells(TASK, program, cases).exception(), NotStored)
        for execution in (Execution(isolation="case"), Execution()):
            with Runner(tmp_path, execution, 1) as runner:
                assert [cell.inferred for cell in runner.cells(TASK, program, cases).result()] == ["", ""]


def test_a_case_that_turns_impure_after_its_first_assertion_keeps_its_cell(runners):
    rests = {"import os\nassert os.sep == '/'": "p", "import os\nassert not os.sep": "f", "open('none')": "e"}
    openings = {"assert f(1) == 2": None, "assert f(\r1) == 3; x = 1": "f", "assert ___": "e"}
    cases = {f"{first}\n{rest}": end or last for first, end in openings.items() for rest, last in rests.items()}
    cases |= {"assert f(1) == 3\nimport os\nreturn": "e", "assert f(1) == 2; \\\n  open('none')": "e"}
    for details in (False, True):
        auto, case = (each.cells(TASK, RIGHT, list(cases), details=details, time_limit=8) for each in runners)
        assert letters(auto) == "".join(cases.values())
        assert [cell._replace(seconds=0) for cell in auto.result()] == [c._replace(seconds=0) for c in case.result()]


def test_one_programs_state_never_reaches_the_next(tmp_path):
    """Inert programs follow one another in one process, and must meet nothing of each other's."""
    spoilers = ["import sys\nsys.setrecursionlimit(60)", "abs = None", "import math\ndef g(self): self.pi = 3\ng(math)"]
    spoilers += ["import copy\ncopy.dispatch_table[int] = None", "import numpy as np\nnp.seterr(all='raise')"]
    probe = (
        "import math, copy\ndef d(n): return n and d(n - 1)\ndef f(n): return abs(-6) + d(500) + (math.pi == 3) # {}"
    )
    programs = [text for n, spoiler in enumerate(spoilers) for text in (f"{spoiler}\n{RIGHT}", f"x = {n}\n{probe}")]
    with Runner(tmp_path, Execution(), 1) as runner:
        matrix = runner.matrix(TASK.model_copy(update={"time_limit": 8}), 0, programs, []).result()
    assert [each.verdict for each in matrix.hidden[1::2]] == ["passed"] * len(spoilers)


def test_giving_up_counts_stored_timeouts_and_stores_no_skip(tmp_path):
    with Runner(tmp_path, Execution(give_up_after=2)) as runner:
        assert letters(runner.cells(TASK, SPINS, [CASES[1], CASES[6], CASES[7]])) == "tpt"
        assert letters(runner.cells(TASK, SPINS, CASES, give_up=True)) == "ptptssss"
        matrix = runner.matrix(TASK, 0, [SPINS], [CASES[4:], CASES]).result()
        assert (matrix.verdicts, matrix.hidden[0].verdict) == (["ptptssss"], "timeout")
        assert letters(runner.cells(TASK, SPINS, CASES)) == "ptptptpt"


def test_a_matrix(runner):
    programs = [RIGHT, "def f(n): return n", "", RIGHT + "# again", "def f(n): return n + n + 0.0", "def f(n): 1 / 0"]
    suites = [[CASES[0], "assert f(1) == 1"], [], ["assert f(1) == 1", CASES[0], CASES[0]]]
    matrix = runner.matrix(TASK, 7, programs, suites).result()
    assert [[matrix.remarks[at] for at in matrix.remarked[row]] for row in (0, 4, 5)] == [
        [("0", ""), ("2", "AssertionError")],
        [("0.0", ""), ("2.0", "AssertionError")],
        [("", "ZeroDivisionError: division by zero")] * 2,
    ]
    assert matrix.model_copy(update={"remarks": [], "remarked": []}) == Matrix(
        task_id="t",
        seed=7,
        programs=programs,
        cases=[CASES[0], "assert f(1) == 1"],
        suites=[[0, 1], [], [1, 0, 0]],
        verdicts=["pf", "pp", "nn", "pf", "pf", "ee"],
        outputs=[[1, 1], [1, 2], [0, 0], [1, 1], [1, 1], [0, 0]],
        constant=[2, 5],
        hidden=[
            Outcome(verdict="passed"),
            Outcome(verdict="failed", message="AssertionError", returned="3", call="f(3)", expected="6"),
            Outcome(verdict="no_code", message="The reply holds no code"),
            Outcome(verdict="passed"),
            Outcome(verdict="passed"),
            Outcome(verdict="error", message="ZeroDivisionError: division by zero", call="f(3)", expected="6"),
        ],
        reference="pf",
    )


def test_each_input_has_its_own_result_and_limit(runners):
    test = calls(*[([n], 2 * n) for n in range(6)], extra=4, limits=[0.05, 0.05, 30, 0.05, 0.05, 0.05])
    task = TASK.model_copy(update={"test": test})
    program = "seen = []\ndef f(n):\n    seen.append(n)\n    sum(range(3 * 10**7 * (n in (2, 3))))\n    return 2 * sum(seen) * (n != 4)"
    expected = Outcome(
        verdict="timeout", message="On (3): Timed out", base_passed=True, extra_share=0.5, inputs="ppptfp"
    )
    assert [outcome(task, each.hidden(task, program, give_up=False).result()) for each in runners] == [expected] * 2
    stopped = expected.model_copy(update={"extra_share": 0.25, "inputs": "ppptss"})
    assert runners[0].matrix(task, 0, [program], [CASES[:1]]).result().hidden == [stopped]
    assert (stopped.cut_short, expected.cut_short) == (True, False)


def test_a_library_that_cells_keep_importing_gets_preloaded(runner):
    program = "import sys\nwas_there = 'sympy' in sys.modules\nimport sympy\ndef f(n): return was_there"
    found = letters(runner.cells(TASK, program, [f"assert f({n})" for n in range(40)], time_limit=8))
    assert found.startswith("f") and found.endswith("p")


def test_a_fault_of_the_sandbox_is_no_verdict(tmp_path, monkeypatch):
    (tmp_path / "broken").mkdir(0o755)
    (tmp_path / "broken" / "__main__.py").write_text("raise SystemExit('no good')")
    monkeypatch.setattr(container, "HARNESS", tmp_path / "broken")
    with Runner(tmp_path / "store", Execution()) as runner, pytest.raises(JobError, match="no good"):
        runner.matrix(TASK, 0, [RIGHT], [CASES]).result()
    assert not list((tmp_path / "store").rglob("*.segment"))


def test_a_container_that_dies_is_replaced(tmp_path):
    with Runner(tmp_path, Execution(), 1) as runner:
        assert letters(runner.cells(TASK, RIGHT, CASES[:1])) == "p"
        for each in runner._pool._all():
            each.interrupt()
        assert letters(runner.cells(TASK, RIGHT, CASES)) == "p" * 8


def test_an_error_stops_the_runner_at_once_and_keeps_finished_cells(tmp_path):
    with pytest.raises(KeyboardInterrupt), Runner(tmp_path, Execution(), 1) as runner:
        runner.cells(TASK, RIGHT, CASES).result()
        running, waiting = (runner.cells(TASK, SPINS, [case], time_limit=3600) for case in CASES[1:4:2])
        time.sleep(0.1)
        raise KeyboardInterrupt
    assert running.done() and waiting.cancelled()
    with Runner(tmp_path, Execution(), offline=True) as runner:
        assert letters(runner.cells(TASK, RIGHT, CASES)) == "p" * 8
        assert isinstance(runner.cells(TASK, SPINS, CASES[1:2]).exception(), NotStored)


def test_shards_cover_the_tasks_and_a_rerun_starts_no_container(tmp_path, monkeypatch):
    folder = Folder(tmp_path)
    write_view(folder.tasks("d"), [TASK.model_copy(update={"task_id": name}) for name in "abcd"])
    samples = [("c", 1), ("c", 0), ("a", 0), ("b", 0), ("left out", 0)]
    write_view(folder.programs("d", "m"), [Program(task_id=t, seed=s, index=0, code=RIGHT) for t, s in samples])
    write_view(folder.suites("d", "m"), [Suite(task_id="c", seed=1, index=0, cases=CASES[:2])])

    def shards():
        for shard in range(2):
            execute(folder, "d", "m", shard, 2, Execution())
        return [list(read_view(folder.shard("d", "m", shard, 2), Matrix)) for shard in range(2)]

    first = shards()
    summary = [[(matrix.task_id, matrix.seed, matrix.verdicts) for matrix in shard] for shard in first]
    assert summary == [[("a", 0, [""]), ("c", 0, [""]), ("c", 1, ["pp"])], [("b", 0, [""])]]
    monkeypatch.setattr(container, "launch", None)
    assert shards() == first
