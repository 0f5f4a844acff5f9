"""95% intervals and p-values over tasks. They are repeatable, and do not depend on the order of the tasks.

A few tasks can all agree by luck, and their spread then says nothing. So a mean's interval is Student's, after adding
one imagined task at each end of the range that a task's value can take. docs/selectors.md has the measured coverage.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crosstest.analysis.arrays import Floats, as_floats, divide, resample
from crosstest.errors import InputError

LEVEL = 0.05  # a p-value under it goes with an interval that excludes zero
SHARE, DIFFERENCE, COUNT, UNBOUNDED = (0.0, 1.0), (-1.0, 1.0), (0.0, np.inf), (-np.inf, np.inf)
RESAMPLES = 10_000
_STEPS = 20_000  # shared among the tasks, for rounding their sizes in the sign-flip test
_BLOCK = 50_000  # counts at a time, which keeps the work in the processor's cache
_MOST_TASKS_KEPT = 2_000  # resamples of more tasks would take too much memory to keep
_NOISE = 1e-13  # a difference this small is rounding, and must not count as excluding zero


class Interval(NamedTuple):
    """An estimate with its 95% interval, and the number of tasks behind it. With no tasks the numbers are NaN."""

    value: float
    low: float
    high: float
    tasks: int


class Effect(NamedTuple):
    """An `Interval` with the two-sided p-value for an effect of zero."""

    value: float
    low: float
    high: float
    tasks: int
    p_value: float


_UNDEFINED = Effect(np.nan, np.nan, np.nan, 0, np.nan)


def interval(values: ArrayLike, within: tuple[float, float] | None = None) -> Interval:
    """The mean of one value a task. NaNs are left out. For a paired difference, give the differences.

    `within` is the range that a value can take, such as (0, 1) for a pass rate. Without it, values between -1 and 1
    are taken for differences of rates, since those too can all be positive by chance.
    """
    (x,) = _complete_tasks(values=values)
    if within is None:
        within = DIFFERENCE if (abs(x) <= 1 + 1e-9).all() else UNBOUNDED
    return Interval(*_mean(x, np.ones(len(x)), within)[:4])


def share_interval(values: ArrayLike) -> Interval:
    """The mean of one share a task, such as its pass rate."""
    return interval(values, SHARE)


def paired_difference(differences: ArrayLike, within: tuple[float, float] = DIFFERENCE) -> Effect:
    """The mean of one difference of two shares a task."""
    (x,) = _complete_tasks(differences=differences)
    return _mean(x, np.ones(len(x)), within)


def ratio_interval(numerators: ArrayLike, denominators: ArrayLike) -> Interval:
    """A share pooled over tasks: one sum over another. Tasks with a denominator of 0 are left out."""
    return Interval(*ratio_effect(numerators, denominators, SHARE)[:4])


def ratio_effect(numerators: ArrayLike, denominators: ArrayLike, within: tuple[float, float] = UNBOUNDED) -> Effect:
    """The same for a ratio that need not be a share."""
    x, y = _complete_tasks(numerators=numerators, denominators=denominators)
    return _mean(x[y != 0] / y[y != 0], y[y != 0], within)


def holm(p_values: ArrayLike) -> Floats:
    """p-values that allow for their number, by Holm's method. A NaN is no comparison, and stays NaN."""
    p = np.asarray(p_values, dtype=np.float64)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted


