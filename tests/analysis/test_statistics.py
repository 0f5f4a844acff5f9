from math import inf, isnan, nan

import numpy as np
import pytest
from scipy import stats

from crosstest.analysis.claims import CORRELATION, judge
from crosstest.analysis.statistics import Interval, correlation_interval, interval, ratio_interval
from crosstest.errors import InputError
from crosstest.records.claims import Hypothesis


def finding(effect, direction, **margin):
    return judge(Hypothesis("c", "", direction=direction, **margin), "d", "m", effect).finding


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0.25], (0.25, 0.25, 0.25, 1)),
        ([0, 1], (0.5, 0, 1, 2)),
        ([1, nan, 1], (1, 1, 1, 2)),
        ([0.1 + 0.2 - 0.3] * 30, (0, 0, 0, 30)),  # rounding is no effect
    ],
)
def test_small_intervals(values, expected):
    assert interval(values) == expected


def test_an_interval_of_zeros_and_ones_is_the_binomial_one():
    expected = stats.binom.ppf([0.025, 0.975], 164, 60 / 164) / 164
    assert interval([1] * 60 + [0] * 104)[1:3] == pytest.approx(expected, abs=1.01 / 164)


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
    assert ratio_interval([1, 9, 0], [2, 10, 0]) == pytest.approx((10 / 12, 0.5, 0.9, 2))


def test_correlation_matches_scipy():
    random = np.random.default_rng(0)
    x = random.integers(5, size=60)
    y = x + random.integers(8, size=60)
    resampled = [stats.spearmanr(x[rows], y[rows]).statistic for rows in random.integers(60, size=(1000, 60))]
    found = correlation_interval(x, y)
    assert found.value == pytest.approx(stats.spearmanr(x, y).statistic)
    assert found[1:3] == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.03)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: interval([[1, 2]]), "one value for each task"),
        (lambda: interval([1, inf]), "infinite"),
        (lambda: ratio_interval([1], [1, 2]), "differ in length"),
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
    effect = Interval((low + high) / 2, low, high, tasks)
    assert [finding(effect, way) for way in ("positive", "negative", "near_zero")] == [above, below, none]


def test_no_correlation_has_a_wider_margin():
    assert finding(Interval(0, -0.15, 0.15, 20), "near_zero", margin=CORRELATION) == "supported"


@pytest.mark.parametrize(("planted", "least", "most"), [(0, 0.02, 0.09), (0.25, 0.9, 1)])
def test_how_often_an_effect_is_found(planted, least, most):
    random = np.random.default_rng(1)
    leads = 1.0 * (random.random((400, 100)) < 0.4 + planted) - (random.random((400, 100)) < 0.4)
    found = np.mean([finding(interval(lead), "positive") != "inconclusive" for lead in leads])
    assert least <= found <= most
