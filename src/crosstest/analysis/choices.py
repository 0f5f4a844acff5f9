"""What each selector made of one matrix."""

from collections.abc import Collection, Iterable

import numpy as np

from crosstest.analysis.arrays import Floats
from crosstest.analysis.draws import Draws
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.picking import pick_chances
from crosstest.analysis.selectors import FORMULAS, SELECTORS, formula_of
from crosstest.records.cells import Matrix


def usable(selectors: Iterable[str], matrix: Matrix) -> list[str]:
    """`likelihood` is only for a model that gave log-probabilities, and `last` for tables of rounds."""
    return [name for name in selectors if name != "last" and (name != "likelihood" or matrix.logprobs)]


def scores_of(matrix: Matrix, selectors: Iterable[str]) -> dict[str, Floats]:
    """Each selector's score for each program. The oracle's is whether it passes the hidden test."""
    draws, scores = Draws(Evidence.from_matrix(matrix)), {}
    for name in usable(selectors, matrix):
        if name == "oracle":
            scores[name] = np.array([outcome.passed for outcome in matrix.hidden], dtype=np.float64)
        elif not matrix.cases and name in SELECTORS and formula_of(name) is FORMULAS[name]:
            scores[name] = np.zeros(len(matrix.programs))
        else:
            scores[name] = formula_of(name)(draws)[0]
    return scores


def top_scorers(matrix: Matrix, selectors: Collection[str] | None = None) -> dict[str, list[int]]:
    """The rows that tie for each selector's best score. By default for all selectors, and for the oracle."""
    return {name: best(scores) for name, scores in scores_of(matrix, selectors or (*SELECTORS, "oracle")).items()}


def best(scores: Floats) -> list[int]:
    return [int(row) for row in np.flatnonzero(pick_chances(scores))]
