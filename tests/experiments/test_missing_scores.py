"""A missing sample is neither right nor wrong, in any score."""

import random

import pytest
from stages import diagnose, score, score_rounds

from crosstest.analysis.settings import Selection
from crosstest.records.pools import SamplePool


def pool(matrix, programs=0, suites=0):
    return SamplePool(**dict(matrix), missing_programs=programs, missing_suites=suites)


def test_a_task_is_left_out_of_a_k_that_would_need_its_missing_programs(study):
    whole = study.matrix("whole", ["p", "f", "f"], [1, 0, 0])
    short = pool(study.matrix("short", ["f", "f"], [0, 0]), programs=1)
    pair = study.write([whole, short])
    score(study.folder, [pair], selection := Selection(k=[1, 2, 3], selectors=["random"]))
    for table in ("selection", "pass_at_k"):
        assert list(study.table(table).pass_at_k) == pytest.approx([1 / 6, 1 / 3, 1])
    diagnose(study.folder, [pair], selection.model_copy(update={"selectors": ["oracle"]}))
    assert study.table("budget", varied="programs", count=3).pass_at_1.item() == 1


def test_a_gain_is_between_the_tasks_that_have_both_sides(study):
    right, wrong = (study.matrix(name, ["p", "p"], [flag] * 2) for name, flag in (("right", 1), ("wrong", 0)))
    played = [study.trajectory(right), study.trajectory(study.matrix("wrong", ["p"], [0]))]
    score_rounds(study.folder, [study.write([right, wrong], played)], Selection(selectors=["last"]))
    gains = study.table("backprompting_gain", matched="rounds")
    assert gains[["round", "pass_at_1", "sampling", "gain"]].to_numpy().tolist() == [[1, 0.5, 0.5, 0], [2, 1, 1, 0]]


@pytest.mark.parametrize("seed", range(4))
def test_right_replies_score_100_whichever_are_missing(study, seed):
    chance, pools, played = random.Random(seed), [], []
    for task in range(6):
        if programs := chance.randrange(4):
            suites = [[0]] * chance.randrange(4)
            verdicts = ["p" if suites else ""] * programs
            pools.append(pool(study.matrix(task, verdicts, [1] * programs, suites), 3 - programs, 3 - len(suites)))
        for memory in ("summary", "raw"):
            if rounds := chance.randrange(4):
                matrix = study.matrix(task, ["p"] * rounds, [1] * rounds, [[0]] * rounds)
                played.append(study.trajectory(matrix, memory=memory))
    pairs, selection = [study.write(pools, played)], Selection(k=[1, 3], selectors=["random", "codet_soft", "last"])
    names = [name for stage in (score, diagnose, score_rounds) for name in stage(study.folder, pairs, selection)]
    tables = [study.table(name) for name in names]
    rates = [
        rate for table in tables for name in ("pass_at_k", "pass_at_1", "sampling") for rate in table.get(name, ())
    ]
    assert len(rates) > 20
    assert rates == pytest.approx([1] * len(rates))