def sign_flip_test(differences: Floats) -> float:
    """The exact chance of a sum this far from zero, if each task's difference could as well have had the other sign."""
    differing = differences[np.round(differences, 9) != 0]
    if not len(differing):
        return 1.0
    # With whole sizes the sum's distribution can be written out. The test stays exact, since rounding ignores the sign.
    steps = max(10, _STEPS // len(differing))
    sizes = np.ceil(np.round(steps * abs(differing) / abs(differing).max(), 6)).astype(np.int64).clip(1)
    sizes //= np.gcd.reduce(sizes)
    chances = np.zeros(min(sizes[differing > 0].sum(), sizes[differing < 0].sum()) + 1)
    chances[0] = 1
    for size in sizes:
        chances[size:] += chances[:-size].copy()
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def _mean(values: Floats, weights: Floats, within: tuple[float, float]) -> Effect:
    """Where the value may have either sign, zero is excluded only if the sign-flip test excludes it too."""
    from scipy.special import stdtr, stdtrit

    if not len(values):
        return _UNDEFINED
    least, most = within
    if not least - 1e-9 <= values.min() <= values.max() <= most + 1e-9:
        raise InputError(f"The values run from {values.min():g} to {values.max():g}, which is not within {within}.")
    mean = float(np.average(values, weights=weights))
    reach = max(1.0, abs(values - mean).max())
    ends = [end if np.isfinite(end) else mean + np.sign(end) * reach for end in within]
    padded = np.append(values, ends)
    parts = np.append(weights, [np.average(weights, weights=weights)] * 2)
    parts /= parts.sum()
    # With equal weights these are the usual mean, standard error and degrees of freedom.
    centre = parts @ padded
    error = np.sqrt(((parts * (padded - centre)) ** 2 / (1 - parts)).sum())
    freedom = 1 / (parts @ parts) - 1
    half = stdtrit(freedom, 1 - LEVEL / 2) * error
    p_value = 2 * float(stdtr(freedom, -abs(centre) / error))
    low, high = max(least, centre - half), min(most, centre + half)
    if least < 0 < most:
        return _tested(mean, low, high, len(values), max(p_value, sign_flip_test(values * weights)))
    return Effect(*_around(mean, low, high), len(values), np.nan)


def _tested(value: float, low: float, high: float, tasks: int, p_value: float) -> Effect:
    if p_value >= LEVEL:
        low, high = min(low, 0), max(high, 0)
    return Effect(*_around(value, low, high), tasks, float(p_value))


def _around(value: float, low: float, high: float) -> tuple[float, float, float]:
    value, low, high = (float(x) if abs(x) > _NOISE else 0.0 for x in (value, min(low, value), max(high, value)))
    return value, low, high


def statistic_interval(statistic: Callable[..., Floats], **columns: ArrayLike) -> Interval:
    """A function of the columns' means, by the percentile bootstrap. It is for simulations, which have many batches."""
    table = _complete_tasks(**columns)
    tasks = table.shape[1]
    sums = np.concatenate([block @ table.T for block in _resamples(tasks)])
    low, high = np.quantile(statistic(*sums.T / tasks), [LEVEL / 2, 1 - LEVEL / 2])
    return Interval(*_around(float(statistic(*table.mean(axis=1))), low, high), tasks)


def correlation_interval(x: ArrayLike, y: ArrayLike) -> Effect:
    """Spearman's correlation over tasks. It is undefined if either side is constant, and 0 in such a resample.

    The interval spans two: Fisher's, which holds with few tasks, and the bootstrap's, which holds with many ties.
    """
    from scipy.special import ndtr, ndtri

    a, b = (np.round(side, 12) for side in _complete_tasks(x=x, y=y))
    if not (tasks := len(a)) or np.ptp(a) == 0 or np.ptp(b) == 0:
        return _UNDEFINED
    value = _spearman(a, b, np.ones((1, tasks)))[0]
    if tasks <= 3:
        return _tested(value, -1, 1, tasks, 1)
    resampled = np.round(np.concatenate([_spearman(a, b, block) for block in _resamples(tasks)]), 12)
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2], method="inverted_cdf")
    # Shrunk a little, so that a perfect correlation has an interval too.
    centre, error = np.arctanh(value * tasks / (tasks + 1)), np.sqrt((1 + value**2 / 2) / (tasks - 3))
    half = ndtri(1 - LEVEL / 2) * error
    p_value = 2 * max(ndtr(-abs(centre) / error), min((resampled <= 0).mean(), (resampled >= 0).mean(), 0.5))
    return _tested(value, min(low, np.tanh(centre - half)), max(high, np.tanh(centre + half)), tasks, p_value)


def _spearman(x: Floats, y: Floats, counts: Floats) -> Floats:
    a, b = _centred_ranks(x, counts), _centred_ranks(y, counts)
    return divide((counts * a * b).sum(axis=1), np.sqrt((counts * a * a).sum(axis=1) * (counts * b * b).sum(axis=1)))


def _centred_ranks(values: Floats, counts: Floats) -> Floats:
    """Mid-ranks less their mean, in each resample."""
    _, starts, groups = np.unique(np.sort(values), return_index=True, return_inverse=True)
    order = np.argsort(values)
    sizes = np.add.reduceat(counts[:, order], starts, axis=1)
    ranks = np.cumsum(sizes, axis=1) - sizes / 2 - len(values) / 2
    return np.asarray(ranks[:, groups[np.argsort(order)]])


def _complete_tasks(**given: ArrayLike) -> Floats:
    """A row for each argument, without the tasks that have a NaN, in a canonical order."""
    rows = [as_floats(values, name, 1, "one value for each task") for name, values in given.items()]
    if len({len(row) for row in rows}) > 1:
        raise InputError(f"{' and '.join(given)} differ in length. Give one value for each task in both.")
    table = np.array(rows)
    if np.isinf(table).any():
        raise InputError(f"{' or '.join(given)} holds an infinite value. To leave a task out, give NaN.")
    table = table[:, ~np.isnan(table).any(axis=0)]
    # Rounded, so that the order is the same on every processor.
    return np.asarray(table[:, np.lexsort(np.round(table, 9))])


def _resamples(tasks: int) -> Iterator[Floats]:
    """Blocks of rows that say how often a resample holds each task."""
    blocks = _kept_resamples(tasks) if tasks <= _MOST_TASKS_KEPT else _draw_resamples(tasks)
    return (block.astype(np.float64) for block in blocks)


@lru_cache(maxsize=16)
def _kept_resamples(tasks: int) -> list[NDArray[np.uint8]]:
    return list(_draw_resamples(tasks))


def _draw_resamples(tasks: int) -> Iterator[NDArray[np.uint8]]:
    # Unlike Generator's, this stream is the same in every version of NumPy, so archives verify later.
    random, step = np.random.RandomState(0), max(1, _BLOCK // tasks)
    for start in range(0, RESAMPLES, step):
        yield resample(random, min(step, RESAMPLES - start), tasks).astype(np.uint8)
