"""Mutation score and coverage of the generated tests."""

import json
import runpy

import pytest
from coverage import Coverage

from crosstest.experiments.mutation.branches import ControlFlow
from crosstest.experiments.mutation.mutants import mutants_of
from crosstest.experiments.mutation.mutate import ValidSuites, observe, strength, wrong_mutants
from crosstest.experiments.mutation.records import Strength, Target
from crosstest.experiments.mutation.score_mutation import score_mutation
from crosstest.experiments.mutation.tables import TABLES
from crosstest.judge.runner import Runner
from crosstest.records.cases import InputOutput, ScriptTest
from crosstest.records.pools import SamplePool
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.sandbox.settings import Execution
from crosstest.syntax.parsing import compiles

CLAMP = "def f(x):\n    if x < 0:\n        x = 0\n    return x"


@pytest.fixture(scope="module")
def runner():
    with Runner(None, Execution(), 1) as runner:
        yield runner


def task_of(reference, test):
    return Task(task_id="t", prompt="", entry_point="f", reference=reference, test=test, time_limit=0.2)


def measured(runner, task, suites, mutants=20):
    """For each measure, how many suites reach each target."""
    unit = ValidSuites.of(task, SamplePool(**dict(runner.matrix(task, 0, [], suites).result())))
    found = {}
    for target in strength(unit, observe(runner, unit, mutants)).targets:
        found.setdefault(target.measure, {})[target.what] = target.suites
    return found


@pytest.mark.parametrize(
    ("body", "bodies"),
    [
        ("return a + b", {"return a - b"}),
        ("return a == b != c", {"return a != b != c", "return a == b == c"}),
        ("return not a", {"return a"}),
        ("return 0 .real", {"return 1 .real", "return (-1).real"}),
        ("return b if a else True", {"return b if not a else True", "return b if a else False"}),
        ("return 'a'", {"return ''"}),
        ("'Docstring.'; b: 'int' = a; return f'is {b}'", set()),
    ],
)
def test_a_mutant_has_one_change(body, bodies):
    mutants = list(mutants_of(f"def f(a: 'int') -> 1:\n    {body}", "seed"))
    assert sorted(each.source.split("\n")[1].strip() for each in mutants) == sorted(bodies)
    assert all(compiles(each.source) and each.line == 2 for each in mutants)


def test_wrong_cases_and_equivalent_mutants_earn_nothing(runner):
    task = task_of(CLAMP, "assert f(-1) == 0\nassert f(3) == 3")
    suites = [["assert f(5) == 5"], ["assert f(-5) == 0", "assert f(7) == 7"], ["assert f(-1) == 99"], []]
    # `x <= 0` and `x < 1` are right for every whole number, so the hidden test does not catch them.
    assert measured(runner, task, suites) == {
        "mutation_score": {"x < 0 becomes x >= 0": 2, "x < 0 becomes x < -1": 0, "0 becomes 1": 1, "0 becomes -1": 1},
        "line_coverage": {"if x < 0:": 2, "x = 0": 1, "return x": 2},
        "branch_coverage": {"if x < 0: to line 3": 1, "if x < 0: to line 4": 2},
    }


def test_a_mutant_that_only_runs_out_of_time_does_not_count(runner):
    task = task_of("def f(x):\n    while x:\n        x = x - 1\n    return x", "assert f(3) == 0")
    assert [each.change for each in wrong_mutants(runner, task, 20)] == ["x becomes not x"]


def test_a_yield_is_no_way_out_and_a_statement_may_span_lines(runner):
    reference = "def f(x):\n    for a in x:\n        if (a and\n            x):\n            yield a\n"
    task = task_of(reference, "assert list(f([1])) == [1]")
    found = measured(runner, task, [["g = f([1]); assert next(g) == 1"], ["assert list(f([0])) == []"]], 0)
    assert found["branch_coverage"] == {
        "for a in x: to line 3": 2,
        "for a in x: to the end": 1,
        "if (a and to line 5": 1,
        "if (a and to line 2": 1,
    }


def test_all_of_a_script_counts(runner):
    task = task_of("x = input()\nif x:\n    print(x)\n", ScriptTest(cases=[InputOutput("a\n", "a\n")], count=1))
    assert measured(runner, task, [[InputOutput("\n", "")], [InputOutput("b\n", "c\n")]]) == {
        "mutation_score": {"x becomes not x": 0},
        "line_coverage": {"x = input()": 1, "if x:": 1, "print(x)": 0},
        "branch_coverage": {"if x: to line 3": 0, "if x: to the end": 1},
    }


def test_the_curve_is_the_mean_over_choices_of_suites_and_over_tasks(study, tmp_path):
    def one(task_id, suites, reaching, missing=0):
        targets = [Target(measure="mutation_score", line=1, what="m", suites=each) for each in reaching]
        return Strength(task_id=task_id, seed=0, suites=suites, missing_suites=missing, targets=targets)

    # Task a gets 1/6, 1/3 and 1/2. Task b has one suite, and c lacks the replies for more than one.
    write_view(tmp_path / "view", [one("a", 3, [1, 0]), one("b", 1, [1]), one("c", 1, [0], missing=2)])
    score_mutation({("d", "m"): tmp_path / "view"}, {each.name: study.folder.table(each.name) for each in TABLES})
    table = study.table("test_strength")
    assert list(table.columns) == ["dataset", "model", "suites", "measure", "value", "ci_low", "ci_high"]
    assert dict(zip(table["suites"], table["value"], strict=True)) == pytest.approx(
        {1: 7 / 18, 2: 2 / 3, 3: 3 / 4}, abs=1e-5
    )
    assert list(study.table("test_strength_gaps")["task_id"]) == ["a", "c"]


WINDING = """\
import contextlib
def f(x):
    while True:
        with contextlib.suppress(KeyError):
            if x == 1:
                break
            if any(a > 2 for a in range(x)):
                return [a for a in range(x)
                        if a]
        try:
            if 1 / x:
                x -= 1
        except ZeroDivisionError:
            return 0
        finally:
            x += 0
    for a in range(x):
        if a: continue
    else:
        x = 2
"""


@pytest.mark.parametrize("argument", [0, 1, 2, 5])
def test_it_misses_what_a_run_of_coverage_py_misses(runner, tmp_path, argument):
    (path := tmp_path / "winding.py").write_text(WINDING)
    real = Coverage(data_file=None, config_file=False, branch=True, include=[str(path)])
    with real.collect():
        runpy.run_path(str(path))["f"](argument)
    real.json_report(outfile=str(tmp_path / "report.json"))
    (expected,) = json.loads((tmp_path / "report.json").read_text())["files"].values()

    [cell] = runner.cells(task_of(WINDING, ""), WINDING, [f"assert f({argument}) != 9"], details=True).result()
    flow = ControlFlow(WINDING, "function")
    assert sorted(set(flow.statements) - flow.statements_run(cell.arcs)) == expected["missing_lines"]
    assert set(flow.branches) - flow.branches_taken(cell.arcs) == set(map(tuple, expected["missing_branches"]))
    assert len(flow.branches) == expected["summary"]["num_branches"]
