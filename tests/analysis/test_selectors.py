import doctest
from math import log, sqrt
from pathlib import Path

import numpy as np
import pytest
from analysis import naive
from hypothesis import given
from hypothesis import strategies as st

from crosstest.analysis import draws
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.picking import pick_chances
from crosstest.analysis.selectors import SELECTORS, score_draws, score_programs
from crosstest.analysis.settings import Selection
from crosstest.errors import InputError

# Case 0 was sampled twice, so the cases count as 0, 1, 2, 0. The last program never returns.
PASSED = [[1, 1, 0], [1, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 0]]
SUITES = [[0], [], [1, 2, 0]]
OUTPUTS = [["a", "b", "x"], ["a", "b", "x"], ["a", "b", "y"], ["a", None, "c"], [None, None, None]]
MAXPASS = np.array([5, 5, 5, 5, 0]) / 6
ON_PAPER = {
    "random": [0, 0, 0, 0, 0],
    "maxpass_soft": MAXPASS,
    "maxpass_hard": [1 / 2, 1 / 2, 1 / 2, 1 / 2, 0],
    "mbr_soft": np.array([4 + 4 + 2 + 1, 11, 11, 2 + 2 + 2 + 1, 1 + 1 + 1 + 1]) / 16,
    "mbr_hard": [2 / 4, 2 / 4, 2 / 4, 0, 0],
    "codet_soft": [55 / 96, 55 / 96, 55 / 96, 35 / 96, 0],
    "codet_hard": [5 / 12, 5 / 12, 5 / 12, 0, 0],
    "mbr_output_soft": np.array([4 + 3 + 2, 9, 3 + 3 + 2, 2 + 2 + 2, 0]) / 16,
    "mbr_output_hard": [1 / 4, 1 / 4, 0, 0, 0],
    "codet_output_soft": [45 / 96, 45 / 96, 40 / 96, 30 / 96, 0],
    "codet_output_hard": [5 / 24, 5 / 24, 0, 0, 0],
    "codet_original": [3 * sqrt(3), 3 * sqrt(3), 3 * sqrt(3), 3, 0],
    # Trust is (9^4 x 3/4 x 2 + 8^4 x 3/4 + 6^4 x 3/4) / (2 x 9^4 + 8^4 + 6^4) = 3/4, at a confidence of 9/16.
    "adaptive": 3 * np.array([9, 9, 8, 6, 0]) / 16
    + (log(0.654 / 0.346) + 0.3) * (2 * MAXPASS - np.log([2, 2, 2, 2, 5]) / 2),
    "b4": [
        sum(naive.log_beta(*pair) for pair in pairs)
        for pairs in [
            *[[(3, 5), (2, 10001), (1003, 3), (1003, 2)]] * 3,
            [(7, 7), (4, 10001), (1001, 5), (1003, 2)],
            [(1, 1), (13, 10004), (1001, 5), (1000, 5)],
        ]
    ],
}


@pytest.mark.parametrize("selector", SELECTORS)
def test_scores_worked_out_on_paper(selector):
    assert score_programs(Evidence(PASSED, SUITES, OUTPUTS), selector) == pytest.approx(ON_PAPER[selector])


def test_b4_of_one_program_and_one_case():
    assert score_programs(Evidence([[1]]), "b4") == pytest.approx([-log(1e4) - 2 * log(1001)])


def test_a_study_can_name_every_selector():
    names = [*SELECTORS, "likelihood", "oracle", "last"]
    assert Selection(selectors=names).selectors == names
    with pytest.raises(ValueError, match="Did you mean 'b4'"):
        Selection(selectors=["B4"])


@pytest.mark.parametrize(
    ("outputs", "soft", "hard"),
    [
        ([[None], [None]], [0, 0], [0, 0]),  # no output agrees with nobody
        ([[1, None], [1, None]], [1, 1], [1, 1]),  # a case where nobody has one is not counted
        ([[1, None], [1, 2]], [1 / 2, 1 / 2], [0, 0]),  # the gaps differ
        ([[1, 2], [2, 1]], [0, 0], [0, 0]),  # equal values in different cases
        ([[0, ""], [0, ""]], [1, 1], [1, 1]),  # only None is no output
        (np.array([[np.nan, 2], [np.nan, 2]]), [1, 1], [1, 1]),
    ],
)
def test_agreement_on_outputs(outputs, soft, hard):
    evidence = Evidence(np.zeros(np.shape(outputs)), outputs=outputs)
    assert score_programs(evidence, "mbr_output_soft") == pytest.approx(soft)
    assert score_programs(evidence, "mbr_output_hard") == pytest.approx(hard)


