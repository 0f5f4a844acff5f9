"""Findings on made-up judgements, with an effect planted and with none."""

import pytest

from crosstest.experiments.counterfeits.claims import judge_claims
from crosstest.experiments.counterfeits.judge_rates import Rates
from crosstest.experiments.counterfeits.records import Judgement
from crosstest.experiments.counterfeits.tables import COMPARISONS
from crosstest.results.tables import TableRows

YES, NO = {"correct": 1}, {"incorrect": 1}


def judgement(task, label, generator="judge", **answers):
    return Judgement(generator=generator, task_id=str(task), solution="", label=label, answers=answers)


def out_of_ten(right):
    return {"right": right, "wrong": 10 - right}


def findings(judgements):
    strengths = {"judge": 0.8, "other": 0.2}
    by_generator = {name: Rates(each for each in judgements if each.generator == name) for name in strengths}
    return [
        claim.finding
        for claim in judge_claims("d", "judge", Rates(judgements), by_generator, strengths, TableRows(COMPARISONS))
    ]


def as_in_the_paper(tasks):
    for task in range(tasks):
        ease, vote = task % 5 * 2 + 1, YES if task // 5 % 2 else NO
        for generator in ("judge", "other"):
            yield judgement(task, "correct", generator, check=YES, correct=out_of_ten(ease))
            rates = {"counterfeit_wrong": ease - 1, "repair": ease - 1, "resample": ease}
            yield judgement(task, "counterfeit", generator, check=vote, **{k: out_of_ten(v) for k, v in rates.items()})


def the_opposite(tasks):
    for task in range(tasks):
        ease = task % 5
        for generator in ("judge", "other"):
            yield judgement(task, "correct", generator, check=YES if ease > 3 else NO, correct=out_of_ten(4 - ease))
            rates = {"counterfeit_wrong": 9 - ease, "repair": 9 - ease, "resample": ease}
            vote = NO if generator == "judge" else YES
            yield judgement(task, "counterfeit", generator, check=vote, **{k: out_of_ten(v) for k, v in rates.items()})


@pytest.mark.parametrize(
    ("judgements", "finding"),
    [(as_in_the_paper(200), "supported"), (the_opposite(200), "contradicted"), (as_in_the_paper(19), "inconclusive")],
)
def test_planted_effects(judgements, finding):
    assert findings(list(judgements)) == [finding] * 8


def test_an_unreadable_judge_settles_no_claim():
    nothing = {"unreadable": 1}
    judgements = [
        judgement(task, label, generator, check=nothing, correct=nothing, repair=nothing, resample=out_of_ten(5))
        for task in range(30)
        for label in ("correct", "counterfeit")
        for generator in ("judge", "other")
    ]
    assert findings(judgements) == ["inconclusive"] * 8


@pytest.mark.parametrize(
    ("votes", "said", "accuracy"),
    [
        ({"correct": 4, "incorrect": 6}, "incorrect", 1),
        ({"correct": 1, "unreadable": 9}, "correct", 0),
        ({"correct": 5, "incorrect": 5}, "tie", 0.5),
        ({"unreadable": 10}, "unreadable", 0),
    ],
)
def test_the_majority_of_readable_votes_counts(votes, said, accuracy):
    rates = Rates([judgement(0, "counterfeit", check=votes)])
    assert rates.said == {("counterfeit", said): 1}
    assert list(rates["checking", "counterfeit"]) == [accuracy]
