"""What a selector may know about one task. Nothing here holds a hidden-test result."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from crosstest.analysis.arrays import Flags, Floats, Integers, as_flags, as_floats
from crosstest.analysis.behaviours import Behaviours
from crosstest.errors import InputError

if TYPE_CHECKING:
    from crosstest.records.cells import Matrix


class Evidence:
    """One task's programs against its generated cases.

    passed:  a row a program, a column a case: true, or 1, where the program passes the case.
    suites:  for each suite, the columns of its cases. A case counts as often as it is listed, and empty suites are
             ignored. By default all cases form one suite.
    outputs: like `passed`, what each program returned in each case: any hashable value, or None for no output.
             Only the `*_output_*` selectors need it.
    programs, cases: their texts.
    logprobs: each program's mean log-probability a token, or NaN where that is not known.
    public:  the columns that are the statement's own examples. Their expected values are right.
    trust:   the share of generated cases that are thought to be right, for `adaptive`. See `fit_trust`.

    Each is also an attribute. There `outputs` has numbers, which are equal within a case for equal outputs.
    """

    def __init__(
        self,
        passed: ArrayLike,
        suites: Iterable[Iterable[int]] | None = None,
        outputs: Iterable[Iterable[Hashable]] | None = None,
        *,
        programs: Sequence[str] | None = None,
        cases: Sequence[str] | None = None,
        logprobs: ArrayLike | None = None,
        public: Sequence[int] = (),
        trust: float | None = None,
    ) -> None:
        self.passed: Flags = as_flags(passed, "passed", 2, "a row of equal length for each program")
        rows, columns = self.passed.shape
        if not rows:
            raise InputError("passed has no rows. Give a row for each program.")
        self._suites: Floats = _count_cases([range(columns)] if suites is None else suites, columns)
        self._labels = None if outputs is None else _label_outputs(outputs, rows, columns)
        self.programs = None if programs is None else list(programs)
        self.cases = None if cases is None else list(cases)
        self.logprobs = None if logprobs is None else as_floats(logprobs, "logprobs", 1, "one for each program")
        self.public, self.trust = list(public), trust
        self._public: Floats = _count_cases([self.public] if self.public else [], columns)  # as one more suite
        self._constant: Flags = np.zeros(rows, dtype=bool)
        self._new_labels: Integers = np.zeros((rows, 0), dtype=np.int64)  # the outputs on new inputs
        self._parents: Integers = np.zeros(0, dtype=np.int64)  # the column that each new input was made from
        for name, size in (("programs", rows), ("cases", columns), ("logprobs", rows)):
            if (given := getattr(self, name)) is not None and len(given) != size:
                raise InputError(f"{name} has {len(given)} entries, and passed has {size}. Give one for each.")

    @classmethod
    def from_matrix(cls, matrix: "Matrix") -> Self:
        """The evidence in a stored matrix."""
        letters = np.frombuffer("".join(matrix.verdicts).encode(), dtype="S1")
        shape = len(matrix.programs), len(matrix.cases)
        evidence = cls(
            (letters == b"p").reshape(shape),
            matrix.suites,
            programs=matrix.programs,
            cases=matrix.case_texts,
            logprobs=np.array(matrix.logprobs, dtype=np.float64) if matrix.logprobs else None,
            public=matrix.public,
            trust=matrix.trust,
        )
        evidence._labels = np.array(matrix.outputs, dtype=np.int64).reshape(shape)
        evidence._constant[matrix.constant] = True
        if new := matrix.new_inputs:
            evidence._new_labels = np.array([each.outputs for each in new], dtype=np.int64).T
            evidence._parents = np.array([each.parent for each in new], dtype=np.int64)
        return evidence

    @property
    def suites(self) -> list[list[int]]:
        return [np.repeat(np.arange(len(counts)), counts.astype(int)).tolist() for counts in self._suites]

    @property
    def outputs(self) -> list[list[int | None]] | None:
        return None if self._labels is None else [[label or None for label in row] for row in self._labels.tolist()]

    def part(self, programs: Integers, suites: Integers | None = None) -> "Evidence":
        """Some of the programs, and some of the suites with only their cases. Each may be named more than once."""
        counts = self._suites if suites is None else self._suites[suites]
        columns = np.flatnonzero(counts.sum(axis=0) + self._public.sum(axis=0))
        part = Evidence(
            self.passed[programs][:, columns],
            [],
            programs=self.programs and [self.programs[row] for row in programs],
            cases=self.cases and [self.cases[column] for column in columns],
            logprobs=None if self.logprobs is None else self.logprobs[programs],
            public=np.searchsorted(columns, self.public).tolist(),
            trust=self.trust,
        )
        part._suites, part._constant = counts[:, columns], self._constant[programs]
        part._labels = None if self._labels is None else self._labels[programs][:, columns]
        kept = np.isin(self._parents, columns)
        part._new_labels, part._parents = (
            self._new_labels[programs][:, kept],
            np.searchsorted(columns, self._parents[kept]),
        )
        return part

    def __repr__(self) -> str:
        return f"<Evidence: {len(self.passed)} programs, {self.passed.shape[1]} cases, {len(self._suites)} suites>"

    # The rest is for `Draws`. It is kept here so that all selectors share the work, and is no part of the public API.

    @cached_property
    def _lengths(self) -> Floats:
        return np.asarray(self._suites.sum(axis=1))

    @cached_property
    def _shares(self) -> Floats:
        """R: the share of each suite's cases that each program passes, and 0 for an empty suite."""
        suites = np.concatenate([self._suites, self._public])
        return np.asarray(self.passed @ suites.T / np.maximum(suites.sum(axis=1), 1))

    @cached_property
    def _verdicts(self) -> Behaviours:
        return Behaviours(self.passed + 1)

    @cached_property
    def _outputs(self) -> Behaviours:
        if self._labels is None:
            raise InputError("This selector compares outputs. Give them as Evidence(passed, outputs=...).")
        return Behaviours(np.hstack([self._labels, self._new_labels]))


def _count_cases(suites: Iterable[Iterable[int]], cases: int) -> Floats:
    """How often each suite holds each case."""
    try:
        listed = [list(suite) for suite in suites]
    except TypeError:
        raise InputError("suites must hold a list of columns for each suite, such as [[0, 1], [2]].") from None
    counts = np.zeros((len(listed), cases))
    for position, suite in enumerate(listed):
        for case in suite:
            if isinstance(case, bool) or not isinstance(case, int | np.integer) or not 0 <= case < cases:
                raise InputError(
                    f"suites[{position}] holds {case!r}, which is not one of the {cases} columns of passed. "
                    "Number the cases from 0."
                )
            counts[position, case] += 1
    return counts


def _label_outputs(outputs: Iterable[Iterable[Hashable]], programs: int, cases: int) -> Integers:
    try:
        rows = [list(row) for row in (outputs.tolist() if isinstance(outputs, np.ndarray) else outputs)]
        columns = [_label_case(column) for column in zip(*rows, strict=False)]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"outputs must be rows of hashable values ({error}). Give a list or an array as a tuple, or by its repr."
        ) from None
    if len(rows) != programs or any(len(row) != cases for row in rows):
        raise InputError(f"outputs must have the shape of passed: {programs} rows of {cases} values.")
    return np.array(columns, dtype=np.int64).reshape(cases, programs).T


def _label_case(values: Iterable[Hashable]) -> list[int]:
    labels: dict[Hashable, int] = {None: 0}
    # NaN differs from itself, yet two programs that return it behave alike.
    return [labels.setdefault(value if value == value else np.nan, len(labels)) for value in values]
