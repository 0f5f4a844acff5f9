"""Findings: what an interval says about a claim."""

from collections.abc import Iterable
from statistics import NormalDist

from crosstest.analysis.statistics import LEVEL, Effect, holm
from crosstest.records.claims import ClaimResult, Finding, Hypothesis

MIN_TASKS = 20
CORRELATION = 0.2  # how near to zero an interval must lie to show that there is no correlation


def judge(hypothesis: Hypothesis, dataset: str, model: str, effect: Effect, variant: str = "") -> ClaimResult:
    """Test a hypothesis on an effect. An interval within the margin supports `near_zero`, even if it excludes zero."""
    above, below = effect.low > 0, effect.high < 0
    within = -hypothesis.margin <= round(effect.low, 12) and round(effect.high, 12) <= hypothesis.margin
    supported = {"positive": above, "negative": below, "near_zero": within}[hypothesis.direction]
    finding: Finding = "inconclusive"
    if effect.tasks >= MIN_TASKS and (supported or above or below):
        finding = "supported" if supported else "contradicted"
    p_value = _p_within(effect, hypothesis.margin) if hypothesis.direction == "near_zero" and within else effect.p_value
    return ClaimResult(
        hypothesis, variant, dataset, model, effect.value, effect.low, effect.high, finding, effect.tasks, p_value
    )


def allowing_for_number(outcomes: Iterable[ClaimResult]) -> list[ClaimResult]:
    """A finding stands only if its p-value does, among all the comparisons that test the same hypothesis."""
    found = list(outcomes)
    for hypothesis in {outcome.hypothesis for outcome in found}:
        places = [at for at, outcome in enumerate(found) if outcome.hypothesis == hypothesis]
        for at, adjusted in zip(places, holm([found[at].p_value for at in places]), strict=True):
            finding = found[at].finding if round(adjusted, 9) <= LEVEL else "inconclusive"
            found[at] = found[at]._replace(finding=finding, p_adjusted=float(adjusted))
    return found


def _p_within(effect: Effect, margin: float) -> float:
    """One less the confidence at which the interval would just reach the margin, if errors are normal."""
    normal = NormalDist()
    error = (effect.high - effect.low) / 2 / normal.inv_cdf(1 - LEVEL / 2)
    return 2 * normal.cdf((abs(effect.low + effect.high) / 2 - margin) / error)
