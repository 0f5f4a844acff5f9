"""Findings: what an interval says about a claim."""

from crosstest.analysis.statistics import Interval
from crosstest.records.claims import ClaimResult, Finding, Hypothesis

MIN_TASKS = 20
CORRELATION = 0.2  # how near to zero an interval must lie to show that there is no correlation


def judge(hypothesis: Hypothesis, dataset: str, model: str, effect: Interval, variant: str = "") -> ClaimResult:
    """Test a hypothesis on an effect. An interval within the margin supports `near_zero`, even if it excludes zero."""
    above, below = effect.low > 0, effect.high < 0
    within = -hypothesis.margin <= round(effect.low, 12) and round(effect.high, 12) <= hypothesis.margin
    supported = {"positive": above, "negative": below, "near_zero": within}[hypothesis.direction]
    finding: Finding = "inconclusive"
    if effect.tasks >= MIN_TASKS and (supported or above or below):
        finding = "supported" if supported else "contradicted"
    return ClaimResult(hypothesis, variant, dataset, model, effect.value, effect.low, effect.high, finding)
