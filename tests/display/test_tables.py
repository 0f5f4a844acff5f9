import shutil

import pandas as pd
import pytest
from display.article import compiled
from report.made_up import ODD_NAME

from crosstest.display.latex import escape, latex_table, paper_source
from crosstest.display.listings import WHOLE, Across, Excerpt, Listing, lay_out
from crosstest.display.paper_layout import for_a_paper
from crosstest.records.tables import Table, share


def listing(*shares, **more):
    return Listing(Table("t", "", "", share(*shares)), **more)


def cells(layout):
    return [[" ".join(f"{entry.text} {entry.interval}".split()) for entry in row] for row in layout.rows]


@pytest.mark.parametrize(
    ("values", "percent", "expected"),
    [
        ([0.22116, 1.0, 0.0], "x", ["22.1", "100.0", "0.0"]),
        ([0.00002, -0.00002, -0.031], "x", ["<0.1", "0.0", "\u22123.1"]),
        ([16400, 3], "", ["16,400", "3"]),
        ([0.12345, 12.345678, 12345.6], "", ["0.123", "12.35", "12,346"]),
        ([2.5e9, 0.00004, None], "", ["2.50e+09", "4.00e\u221205", "\u2013"]),
        ([True, False], "", ["yes", "no"]),
    ],
)
def test_numbers_are_rounded_for_reading(values, percent, expected):
    layout = lay_out(listing(percent), pd.DataFrame({"x": values}))
    assert cells(layout) == [[text] for text in expected]


def test_an_interval_joins_the_value_before_it():
    table = pd.DataFrame(
        [["m", 0.5, 0.25, 0.4, 0.1, 0.45, 7]], columns=["model", "soft", "hard", "gap", "ci_low", "ci_high", "n"]
    )
    layout = lay_out(listing("gap"), table, without=("model",))
    assert layout.header == ["soft", "hard", "gap (%)", "n"]
    assert cells(layout) == [["0.500", "0.250", "40.0 [10.0, 45.0]", "7"]]


def test_widening_keeps_the_order_and_marks_gaps():
    rows = [["z", 1, 0.1, 0.0, 0.2], ["z", 10, 0.3, 0.2, 0.4], ["a", 1, 0.5, 0.4, 0.6]]
    table = pd.DataFrame(rows, columns=["selector", "k", "score", "ci_low", "ci_high"])
    layout = lay_out(listing("score", across=Across("k", "score", "pass@{}")), table)
    assert layout.header == ["selector", "pass@1 (%)", "pass@10 (%)"]
    assert cells(layout) == [["z", "10.0 [0.0, 20.0]", "30.0 [20.0, 40.0]"], ["a", "50.0 [40.0, 60.0]", "\u2013"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a_b$c%d&e#f", r"a\_b\$c\%d\&e\#f"),
        (r"\input{x}", r"{\textbackslash}input\{x\}"),
        ("^^5c", r"{\textasciicircum}{\textasciicircum}5c"),
        ("[1]*", "{[}1{]}{*}"),
        ("a<b", r"a\ensuremath{<}b"),
        ("two\n\nlines", "two  lines"),
        ("Zoe\u0308 ç", r"Zo\"e \c{c}"),
        ("模", r"\ifdefined\Umathchar 模\else (U+6A21)\fi{}"),
        ("\x1b", "(U+001B)"),
    ],
)
def test_latex_escapes(text, expected):
    assert escape(text) == expected


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex, with booktabs")
@pytest.mark.parametrize("start", range(0, 0x400, 512))
def test_latex_compiles(tmp_path, start):
    names = [ODD_NAME, "[first]", "*", r"\end{tabular}"]
    names += ["".join(map(chr, range(first, first + 128))) for first in range(start, start + 512, 128)]
    table = pd.DataFrame({"model": names, "gain": -0.5, "ci_low": -0.6, "ci_high": 0.1})
    sources = [latex_table("Title", lay_out(listing("gain"), table[at : at + 1])) for at in range(len(table))]
    assert "Overfull" not in compiled("\n".join(sources), tmp_path)


def test_a_paper_gets_the_first_excerpt_that_fits_a_page_and_no_empty_table():
    table = pd.DataFrame({"selector": ["oracle", *map(str, range(80))], "gain": 0.5})
    assert paper_source(listing("gain"), table) is None
    assert paper_source(listing("gain"), table[:0]) is None
    source = paper_source(listing("gain", excerpts=(WHOLE, Excerpt(lambda rows: rows[:3], "The top."))), table)
    assert source.count("50.0") == 3
    assert "The top. oracle has seen the hidden test." in source


def test_models_go_across_and_the_best_is_bold():
    scores = {"random": (0.1, 0.2), "b4": (0.3, 0.1), "oracle": (0.9, 0.9)}
    rows = [(model, name, scores[name][at]) for at, model in enumerate("xy") for name in scores]
    table = pd.DataFrame(rows, columns=["model", "selector", "score"]).assign(ci_low=0.0, ci_high=1.0)
    paper = for_a_paper(lay_out(listing("score", higher_is_better=True), table))
    assert (paper.header, paper.measure) == (["selector", "x", "y"], "score (%), by model")
    assert [[entry.text for entry in row] for row in paper.rows][:2] == [
        ["random", "10.0", "20.0"],
        ["b4", "30.0", "10.0"],
    ]
    assert paper.bold == {(1, 1), (0, 2)}
