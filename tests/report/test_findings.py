import pandas as pd
import pytest

from crosstest.records.claims import ClaimResult, Hypothesis
from crosstest.report.cautions import cautions
from crosstest.report.claims import topics
from crosstest.results.folder import Folder
from crosstest.results.tables import read_table, write_table


def rows(folder, name):
    return read_table(folder.table(name)).drop(columns=["dataset", "model"], errors="ignore").to_dict("records")


def test_shares_of_replies(small):
    programs, suites = rows(small, "replies")
    ends = {"truncated": 1 / 6, "past_context": 0, "empty": 1 / 6, "duplicate": 1 / 6}
    assert programs == pytest.approx({"kind": "program", "replies": 6, "fewest": 2, "most": 4} | ends)
    ends = {"truncated": 0, "past_context": 0, "empty": 5 / 8, "duplicate": 1 / 8}
    assert suites == pytest.approx({"kind": "suite", "replies": 8, "fewest": 4, "most": 4} | ends)


def test_shares_of_verdicts(small):
    hidden, generated = ({name: value for name, value in row.items() if value} for row in rows(small, "verdicts"))
    shares = {"passed": 2 / 6, "failed": 1 / 6, "timeout": 2 / 6, "no_code": 1 / 6}
    assert hidden == pytest.approx({"test": "hidden", "cells": 6} | shares)
    shares = {"passed": 7 / 12, "failed": 2 / 12, "no_code": 3 / 12}
    assert generated == pytest.approx({"test": "generated", "cells": 12} | shares)


def test_tasks_are_accounted_for(small):
    counts = {"tasks": 4, "chosen": 3, "left_out": 1, "scored": 2, "untested": 1, "overlapping_examples": 1}
    assert rows(small, "coverage") == [counts]
    assert "\nd,c,'=stub passes" in small.table("left_out").read_text()


def test_only_high_shares_get_a_warning(small):
    assert [caution.sentence(named=False).split(". ")[0] for caution in cautions(small)] == [
        "16.7% of program replies were cut off",
        "16.7% of program replies hold no code",
        "62.5% of suites hold no usable case",
        "33.3% of programs ran out of time in the hidden test",
    ]


def test_unreadable_answers_get_a_warning(tmp_path):
    folder = Folder(tmp_path)
    counts = [("d", "careful", 200, 10), ("d", "mumbler", 200, 0), ("d", "mumbler", 50, 20), ("d", "=x", 100, 6)]
    columns = ["dataset", "judge", "answers", "unreadable"]
    write_table(folder.table("counterfeit_repair"), pd.DataFrame(counts, columns=columns))
    (caution,) = cautions(folder)
    assert caution.sentence().startswith(
        "Up to 40.0% of a judge's repair answers were unreadable, in their worst group "
        "(mumbler on d: 40.0%, =x on d: 6.0%). "
    )


@pytest.mark.parametrize(
    ("findings", "expected", "headline", "tally"),
    [
        ("ss", "supported", "Soft beats hard", "2 supported"),
        ("sc", "mixed", "The comparisons disagree on whether soft beats hard", "1 supported, 1 contradicted"),
        ("isi", "supported in part", "In 1 of 3 comparisons, soft beats hard", "1 supported, 2 inconclusive"),
        ("cc", "contradicted", "These samples contradict the claim that soft beats hard", "2 contradicted"),
        (
            "ic",
            "contradicted in part",
            "1 of 2 comparisons contradicts the claim that soft beats hard",
            "1 contradicted, 1 inconclusive",
        ),
        ("iii", "inconclusive", "These samples do not show whether soft beats hard", "3 inconclusive"),
    ],
)
def test_variants_of_a_claim_are_summed_up(findings, expected, headline, tally):
    claim = Hypothesis("Soft beats hard", "ratio", unit="")
    findings = [{"s": "supported", "c": "contradicted", "i": "inconclusive"}[letter] for letter in findings]
    outcomes = [
        ClaimResult(claim, str(n), "d", "m", 0.5 * (n == 0), -1, 1, finding, 20, 0.01)
        for n, finding in enumerate(findings)
    ]
    (topic,) = topics(outcomes, named=True)
    effects = "The ratio runs from +0.00 [\u22121.00,\xa01.00] to +0.50 [\u22121.00,\xa01.00]."
    assert topic[:3] == (headline, expected, f"Of {len(findings)} comparisons: {tally}. {effects}")
    assert topic.comparisons[1] == (findings[1], "m on d, 1: the ratio is +0.00 [\u22121.00,\xa01.00].")


@pytest.mark.parametrize(
    ("claim", "headline", "summary"),
    [
        (
            (Hypothesis("It takes fakes for real", "difference in accuracy"), 0.1234, 0.05, 0.2, "supported"),
            "It takes fakes for real",
            "The difference in accuracy is +12.3 points [5.0,\xa020.0].",
        ),
        (
            (Hypothesis("X rises", "Spearman correlation", ""), 0.5, 0.1, 0.9, "inconclusive"),
            "These samples do not show whether x rises",
            "The Spearman correlation is +0.50 [0.10,\xa00.90], but only 12 tasks stand behind it.",
        ),
        (
            (Hypothesis("X falls", "effect"), None, None, None, "inconclusive"),
            "These samples do not show whether x falls",
            "There is too little data to measure it.",
        ),
    ],
)
def test_a_single_claim_is_a_sentence(claim, headline, summary):
    (topic,) = topics([ClaimResult(claim[0], "", "d", "m", *claim[1:], 12, 0.01, 0.01)], named=False)
    assert (topic.headline, topic.summary) == (headline, summary)
