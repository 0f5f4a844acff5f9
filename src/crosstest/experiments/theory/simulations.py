"""Simulations of the theory of test-driven generation. They need no model."""

from typing import NamedTuple

import numpy as np

from crosstest.analysis.ambiguity import ESTIMATORS, WINDOW, estimate_delta
from crosstest.analysis.arrays import Flags, Floats
from crosstest.analysis.draws import Draws
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.statistics import Interval, statistic_interval

# The observable problem: the chance that each approach passes a test. The sampler does not know them.
APPROACHES = np.array([0.3, 0.9, 0.5, 0.4])
OPEN_POINTS = 4  # yes-or-no choices that the description leaves open


def closed_form_snr(u: float, m: int) -> dict[str, float]:
    """The SNR of two programs' similarity, when they agree on each of m independent suites with probability u."""
    return {"soft": m * u / (1 - u), "hard": u**m / (1 - u**m), "ratio": m * sum(u**-j for j in range(m))}


def simulate_snr(u: float, m: int, random: np.random.RandomState, pairs: int = 100_000) -> dict[str, Interval]:
    """The same from simulated pairs of programs, with intervals over 100 batches of them."""
    agreed = random.random_sample((m, 100, pairs // 100)) < u
    soft, hard = agreed.mean(axis=0), agreed.all(axis=0)
    moments = {"soft": soft.mean(axis=1), "square": (soft**2).mean(axis=1), "hard": hard.mean(axis=1)}
    statistics = {
        "soft": lambda soft, square, hard: _snr(soft, square),
        "hard": lambda soft, square, hard: _snr(hard, hard),
        "ratio": lambda soft, square, hard: _snr(soft, square) / _snr(hard, hard),
    }
    return {name: statistic_interval(statistic, **moments) for name, statistic in statistics.items()}


def _snr(mean: Floats, mean_square: Floats) -> Floats:
    return mean**2 / (mean_square - mean**2)


class Runs(NamedTuple):
    """Independent runs of the sampler."""

    regret: Floats  # cumulative: a row a run, a column a round
    estimates: dict[str, Floats]  # of Delta: one a run, from its last rounds


def thompson_sampling(delta: float, random: np.random.RandomState, runs: int = 600, rounds: int = 200) -> Runs:
    """Thompson sampling of programs whose reward is r_obs + r_hid.

    A program is an approach and a reading of the open points. r_obs is the approach's chance to pass a test, learnt
    from one test a round. r_hid is 1 for the intended reading. No feedback depends on the reading, so its posterior
    stays the prior, under which two readings differ with probability `delta`.
    """
    same = (1 - delta) ** (1 / OPEN_POINTS)  # p^2 + (1 - p)^2 for each point
    prior = (1 + np.sqrt(2 * same - 1)) / 2

    def readings(count: int) -> Flags:
        return np.asarray(random.random_sample((runs, count, OPEN_POINTS)) < prior)

    intended, read = readings(1), readings(rounds)
    passes, failures = np.ones((2, runs, len(APPROACHES)))
    chosen = np.empty((runs, rounds), dtype=np.int64)
    for round_ in range(rounds):
        chosen[:, round_] = approach = random.beta(passes, failures).argmax(axis=1)
        passed = random.random_sample(runs) < APPROACHES[approach]
        passes[np.arange(runs), approach] += passed
        failures[np.arange(runs), approach] += ~passed
    regret = APPROACHES.max() - APPROACHES[chosen] + (read != intended).any(axis=2)
    last = chosen[:, -WINDOW:] == APPROACHES.argmax(), read[:, -WINDOW:], readings(WINDOW)
    parts = [estimate_delta(_last_rounds(*(x[start : start + 50] for x in last))) for start in range(0, runs, 50)]
    return Runs(regret.cumsum(axis=1), {name: np.concatenate([part[name] for part in parts]) for name in ESTIMATORS})


def _last_rounds(best: Flags, programs: Flags, suites: Flags) -> Draws:
    """A draw for each run. One case checks the approach; for each open point, one expects yes and one expects no."""

    def cases(approach: Flags, reading: Flags) -> Flags:
        return np.concatenate([approach[..., None], reading, ~reading], axis=2).reshape(best.size, -1)

    evidence = Evidence(cases(best, programs), [np.flatnonzero(row) for row in cases(np.ones_like(best), suites)])
    own = np.repeat(np.eye(len(best)), WINDOW, axis=1)
    return Draws(evidence, own, own)
