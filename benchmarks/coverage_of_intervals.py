"""How often a 95% interval covers the truth, and how often equal models are called different. Seeded."""

import argparse

import numpy as np
from scipy import stats

from crosstest.analysis.statistics import (
    correlation_interval,
    interval,
    paired_difference,
    ratio_interval,
    share_interval,
)

SHAPES = [(0.02, 0.5), (0.2, 0.7), (0.5, 0.5), (0.5, 0.03), (5, 5)]  # of the beta distribution of the tasks' pass rates


def covered(intervals, truth):
    return np.mean([found.low <= truth <= found.high for found in intervals if found.tasks])


def measures(random, studies, tasks):
    """Each measure's name and value, in one setting after another."""
    size = studies, tasks
    for (a, b), programs in ((shape, programs) for shape in SHAPES for programs in (1, 10)):
        chances, truth = random.beta(a, b, size), a / (a + b)
        first, second, worse = (random.binomial(programs, p) / programs for p in (chances, chances, 0.8 * chances))
        yield "pass rate", covered(map(share_interval, first), truth)
        yield "crosstest.interval", covered(map(interval, first), truth)
        yield "difference", covered(map(paired_difference, first - worse), 0.2 * truth)
        yield "equal models called different", 1 - covered(map(paired_difference, first - second), 0)
        cases = random.geometric(0.1, size)
        yield "pooled rate", covered(map(ratio_interval, random.binomial(cases, chances), cases), truth)
    for closeness in (0, 0.5, 0.9):
        population = np.round(random.multivariate_normal([0, 0], [[1, closeness], [closeness, 1]], 200_000))
        samples = population[random.integers(len(population), size=(studies // 5, tasks))]
        yield "correlation", covered((correlation_interval(*s.T) for s in samples), stats.spearmanr(population)[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    parser.add_argument("--tasks", type=int, nargs="+", default=[20, 50, 164])
    options = parser.parse_args()
    for tasks in options.tasks:
        found = {}
        for name, value in measures(np.random.default_rng(0), options.studies, tasks):
            found.setdefault(name, []).append(value)
        for name, values in found.items():
            print(f"{tasks} tasks, {name}: {min(values):.1%} to {max(values):.1%}", flush=True)


if __name__ == "__main__":
    main()
