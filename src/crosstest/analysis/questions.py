"""Narrowing a task's programs by asking what a call should return. Nothing here holds a hidden-test result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crosstest.analysis.arrays import Floats, Integers
from crosstest.analysis.disputes import disagreement, results_by_input
from crosstest.analysis.draws import Draws
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.selectors import adaptive, formula_of
from crosstest.records.case_calls import Input
from crosstest.records.case_text import arguments_text
from crosstest.records.cells import InputResults, Matrix
from crosstest.records.tasks import Task

SHARPNESS = 1.0  # a program is taken to be right in proportion to exp(SHARPNESS x its score)
HALVING_LENGTH = 100  # characters of arguments, at which a question is worth half as much
_LONGEST = 1000


class OpenQuestion(NamedTuple):
    results: InputResults
    doubt: float  # the chance that two of the likely programs give different results


class Inquiry:
    """One task's programs, and the answers so far."""

    def __init__(self, task: Task, matrix: Matrix) -> None:
        self._evidence = Evidence.from_matrix(matrix)
        self._contradictions = np.zeros(len(matrix.programs), dtype=np.int64)
        self._open = {each.given: each for each in results_by_input(task, matrix) if _can_be_answered(each)}

    @property
    def remaining(self) -> Integers:
        """The programs that fit every answer or, if there are none, the most answers."""
        return np.flatnonzero(self._contradictions == self._contradictions.min())

    def next_question(self) -> OpenQuestion | None:
        """None once the remaining programs agree wherever they give a result."""
        rows, weights = self.remaining, np.zeros(len(self._contradictions))
        scores = adaptive(Draws(self._evidence.part(rows)))[0]
        weights[rows] = np.exp(SHARPNESS * (scores - scores.max()))
        weights /= weights.sum()
        questions = [
            OpenQuestion(each, doubt) for each in self._open.values() if (doubt := disagreement(each, weights))
        ]
        return max(questions, key=_worth, default=None)

    def answer(self, given: Input, fits: Sequence[bool] | None) -> None:
        """`fits` has an entry for each program. It is None for an input that the task does not allow."""
        self._open.pop(given, None)
        if fits is not None:
            self._contradictions += np.logical_not(fits)


def scores_among(evidence: Evidence, rows: Integers, selector: str) -> Floats:
    """A dropped program is nobody's peer any more, so those that remain are scored afresh."""
    return formula_of(selector)(Draws(evidence.part(rows))).reshape(-1)


def _worth(question: OpenQuestion) -> float:
    return round(question.doubt / (1 + len(arguments_text(question.results.given)) / HALVING_LENGTH), 12)


def _can_be_answered(results: InputResults) -> bool:
    """An object that is no plain data is shown by its type, as `<Tree>`, and cannot be written down as an answer."""
    plain = sum(not text.startswith("<") for text in results.results)
    return 2 * plain > len(results.results) and len(arguments_text(results.given)) <= _LONGEST
