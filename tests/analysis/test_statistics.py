from math import inf, isnan, nan

import numpy as np
import pytest
from scipy import stats

from crosstest.analysis.claims import CORRELATION, allowing_for_number, judge
from crosstest.analysis.statistics import (
    Effect,
    correlation_interval,
    holm,
    interval,
    paired_difference,
    ratio_interval,
    share_interval,
    sign_flip_test,
)
from crosstest.errors import InputError
from crosstest.records.claims import Hypothesis


def finding(effect, direction, **margin):
    return judge(Hypothesis("c", "", direction=direction, **margin), "d", "m", effect).finding


@pytest.mark.parametrize(
    ("values", "within", "imagined"),
    [
        ([1] * 60 + [0] * 104, (0, 1), [0, 1]),
        ([1] * 6, (0, 1), [0, 1]),
        ([0.25], (0, 1), [0, 1]),
        ([0.1 + 0.2 - 0.3] * 30, None, [-1, 1]),
        ([2, 3, 10], None, [0, 10]),
    ],
)
def test_an_interval_is_students_with_a_task_added_at_each_end(values, within, imagined):
    expected = stats.ttest_1samp([*values, *imagined], 0).confidence_interval()
    found = interval([*values, nan], within)
    assert found == pytest.approx((np.mean(values), *np.clip(expected, *within or (-inf, inf)), len(values)))


@pytest.mark.parametrize(
    ("differences", "expected"),
    [([1] * 5, 2 / 32), ([1, 1, 1, 0.5, -0.01, 0, 0], 4 / 32), ([1] * 9 + [-1], 22 / 1024), ([0, 0], 1), ([1, -1], 1)],
)
def test_the_sign_flip_test_is_exact(differences, expected):
    assert sign_flip_test(np.array(differences, dtype=float)) == pytest.approx(expected)


def test_five_differing_tasks_decide_nothing():
    found = paired_difference([1, 1, 1, 0.5, -0.01] + [0] * 159)
    assert found.low <= 0 < found.value
    assert found.p_value >= 0.125


def test_holm():
    assert holm([0.04, nan, 0.01, 0.03, 0.9]) == pytest.approx([0.09, nan, 0.04, 0.09, 0.9], nan_ok=True)


def test_one_lucky_comparison_among_many_is_no_finding():
    one, other = Hypothesis("one", ""), Hypothesis("other", "")
    lucky, dull = Effect(0.1, 0.01, 0.2, 50, 0.03), Effect(0, -0.1, 0.1, 50, 1)
    outcomes = [judge(one, "d", "m", lucky), judge(one, "d", "n", dull), judge(other, "d", "m", lucky)]
    found = [(each.finding, each.p_adjusted) for each in allowing_for_number(outcomes)]
    assert found == [("inconclusive", 0.06), ("inconclusive", 1), ("supported", 0.03)]


def test_intervals_are_seeded_and_ignore_the_order_of_tasks():
    values = np.random.default_rng(0).random(50)
    assert interval(values) == interval(list(values[::-1]))


@pytest.mark.parametrize(
    "estimate",
    [interval([]), interval([nan]), ratio_interval([0], [0]), correlation_interval([1, 1], [1, 2])],
)
def test_undefined_estimates(estimate):
    assert estimate.tasks == 0
    assert all(map(isnan, estimate[:3]))


def test_a_ratio_pools_tasks():
    assert ratio_interval([1, 9, 0], [2, 10, 0])[::3] == pytest.approx((10 / 12, 2))
    assert ratio_interval([1, 4, 2], [5, 5, 5]) == pytest.approx(share_interval([0.2, 0.8, 0.4]))


def test_correlation_matches_scipy():
    random = np.random.default_rng(0)
    x = random.integers(5, size=60)
    y = x + random.integers(8, size=60)
    resampled = [stats.spearmanr(x[rows], y[rows]).statistic for rows in random.integers(60, size=(1000, 60))]
    found = correlation_interval(x, y)
    assert found.value == pytest.approx(stats.spearmanr(x, y).statistic)
    assert found[1:3] == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.06)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: interval([[1, 2]]), "one value for each task"),
        (lambda: interval([1, inf]), "infinite"),
        (lambda: ratio_interval([1], [1, 2]), "differ in length"),
        (lambda: interval([2], (0, 1)), "not within"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize(
    ("low", "high", "tasks", "above", "below", "none"),
    [
        (0.01, 0.2, 20, "supported", "contradicted", "contradicted"),
        (0.01, 0.2, 19, "inconclusive", "inconclusive", "inconclusive"),
        (-0.2, -0.01, 20, "contradicted", "supported", "contradicted"),
        (0, 0.2, 20, "inconclusive", "inconclusive", "inconclusive"),
        (-0.05, 0.05, 20, "inconclusive", "inconclusive", "supported"),
        (-0.05, 0.05, 19, "inconclusive", "inconclusive", "inconclusive"),
        (0.01, 0.04, 20, "supported", "contradicted", "supported"),
        (nan, nan, 0, "inconclusive", "inconclusive", "inconclusive"),
    ],
)
def test_findings(low, high, tasks, above, below, none):
    effect = Effect((low + high) / 2, low, high, tasks, nan)
    assert [finding(effect, way) for way in ("positive", "negative", "near_zero")] == [above, below, none]


def test_no_correlation_has_a_wider_margin():
    assert finding(Effect(0, -0.15, 0.15, 20, 1), "near_zero", margin=CORRELATION) == "supported"


@pytest.mark.parametrize("tasks", [20, 50])
@pytest.mark.parametrize("estimate", [interval, share_interval])
def test_coverage_of_every_pass_rate(estimate, tasks):
    """With one program a task the coverage can be summed exactly."""
    ends = np.array([estimate([1] * solved + [0] * (tasks - solved))[1:3] for solved in range(tasks + 1)])
    for truth in np.linspace(0, 1, 201):
        covered = np.flatnonzero((ends[:, 0] <= truth) & (truth <= ends[:, 1]))
        assert stats.binom.pmf(covered, tasks, truth).sum() >= 0.9


@pytest.mark.parametrize(("won", "lost"), [(0.1, 0), (0.02, 0.1), (0.3, 0.1), (0.9, 0.05)])
def test_coverage_of_differences(won, lost):
    leads = np.random.default_rng(0).choice([1, -1, 0], (300, 20), p=[won, lost, 1 - won - lost])
    assert np.mean([found.low <= won - lost <= found.high for found in map(interval, leads)]) >= 0.9


@pytest.mark.parametrize(
    ("planted", "programs", "least", "most"), [(0, 1, 0, 0.05), (0, 10, 0, 0.05), (0.25, 1, 0.9, 1)]
)
def test_how_often_models_are_called_different(planted, programs, least, most):
    random = np.random.default_rng(1)
    chances = 0.7 * random.beta(1, 1, (300, 100))
    leads = (random.binomial(programs, chances + planted) - random.binomial(programs, chances)) / programs
    found = list(map(paired_difference, leads))
    assert [each.p_value < 0.05 for each in found] == [each.low > 0 or each.high < 0 for each in found]
    assert least <= np.mean([each.p_value < 0.05 for each in found]) <= most
