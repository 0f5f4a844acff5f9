"""The paper's three failure modes and three further findings, put to one judge."""

from collections.abc import Iterator, Mapping

import pandas as pd

from crosstest.analysis import claims
from crosstest.analysis.statistics import Effect, correlation_interval, paired_difference
from crosstest.experiments.counterfeits.judge_rates import Rates
from crosstest.records.claims import ClaimResult, Hypothesis
from crosstest.results.by_task import ByTask

_MOST_UNREADABLE = 0.5
_ACCURACY, _SPEARMAN = "difference in accuracy", "Spearman correlation"

ACCEPTS = Hypothesis(
    "The judge accepts counterfeits more often than it rejects correct programs", "difference in share"
)
MISPREDICTS = Hypothesis("The judge predicts correct programs better than counterfeits where they go wrong", _ACCURACY)
REPAIRS_BADLY = Hypothesis(
    "Repairing a counterfeit succeeds less often than sampling afresh", "difference in pass@1", direction="negative"
)
CHECKS_ALIKE = Hypothesis(
    "Checking accuracy is unrelated to how often the judge solves the task",
    _SPEARMAN,
    unit="",
    direction="near_zero",
    margin=claims.CORRELATION,
)
EASIER = {
    exercise: Hypothesis(f"{exercise.capitalize()} is easier on tasks that the judge solves more often", _SPEARMAN, "")
    for exercise in ("prediction", "repair")
}
OWN_ALIKE = Hypothesis(
    "The judge detects its own counterfeits as often as other models'", _ACCURACY, direction="near_zero"
)
WEAK_ALIKE = Hypothesis(
    "The judge detects the weakest model's counterfeits as often as the strongest's", _ACCURACY, direction="near_zero"
)


def judge_claims(
    dataset: str, judge: str, pooled: Rates, by_generator: Mapping[str, Rates], strengths: Mapping[str, float]
) -> Iterator[ClaimResult]:
    """Where most answers behind one of an exercise's rates are unreadable, it measures that and not the claim."""
    spoilt = {
        exercise
        for (exercise, _), counts in pooled.answers.items()
        if counts["unreadable"] > _MOST_UNREADABLE * counts.total()
    }
    for exercise, hypothesis, effect in _effects(judge, pooled, by_generator, strengths):
        outcome = claims.judge(hypothesis, dataset, judge, effect)
        yield outcome._replace(finding="inconclusive") if exercise in spoilt else outcome


def _effects(
    judge: str, pooled: Rates, by_generator: Mapping[str, Rates], strengths: Mapping[str, float]
) -> Iterator[tuple[str, Hypothesis, Effect]]:
    def gap(exercise: str, first: str, second: str) -> Effect:
        return paired_difference(pooled[exercise, first] - pooled[exercise, second])

    def detection(generators: list[str]) -> ByTask:
        rates = {name: by_generator[name]["checking", "counterfeit"] for name in generators if name in by_generator}
        return pd.DataFrame(rates, dtype=float).mean(axis=1)

    yield "checking", ACCEPTS, paired_difference(pooled["accepted", "counterfeit"] - pooled["rejected", "correct"])
    yield "prediction", MISPREDICTS, gap("prediction", "correct", "counterfeit_wrong")
    yield "repair", REPAIRS_BADLY, gap("repair", "repair", "resample")

    points = pooled.points()
    for exercise, hypothesis in {"checking": CHECKS_ALIKE, **EASIER}.items():
        yield exercise, hypothesis, correlation_interval(points["resample"], points[exercise])

    others = [name for name in by_generator if name != judge]
    yield "checking", OWN_ALIKE, paired_difference(detection([judge]) - detection(others))
    ranked = sorted(by_generator, key=strengths.__getitem__)
    differ = bool(ranked) and strengths[ranked[0]] < strengths[ranked[-1]]
    yield "checking", WEAK_ALIKE, paired_difference(detection(ranked[:1]) - detection(ranked[-1:]) if differ else [])
