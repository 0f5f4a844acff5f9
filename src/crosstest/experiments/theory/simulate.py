"""The theory's tables. They are the same in every study."""

from pathlib import Path

import numpy as np

from crosstest.analysis.statistics import COUNT, interval
from crosstest.experiments.theory.simulations import closed_form_snr, simulate_snr, thompson_sampling
from crosstest.experiments.theory.tables import DELTA, REGRET, SNR, TABLES
from crosstest.results.tables import TableRows


def simulate(tables: dict[str, Path]) -> None:
    rows, random = TableRows(*TABLES), np.random.RandomState(0)
    for u in (0.6, 0.8, 0.95):
        for m in (1, 2, 3, 5, 7, 10):
            exact = closed_form_snr(u, m)
            for name, snr in simulate_snr(u, m, random).items():
                bound = m**2 if name == "ratio" else None
                rows.add(SNR, agreement=u, suites=m, estimate=name, closed_form=exact[name], simulated=snr, bound=bound)
    for delta in (0.0, 0.1, 0.2, 0.4):
        regret, estimates = thompson_sampling(delta, random)
        rounds = regret.shape[1]
        for round_ in (1, 2, 5, 10, *range(25, rounds + 1, 25)):
            rows.add(REGRET, delta=delta, round=round_, regret=interval(regret[:, round_ - 1], COUNT))
        late = rounds // 4
        for name, values in {"late_slope": (regret[:, -1] - regret[:, -1 - late]) / late, **estimates}.items():
            rows.add(DELTA, delta=delta, measure=name, value=interval(values, COUNT))
    rows.write(tables)
