"""The paper's three failure modes and three further findings, put to one judge."""

from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd

from crosstest.analysis import claims
from crosstest.analysis.statistics import Effect, correlation_interval, paired_difference
from crosstest.experiments.counterfeits.judge_rates import Rates
from crosstest.experiments.counterfeits.tables import COMPARISONS
from crosstest.records.claims import ClaimResult, Hypothesis
from crosstest.results.by_task import ByTask
from crosstest.results.tables import TableRows

_MOST_UNREADABLE = 0.5
_ACCURACY, _SPEARMAN = "difference in accuracy", "Spearman correlation"
_about_a_judge = partial(Hypothesis, subject="{model} as the judge on {dataset}")

ACCEPTS = _about_a_judge(
    "The judge accepts counterfeits more often than it rejects correct programs", "difference in share"
)
MISPREDICTS = _about_a_judge(
    "The judge predicts correct programs better than counterfeits where they go wrong", _ACCURACY
)
REPAIRS_BADLY = _about_a_judge(
    "Repairing a counterfeit succeeds less often than sampling afresh", "difference in pass@1", direction="negative"
)
CHECKS_ALIKE = _about_a_judge(
    "Checking accuracy is unrelated to how often the judge solves the task",
    _SPEARMAN,
    unit="",
    direction="near_zero",
    margin=claims.CORRELATION,
)
EASIER = {
    exercise: _about_a_judge(
        f"{exercise.capitalize()} is easier on tasks that the judge solves more often", _SPEARMAN, ""
    )
    for exercise in ("prediction", "repair")
}
OWN_ALIKE = _about_a_judge(
    "The judge detects its own counterfeits as often as other models'", _ACCURACY, direction="near_zero"
)
WEAK_ALIKE = _about_a_judge(
    "The judge detects the weakest model's counterfeits as often as the strongest's", _ACCURACY, direction="near_zero"
)


def judge_claims(
    dataset: str,
    judge: str,
    pooled: Rates,
    by_generator: Mapping[str, Rates],
    strengths: Mapping[str, float],
    rows: TableRows,
) -> Iterator[ClaimResult]:
    """Where most answers behind one of an exercise's rates are unreadable, it measures that and not the claim."""
    spoilt = {
        exercise
        for (exercise, _), counts in pooled.answers.items()
        if counts["unreadable"] > _MOST_UNREADABLE * counts.total()
    }
    for exercise, hypothesis, effect in _effects(dataset, judge, pooled, by_generator, strengths, rows):
        outcome = claims.judge(hypothesis, dataset, judge, effect)
        yield outcome._replace(finding="inconclusive") if exercise in spoilt else outcome


def _effects(
    dataset: str,
    judge: str,
    pooled: Rates,
    by_generator: Mapping[str, Rates],
    strengths: Mapping[str, float],
    rows: TableRows,
) -> Iterator[tuple[str, Hypothesis, Effect]]:
    def gap(comparison: str, first: ByTask, second: ByTask) -> Effect:
        both = pd.DataFrame({"first": first, "second": second}).dropna()
        if (effect := paired_difference(both["first"] - both["second"])).tasks:
            names = {"dataset": dataset, "judge": judge, "comparison": comparison}
            rows.add(COMPARISONS, **names, **dict(both.mean()), difference=effect, tasks=effect.tasks)
        return effect

    def detection(generators: list[str]) -> ByTask:
        rates = {name: by_generator[name]["checking", "counterfeit"] for name in generators if name in by_generator}
        return pd.DataFrame(rates, dtype=float).mean(axis=1)

    errors = pooled["accepted", "counterfeit"], pooled["rejected", "correct"]
    yield "checking", ACCEPTS, gap("counterfeits accepted, less correct programs rejected", *errors)
    predicted = pooled["prediction", "correct"], pooled["prediction", "counterfeit_wrong"]
    yield "prediction", MISPREDICTS, gap("prediction: correct, less counterfeit_wrong", *predicted)
    yield (
        "repair",
        REPAIRS_BADLY,
        gap("repair, less resample", pooled["repair", "repair"], pooled["repair", "resample"]),
    )

    points = pooled.points()
    for exercise, hypothesis in {"checking": CHECKS_ALIKE, **EASIER}.items():
        yield exercise, hypothesis, correlation_interval(points["resample"], points[exercise])

    others = [name for name in by_generator if name != judge]
    yield "checking", OWN_ALIKE, gap("detection: its own, less the others'", detection([judge]), detection(others))
    ranked = sorted(by_generator, key=strengths.__getitem__)
    differ = bool(ranked) and strengths[ranked[0]] < strengths[ranked[-1]]
    weakest, strongest = (ranked[:1], ranked[-1:]) if differ else ([], [])
    yield (
        "checking",
        WEAK_ALIKE,
        gap("detection: the weakest's, less the strongest's", detection(weakest), detection(strongest)),
    )
