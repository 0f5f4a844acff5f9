"""A user's own selector: a function from an `Evidence` to a score for each program."""

from collections.abc import Callable

import numpy as np

from crosstest.analysis.arrays import Floats
from crosstest.analysis.draws import Draws
from crosstest.analysis.evidence import Evidence
from crosstest.errors import InputError
from crosstest.system.user_code import place_of

LOWEST = 1e100  # stands for an infinite score, so that scores can be averaged


class SelectorError(InputError):
    """The caller adds which task it was."""


class OwnSelector(str):
    """Its name, which can stand wherever a built-in selector's does."""

    function: Callable[[Evidence], object]
    file: str

    @classmethod
    def of(cls, name: str, function: Callable[[Evidence], object], file: str) -> "OwnSelector":
        selector = cls(name)
        selector.function, selector.file = function, file
        return selector

    def formula(self, draws: Draws) -> Floats:
        """The function is called once for each draw. A program that was not drawn has no score."""
        scores = np.full(draws.copies.shape, np.nan)
        whole = (draws.suites == (draws.lengths > 0)).all(axis=1)
        for row, copies, suites, every_suite in zip(scores, draws.copies, draws.suites, whole, strict=True):
            programs = _each_copy(copies)
            row[programs] = self._scores(draws.evidence.part(programs, None if every_suite else _each_copy(suites)))
        return scores

    def _scores(self, evidence: Evidence) -> Floats:
        programs = len(evidence.passed)
        try:
            returned = self.function(evidence)
        except (Exception, SystemExit) as error:
            raise SelectorError(
                f"{place_of(error, self.file)}: {self} raised {type(error).__name__}: {error}"
            ) from None
        place = f"{self.file}:{getattr(getattr(self.function, '__code__', None), 'co_firstlineno', 1)}"
        try:
            scores = np.asarray(returned, dtype=np.float64)
        except (TypeError, ValueError):
            raise SelectorError(f"{place}: {self} returned {returned!r:.60}, and not numbers") from None
        if scores.shape != (programs,):
            found = f"the shape {scores.shape}" if scores.ndim else f"{returned!r:.60}"
            raise SelectorError(f"{place}: {self} returned {found}, and not one score for each of {programs} programs")
        if np.isnan(scores).any():
            raise SelectorError(f"{place}: {self} returned NaN. To rank a program last, give it -inf")
        return np.clip(scores, -LOWEST, LOWEST)


def _each_copy(counts: Floats) -> np.ndarray:
    return np.repeat(np.arange(len(counts)), counts.astype(int))
