"""One model's trajectories on one dataset, and its independent samples, as values by arm, round and task."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from crosstest.analysis.ambiguity import delta_by_round
from crosstest.analysis.arrays import Floats, divide
from crosstest.analysis.budgets import pass_by_round
from crosstest.analysis.choices import usable
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.quality import reference_rates
from crosstest.experiments.backprompting.arms import ArmName
from crosstest.experiments.backprompting.records import Trajectory
from crosstest.records.cells import Matrix
from crosstest.records.replies import Sample
from crosstest.records.tasks import Pair
from crosstest.records.views import read_view
from crosstest.results.by_task import ByTask, TaskMeans, correct_programs, scored_matrices
from crosstest.results.selectors import on_task

__all__ = ["SAMPLING", "ArmName", "Curves"]

SAMPLING = ArmName("none", "independent", "none")


class Curves:
    """`curves[arm, round, measure]` is by task, with seeds averaged. A selector's name stands for its pass@1."""

    def __init__(self, pair: Pair, trajectories: Path, matrices: Path, replies: Path, selectors: Iterable[str]) -> None:
        self.pair = pair
        self.rounds: dict[ArmName, int] = {}  # of each arm with feedback
        self.samples = 0  # the programs that independent sampling drew for a task
        self._selectors = list(dict.fromkeys([*selectors, "random", "oracle"]))
        self._means = TaskMeans()
        self._spending: dict[str, list[float]] = {}
        for trajectory in read_view(trajectories, Trajectory):
            self._add_trajectory(trajectory)
        tokens: dict[tuple[str, int, str], list[int]] = defaultdict(list)
        for sample in read_view(replies, Sample):
            if not sample.reply.missing:
                spent = sample.reply.prompt_tokens + sample.reply.reply_tokens
                tokens[sample.task_id, sample.seed, sample.kind].append(spent)
        for matrix in scored_matrices(matrices):
            self._add_samples(matrix, *(tokens[matrix.task_id, matrix.seed, kind] for kind in ("program", "suite")))

    def __getitem__(self, key: tuple[ArmName, int, str]) -> ByTask:
        return self._means[key]

    def __contains__(self, key: tuple[ArmName, int, str]) -> bool:
        return key in self._means

    def spending(self, measure: str) -> list[float]:
        """Sampling's mean tokens after each sample."""
        if measure not in self._spending:
            self._spending[measure] = [self[SAMPLING, count + 1, measure].mean() for count in range(self.samples)]
        return self._spending[measure]

    def arms(self, feedback: str) -> list[ArmName]:
        """The paper's arms, which its claims are about."""
        return [arm for arm in self.rounds if arm.feedback == feedback and not arm.strategy]

    def final(self, arm: ArmName, measure: str) -> ByTask:
        """A measure at the last round. `gain` is the lead of the last program over independent sampling."""
        if measure == "gain":
            return self.final(arm, "last") - self.final(SAMPLING, "last")
        last = max(self.rounds.values(), default=0)
        if arm == SAMPLING:
            return self[arm, min(last, self.samples), "random" if measure == "last" else measure]
        return self[arm, last, measure]

    def pooled(self, feedback: str, measure: str) -> ByTask:
        """The same, averaged over the arms with this feedback."""
        return pd.concat([self.final(arm, measure) for arm in self.arms(feedback)], axis=1).mean(axis=1)

    def test_quality(self) -> ByTask:
        """The share of the model's cases that the reference passes, in suites that no feedback has shaped.

        Later suites are no measure of it: they are written knowing the programs, so they improve as those do.
        """
        quality = self._means["sampled_quality",]
        for arm in self.arms("self"):
            if arm.order != "code_first":
                quality = quality.combine_first(self[arm, 1, "reference_passes_case"])
        return quality

    def _add_trajectory(self, trajectory: Trajectory) -> None:
        matrix, arm = trajectory.matrix, ArmName.of(trajectory.arm)
        self.rounds[arm] = max(self.rounds.get(arm, 0), len(trajectory.rounds))
        selectors = ["last", "oracle"] if arm.feedback == "oracle" else ["last", *self._selectors]
        tokens = np.cumsum([round_.tokens for round_ in trajectory.rounds], dtype=np.float64)
        measures = _pass_rates(matrix, selectors) | _measure(
            _suites_kept(matrix) if arm.strategy else matrix, len(tokens)
        )
        self._add(arm, matrix, measures | {"tokens": tokens})

    def _add_samples(self, matrix: Matrix, program_tokens: list[int], suite_tokens: list[int]) -> None:
        count = len(matrix.programs)
        self.samples = max(self.samples, count)
        programs, suites = (
            np.cumsum([*spent, *[0] * count][:count], dtype=np.float64) for spent in (program_tokens, suite_tokens)
        )
        rounds = min(count, max(self.rounds.values(), default=0))
        measures = _pass_rates(matrix, self._selectors) | _measure(matrix, rounds)
        self._add(SAMPLING, matrix, measures | {"tokens": programs + suites, "program_tokens": programs})
        self._means.add(matrix.task_id, {("sampled_quality",): _reference_share(matrix, matrix.suites)})

    def _add(self, arm: ArmName, matrix: Matrix, measures: Mapping[str, Floats]) -> None:
        for name, values in measures.items():
            self._means.add(matrix.task_id, {(arm, r, name): value for r, value in enumerate(values.tolist(), 1)})


def _pass_rates(matrix: Matrix, selectors: list[str]) -> dict[str, Floats]:
    """pass@1 by round. It goes on for as long as there are programs, for the comparison at equal tokens."""
    names = [*(["last"] * ("last" in selectors)), *usable(selectors, matrix)]
    with on_task(matrix.task_id):
        return pass_by_round(Evidence.from_matrix(matrix.without_new_inputs()), correct_programs(matrix), names)


def _suites_kept(matrix: Matrix) -> Matrix:
    """A round in which a strategy writes no case is measured by its latest suite."""
    suites: list[list[int]] = []
    for suite in matrix.suites:
        suites.append(suite or (suites[-1] if suites else []))
    return matrix.model_copy(update={"suites": suites})


def _measure(matrix: Matrix, rounds: int) -> dict[str, Floats]:
    evidence, correct = Evidence.from_matrix(matrix.without_new_inputs()), correct_programs(matrix)
    own = list(zip(evidence.passed[:rounds], matrix.suites, strict=False))  # each round's program with its suite
    return {
        **delta_by_round(evidence, rounds),
        "true_accuracy": correct[:rounds].astype(np.float64),
        "regret": np.cumsum(~correct[:rounds], dtype=np.float64),
        "self_test_accuracy": np.array(
            [passed[suite].all() if suite else np.nan for passed, suite in own], dtype=float
        ),
        "reference_passes_case": np.array([_reference_share(matrix, [suite]) for _, suite in own]),
    }


def _reference_share(matrix: Matrix, suites: list[list[int]]) -> float:
    return float(divide(*reference_rates(matrix, suites)["reference_passes_case"], np.nan))
