"""New inputs keep their type and shape, and count towards agreement on outputs alone."""

import numpy as np
import pytest

from crosstest.analysis.choices import scores_of
from crosstest.analysis.draws import Draws
from crosstest.analysis.evidence import Evidence
from crosstest.experiments.fuzzing.fuzz import with_new_inputs
from crosstest.experiments.fuzzing.inputs import new_inputs
from crosstest.harness.python.values import decode
from crosstest.judge.runner import Runner
from crosstest.records.case_calls import inputs_of
from crosstest.records.cases import Call, InputOutput
from crosstest.records.cells import InputResults
from crosstest.records.tasks import Task
from crosstest.sandbox.settings import Execution


def made_from(*cases, count=25, seed="0"):
    return list(new_inputs(cases, [1] * len(cases), "f", count, seed))


@pytest.mark.parametrize(
    ("case", "arguments"),
    [
        ("assert f([1, 2], 'a') == 3", [[1, 2], "a"]),
        ("items = [1]\nresult = Solution().f(items)\nassert result", [[1]]),
        ("items = [1]\nitems.append(2)\nassert f(items)", None),
        ("assert f(1) == f(2)", None),
        ("assert f(*[1])", None),
        ("assert f(", None),
    ],
)
def test_a_case_with_one_plain_call_gives_its_arguments(case, arguments):
    only = inputs_of(case, "f").only
    assert (only and decode(only.arguments)) == arguments


@pytest.mark.parametrize(
    ("calls", "holds"),
    [
        (["3", "5"], lambda n: type(n) is int and n > 0),
        (["[1, 2], [3, 4]"], lambda a, b: len(a) == len(b) and {type(each) for each in a + b} == {int}),
        (["[[0, 1, 0], [1, 1, 0]]"], lambda grid: all(len(row) == 3 and set(row) <= {0, 1} for row in grid)),
        (["('a', 1.5)"], lambda pair: tuple(map(type, pair)) == (str, float)),
        (["'1/2'", "'13/4'"], lambda text: [part.isdigit() for part in text.split("/")] == [True, True]),
        (["'(())'", "'()'"], lambda text: text.count("(") == text.count(")")),
        (["{'a': 1}, {2, 3}"], lambda a, b: list(a) == ["a"] and type(b) is set),
        (["1", "2", "3", "4", "None"], lambda n: type(n) is int),
    ],
)
def test_arguments_keep_their_type_and_shape(calls, holds):
    inputs = made_from(*(f"assert f({call})" for call in calls))
    assert len(inputs) >= 10
    assert all(each.expects_nothing and holds(*decode(each.arguments)) for each in inputs)


def test_the_seed_alone_decides_and_a_larger_count_only_adds():
    case = "assert f(['ab', 'c'], {'x', 'y'})"
    assert made_from(case, count=5) == made_from(case)[:5] != made_from(case, count=5, seed="1")


@pytest.mark.parametrize("case", ["assert f()", "assert f([])", "assert f(None, '')", "assert f(float('nan'))"])
def test_nothing_is_made_where_there_is_nothing_to_change(case):
    assert made_from(case) == []


def test_a_script_keeps_its_counts_and_its_layout():
    inputs = made_from(InputOutput("2\n4\n5 1 9 2\n3\nabc\n", "1\n"))
    assert len(inputs) == 25
    for each in inputs:
        tests, size, numbers, length, word, end = each.input.split("\n")
        assert (tests, size, length, end, each.output) == ("2", "4", "3", "", None)
        assert [1 <= int(number) <= 9 for number in numbers.split(" ")] == [True] * 4
        assert len(word) == 3


def test_new_inputs_count_only_for_outputs_and_only_with_their_own_case(study):
    plain = study.matrix("t", ["pp"] * 3, [True, True, False])
    new = InputResults.of(Call("[7]"), 1, ["a", "a", "b"], ["1", "1", "2"])
    fuzzed = plain.model_copy(update={"new_inputs": [new]})
    scores = scores_of(fuzzed, ["mbr_output_hard", "mbr_hard", "maxpass_soft"])
    assert [each.tolist() for each in scores.values()] == [[0.5, 0.5, 0], [1, 1, 1], [1, 1, 1]]
    evidence = Evidence.from_matrix(fuzzed)
    by_suite = Draws(evidence, np.ones((2, 3)), np.eye(2)).outputs.equivalence.tolist()
    by_part = [Draws(evidence.part(np.arange(3), np.array([at]))).outputs.equivalence[0].tolist() for at in (0, 1)]
    assert by_suite == by_part == [[1, 1, 1], [0.5, 0.5, 0]]


def test_an_input_that_every_program_fails_on_is_dropped():
    task = Task(task_id="t", prompt="", entry_point="f", test="", time_limit=2)
    programs = [f"def f(n):\n    assert n < 9\n    return {result}" for result in ("n * 2", "n + n", "n * n")]
    with Runner(None, Execution(), 1) as runner:
        matrix = runner.matrix(task, 0, programs, [["assert f(2) == 4"]]).result()
        fuzzed = with_new_inputs(runner, task, matrix, 25)
    assert sorted(decode(each.given.arguments)[0] for each in fuzzed.new_inputs) == [1, 3, 4, 5, 6, 7, 8]
    assert all(each.gave == [1, 1, 2] for each in fuzzed.new_inputs)