@pytest.mark.parametrize("selector", SELECTORS)
@pytest.mark.parametrize("evidence", [Evidence([[], []], [], [[], []]), Evidence([[1], [0]], [[]], [[1], [None]])])
def test_with_no_tests_every_score_ties(evidence, selector):
    assert list(pick_chances(score_programs(evidence, selector))) == [0.5, 0.5]


@st.composite
def tasks(draw):
    def grid(values):
        row = st.lists(values, min_size=cases, max_size=cases)
        return draw(st.lists(row, min_size=programs, max_size=programs))

    programs, cases = draw(st.integers(1, 6)), draw(st.integers(1, 4))
    suites = draw(st.lists(st.lists(st.integers(0, cases - 1), max_size=4), min_size=1, max_size=4))
    return grid(st.booleans()), suites, grid(st.sampled_from([None, 1, 2]))


@given(tasks())
def test_scores_match_the_naive_formulas(task):
    expected = [naive.scores_of(i, *task) for i in range(len(task[0]))]
    for name in SELECTORS:
        assert score_programs(Evidence(*task, trust=naive.TRUST), name) == pytest.approx(
            [float(row[name]) for row in expected]
        ), name


@given(tasks(), st.randoms())
def test_order_does_not_matter(task, random):
    passed, suites, outputs = task
    rows, columns = (random.sample(range(size), size) for size in np.shape(passed))
    moved = Evidence(
        np.array(passed)[rows][:, columns],
        [[columns.index(case) for case in reversed(suite)] for suite in random.sample(suites, len(suites))],
        [[outputs[row][column] for column in columns] for row in rows],
    )
    for name in SELECTORS:
        before, after = score_programs(Evidence(*task), name), score_programs(moved, name)
        assert after == pytest.approx(before[rows])
        assert list(pick_chances(after)) == list(pick_chances(before)[rows])


@given(tasks(), st.integers(0, 1000))
def test_a_draw_scores_a_program_against_the_copies_of_the_others(task, seed):
    passed, suites, outputs = task
    random = np.random.default_rng(seed)
    copies, drawn = random.integers(3, size=(2, len(passed))), random.integers(3, size=(2, len(suites)))
    scores = score_draws(Evidence(*task, trust=naive.TRUST), SELECTORS, copies.astype(float), drawn.astype(float))
    for draw, i in np.ndindex(copies.shape):
        pool = [i, *(j for j, count in enumerate(copies[draw]) for _ in range(count) if j != i)]
        listed = [suite for suite, count in zip(suites, drawn[draw], strict=True) for _ in range(count)]
        expected = naive.scores_of(0, [passed[j] for j in pool], listed, [outputs[j] for j in pool])
        assert {name: scores[name][draw, i] for name in SELECTORS} == pytest.approx(
            {name: float(value) for name, value in expected.items()}
        )


def test_draws_in_small_batches_give_the_same_scores(monkeypatch):
    arguments = Evidence(PASSED, SUITES, OUTPUTS), SELECTORS, np.tri(5), np.tri(5, 3)
    whole = score_draws(*arguments)
    monkeypatch.setattr(draws, "_CELLS_A_BATCH", 30)
    for name, scores in score_draws(*arguments).items():
        assert scores == pytest.approx(whole[name])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Evidence([[1, 0], [1]]), "a row of equal length"),
        (lambda: Evidence([1, 0]), r"shape \(2,\)"),
        (lambda: Evidence([]), "a row of equal length for each program"),
        (lambda: Evidence(np.zeros((0, 3))), "no rows"),
        (lambda: Evidence([["passed"]]), "only numbers or booleans"),
        (lambda: Evidence([[0.5]]), "holds 0.5"),
        (lambda: Evidence([[None]]), "holds nan"),
        (lambda: Evidence([[1, 0]], [0, 1]), "a list of columns for each suite"),
        (lambda: Evidence([[1, 0]], [[0], [2]]), r"suites\[1\] holds 2"),
        (lambda: Evidence([[1, 0]], [[-1]]), "holds -1"),
        (lambda: Evidence([[1, 0]], [[True, False]]), "holds True"),
        (lambda: Evidence([[1, 0]], outputs=[[1]]), "1 rows of 2"),
        (lambda: Evidence([[1]], outputs=[[[1, 2]]]), "hashable"),
        (lambda: Evidence([[1]], outputs=[[np.zeros(2)]]), "hashable"),
        (lambda: score_programs(Evidence([[1]]), "mbr_output_soft"), "outputs=..."),
        (lambda: score_programs(Evidence([[1]]), "mbr-soft"), "Did you mean 'mbr_soft'"),
        (lambda: score_programs(Evidence([[1]]), "oracle"), "hidden test"),
        (lambda: score_programs([[1]], "b4"), "Give Evidence"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_the_manuals_example():
    failed, attempted = doctest.testfile(str(Path(__file__).parents[2] / "docs/selectors.md"), module_relative=False)
    assert (failed, attempted > 0) == (0, True)
