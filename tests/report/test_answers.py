import html
import re

import pandas as pd
import pytest

from crosstest.experiments.selection.answers import models, selectors
from crosstest.experiments.selection.figures import setting_numbers
from crosstest.experiments.selection.tables import DIFFERENCES, SELECTION
from crosstest.report.costs import costs


def figures_in(markup):
    return set(re.findall(r"\u2212?\d[\d,]*\.\d+", html.unescape(markup)))


def test_every_figure_of_an_answer_stands_in_the_rows_under_it(small):
    answers = re.findall(r'<div class="answer">(.*?)<details(.*?)</details>', small.report.read_text(), re.DOTALL)
    assert len(answers) == 2
    for sentences, rows in answers:
        assert figures_in(sentences) <= figures_in(rows)


def tables_of(*rows):
    """A row is a model, a selector, the model that it is compared with, the difference and its p-value."""
    made = [
        ("d", model, name, 1, other, "random", gap, gap - 0.1, gap + 0.1, 12, p) for model, name, other, gap, p in rows
    ]
    return {
        "differences": pd.DataFrame(made, columns=DIFFERENCES.header),
        "selection": pd.DataFrame(columns=SELECTION.header),
    }


@pytest.mark.parametrize(
    ("gap", "p", "verb"), [(0.2, 0.01, "beats"), (-0.2, 0.01, "is behind"), (0.05, 0.3, "cannot be told from")]
)
def test_a_model_against_the_baseline(gap, p, verb):
    (answer,) = models(tables_of(("new", "random", "old", gap, p)))
    assert answer.sentences[0].startswith(f"On d, new {verb} old: ")


def test_an_answer_allows_for_all_its_comparisons_and_says_so():
    rows = [
        ("m", "a", "m", 0.11, 0.03),
        ("m", "b", "m", 0.3, 0.001),
        ("m", "c", "m", 0, 1),
        ("m", "oracle", "m", 0.5, 0),
    ]
    (answer,) = selectors(tables_of(*rows))
    assert [sentence.replace("\xa0", " ") for sentence in answer.sentences] == [
        "For m on d, a may beat a random pick: it changes pass@1 by +11.0 points [1.0, 21.0] (p = 0.060 "
        "once the number of comparisons is allowed for). Of 3 comparisons of a selector with a random pick, 1 shows a "
        "gain and 2 show no clear difference. The highest gain, chosen afterwards, is +30.0 points [20.0, 40.0], by b. "
        "A perfect choice would add +50.0 points [40.0, 60.0]."
    ]


def test_a_cost_is_summed_over_datasets_and_purposes():
    rows = [("m", "program", 2, 10, 20, 1.5), ("m", "check", 1, 1000, 5, 0.25), ("n", "program", 1, 2, 3, None)]
    columns = ["model", "purpose", "requests", "prompt_tokens", "reply_tokens", "cost"]
    (answer,) = costs({"usage": pd.DataFrame(rows, columns=columns)})
    assert answer.sentences == [
        "m cost 1.75, in its price's currency. It answered 3 requests, with 1,010 prompt tokens and 25 reply tokens.",
        "n has no known cost. It answered 1 request, with 2 prompt tokens and 3 reply tokens.",
    ]


@pytest.mark.parametrize(
    ("settings", "numbers"),
    [
        (["step-500", "step-1000"], [500, 1000]),
        (["v2.5-7b", "v2.5-32b"], [7, 32]),
        (["-1", "0.5"], [-1, 0.5]),
        (["500m", "7b"], []),
    ],
)
def test_a_swept_setting_is_placed_by_the_number_in_it(settings, numbers):
    assert setting_numbers(settings).dropna().tolist() == numbers
