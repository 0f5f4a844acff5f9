"""Agreement between programs, in time linear in the cells: no table of all pairs is ever built."""

import numpy as np

from crosstest.analysis.arrays import Floats, Integers


class Behaviours:
    """What each program did in each case, numbered from 1 within the case. 0 is nothing, and agrees with nothing.

    The methods take a row for each draw: `copies` of each program and `weights` of each case. They return a row for
    each draw with a column for each program. A program's peers are the drawn copies of the other programs.
    """

    def __init__(self, labels: Integers) -> None:
        present = labels != 0
        self._present = present.astype(np.float64)
        # An answer is one label in one case. `_gave` has a row a program and a column an answer.
        most = labels.max(axis=0)
        self._case = np.repeat(np.arange(len(most)), most)
        answers = (labels + np.cumsum(most) - most - 1)[present]
        starts = np.concatenate([[0], np.cumsum(present.sum(axis=1))])
        from scipy.sparse import csr_array  # slow to import, and a study without tests needs none

        self._gave = csr_array((np.ones(len(answers)), answers, starts), shape=(len(labels), len(self._case)))
        self._gave_exactly = csr_array((np.ones(len(answers), np.uint64), answers, starts), shape=self._gave.shape)
        self._salts = np.random.default_rng(0).integers(1, 2**64, len(self._case), dtype=np.uint64)

    def answered(self, weights: Floats) -> Floats:
        """The cases in which the program has a label."""
        return np.asarray(weights @ self._present.T)

    def comparable(self, copies: Floats, weights: Floats) -> Floats:
        """The cases in which the program or any peer has a label."""
        drawn = weights * (copies @ self._present > 0)
        return np.asarray(drawn.sum(axis=1, keepdims=True) + self.answered(weights - drawn))

    def agreements(self, copies: Floats, weights: Floats) -> Floats:
        """The cases on which the program agrees with a peer, summed over its peers."""
        support = (self._gave.T @ copies.T) * weights.T[self._case]
        return np.asarray((self._gave @ support).T - copies * self.answered(weights))

    def equivalents(self, copies: Floats, weights: Floats) -> Floats:
        """The peers with the program's labels and gaps in every case, given that it has a label."""
        clusters = self.clusters(weights)
        clusters += np.arange(len(clusters))[:, None] * clusters.shape[1]
        sizes = np.bincount(clusters.ravel(), copies.ravel())[clusters]
        return np.asarray((sizes - copies) * (self.answered(weights) > 0))

    def clusters(self, weights: Floats) -> Integers:
        """Numbers from 0 that are equal for programs with the same labels and gaps."""
        # Sums of random 64-bit salts stand for sets of answers. Two sets collide with a chance of 2^-64.
        signatures = np.asarray(self._gave_exactly @ (self._salts[:, None] * (weights > 0).T[self._case])).T
        order = np.argsort(signatures, axis=1)
        ordered = np.take_along_axis(signatures, order, axis=1)
        clusters = np.zeros(order.shape, dtype=np.int64)
        np.put_along_axis(clusters, order[:, 1:], np.cumsum(ordered[:, 1:] != ordered[:, :-1], axis=1), axis=1)
        return clusters
