"""The claims that a study tested, each worded as what was found."""

from collections import Counter
from typing import NamedTuple

import pandas as pd

from crosstest.analysis.claims import MIN_TASKS
from crosstest.analysis.statistics import LEVEL
from crosstest.display.listings import fixed, interval, p_value
from crosstest.display.text import counted
from crosstest.records.claims import ClaimResult, Hypothesis

_FINDINGS = ("supported", "contradicted", "inconclusive")


class Topic(NamedTuple):
    """All the comparisons that test one claim."""

    headline: str
    finding: str  # or "mixed"
    summary: str
    comparisons: list[tuple[str, str]]  # a finding and a sentence each


def topics(outcomes: list[ClaimResult], named: bool) -> list[Topic]:
    """The claims under their headlines. `named` is for studies with more than one dataset or model."""
    grouped: dict[Hypothesis, list[ClaimResult]] = {}
    for outcome in outcomes:
        grouped.setdefault(outcome.hypothesis, []).append(outcome)
    found = []
    for hypothesis, group in grouped.items():
        several = len({outcome.variant for outcome in group}) > 1
        comparisons: list[tuple[str, str]] = []
        for one in group:
            subject = hypothesis.subject.format(model=one.model, dataset=one.dataset)
            about = ", ".join(filter(None, [subject * named, one.variant * several]))
            comparisons.append((one.finding, f"{about}: {_effect(one)}." if about else f"{_capital(_effect(one))}."))
        found.append(_topic(hypothesis.statement if several else group[0].statement, group, comparisons))
    return found


def _effect(outcome: ClaimResult) -> str:
    if pd.isna(outcome.effect):
        return "there is too little data to measure it"
    sentence = f"the {outcome.hypothesis.measure} is {_amount(outcome)}"
    if outcome.finding == "inconclusive" and (outcome.ci_low > 0 or outcome.ci_high < 0):
        if outcome.tasks < MIN_TASKS:
            return f"{sentence}, but only {counted(outcome.tasks, 'task')} stand behind it"
        if outcome.p_adjusted > LEVEL:
            return f"{sentence}, but p = {p_value(outcome.p_adjusted)} once the number of comparisons is allowed for"
        return f"{sentence}, but too few of the answers could be read"
    return sentence


def _amount(outcome: ClaimResult) -> str:
    scale, places, points = (100, 1, " points") if outcome.hypothesis.unit == "share" else (1, 2, "")
    ends = interval(lambda value: fixed(scale * value, places), outcome.ci_low, outcome.ci_high)
    return f"{fixed(scale * outcome.effect, places, '+')}{points} {ends}".strip()


def _topic(statement: str, outcomes: list[ClaimResult], comparisons: list[tuple[str, str]]) -> Topic:
    counts, total = Counter[str](outcome.finding for outcome in outcomes), len(outcomes)
    first = statement.partition(" ")[0]
    claim = statement if first[1:] != first[1:].lower() else statement[0].lower() + statement[1:]
    supported, contradicted = counts["supported"], counts["contradicted"]
    if supported and contradicted:
        finding, headline = "mixed", f"The comparisons disagree on whether {claim}"
    elif supported == total:
        finding, headline = "supported", statement
    elif supported:
        finding, headline = "supported in part", f"In {supported} of {total} comparisons, {claim}"
    elif contradicted == total:
        finding, headline = "contradicted", f"These samples contradict the claim that {claim}"
    elif contradicted:
        finding = "contradicted in part"
        headline = f"{contradicted} of {total} comparisons contradict{'s' * (contradicted == 1)} the claim that {claim}"
    else:
        finding, headline = "inconclusive", f"These samples do not show whether {claim}"
    if total == 1:
        return Topic(headline, finding, comparisons[0][1], [])
    tally = ", ".join(f"{counts[name]} {name}" for name in _FINDINGS if name in counts)
    summary = f"Of {total} comparisons: {tally}."
    if measured := sorted((one for one in outcomes if pd.notna(one.effect)), key=lambda one: one.effect):
        ends = list(dict.fromkeys(map(_amount, (measured[0], measured[-1]))))
        summary += (
            f" The {measured[0].hypothesis.measure} {'runs from' if len(ends) > 1 else 'is'} {' to '.join(ends)}."
        )
    return Topic(headline, finding, summary, comparisons)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
