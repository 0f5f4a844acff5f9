"""Many subsets or resamples of one task's programs and suites at once."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from crosstest.analysis.arrays import Floats, divide
from crosstest.analysis.behaviours import Behaviours
from crosstest.analysis.evidence import Evidence

NEW_INPUT_WEIGHT = 2.0  # in cases. docs/questions.md says how it was chosen.
_CELLS_A_BATCH = 8_000_000  # bounds the memory that one batch of draws needs


class Agreement:
    """Agreement with peers in one sense: on verdicts, or on outputs."""

    def __init__(self, behaviours: Behaviours, copies: Floats, weights: Floats, peers: Floats) -> None:
        self._behaviours, self._drawn, self._peers = behaviours, (copies, weights), peers

    @cached_property
    def agreements(self) -> Floats:
        return self._behaviours.agreements(*self._drawn)

    @cached_property
    def equivalents(self) -> Floats:
        return self._behaviours.equivalents(*self._drawn)

    @cached_property
    def similarity(self) -> Floats:
        """The share of cases on which the program agrees with a peer, averaged over its peers."""
        return divide(self.agreements, self._peers * self._behaviours.comparable(*self._drawn))

    @cached_property
    def equivalence(self) -> Floats:
        """The share of its peers that behave as the program does in every case."""
        return divide(self.equivalents, self._peers)


class Draws:
    """The terms of the selectors' formulas, with a row a draw and a column a program.

    `copies` and `suites` say how often each draw holds each program and each suite; by default there is one draw, of
    everything once. A program is scored as one copy among its peers, the drawn copies of the other programs.
    """

    def __init__(self, evidence: Evidence, copies: Floats | None = None, suites: Floats | None = None) -> None:
        self.evidence = evidence
        self.passed = evidence.passed.astype(np.float64)
        self.lengths = evidence._lengths  # of each suite
        self.shares = evidence._shares  # R: a row a program, a column a suite
        self.copies = np.ones((1, len(self.passed))) if copies is None else copies
        self.suites = (np.ones((1, len(self.lengths))) if suites is None else suites) * (self.lengths > 0)
        # How often each draw holds each case. The statement's own examples are one more suite, in every draw.
        self.weights: Floats = self.suites @ evidence._suites + evidence._public.sum(axis=0)
        self.cases: Floats = self.weights.sum(axis=1, keepdims=True)
        self.peers: Floats = self.copies.sum(axis=1, keepdims=True) - self.copies

    def mean_over_suites(self, values: Floats) -> Floats:
        suites = np.hstack([self.suites, np.ones((len(self.suites), len(self.evidence._public)))])
        return divide(suites @ values.T, suites.sum(axis=1, keepdims=True))

    @cached_property
    def cases_passed(self) -> Floats:
        return self.weights @ self.passed.T

    @cached_property
    def verdicts(self) -> Agreement:
        return Agreement(self.evidence._verdicts, self.copies, self.weights, self.peers)

    @cached_property
    def outputs(self) -> Agreement:
        """A draw holds only the new inputs made from its own cases, so a small budget gets no help from the rest."""
        new = NEW_INPUT_WEIGHT * (self.weights[:, self.evidence._parents] > 0)
        return Agreement(self.evidence._outputs, self.copies, np.hstack([self.weights, new]), self.peers)

    @cached_property
    def misses(self) -> Floats:
        """The cases that the program fails and a peer passes."""
        return np.asarray((self.weights * (self.copies @ self.passed > 0)) @ (1 - self.passed).T)

    @cached_property
    def agreement(self) -> Floats:
        """Soft similarity on outputs, or on verdicts where no outputs were given."""
        return (self.verdicts if self.evidence._labels is None else self.outputs).similarity

    def peer_passes(self) -> tuple[Floats, Floats]:
        """The cells that peers pass: on the cases that the program passes, and on those that it fails."""
        passes = (self.copies @ self.passed) * self.weights
        shared = passes @ self.passed.T
        return shared - self.copies * self.cases_passed, passes.sum(axis=1, keepdims=True) - shared


def batches(evidence: Evidence, copies: Floats, suites: Floats) -> Iterator[Draws]:
    """The draws in order, a bounded number at a time."""
    step = max(1, _CELLS_A_BATCH // max(evidence.passed.size, len(evidence.passed)))
    for start in range(0, len(copies), step):
        yield Draws(evidence, copies[start : start + step], suites[start : start + step])
