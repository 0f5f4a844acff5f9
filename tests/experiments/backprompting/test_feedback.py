import pytest
from hypothesis import given
from hypothesis import strategies as st
from stages import calls

from crosstest.experiments.backprompting.cutting import cut, latest, share_out
from crosstest.experiments.backprompting.feedback import as_one_file, coverage, oracle_feedback, own_feedback
from crosstest.experiments.backprompting.memory import read_insights, read_summary
from crosstest.judge.runner import Runner
from crosstest.records.cells import Cell, Verdict
from crosstest.records.replies import Reply
from crosstest.sandbox.settings import Execution

PROGRAM = '''def add(a, b):
    """Docstrings are not statements to cover."""
    if a < 0:
        return 0
    if b == 0:
        return a // b
    return (
        a * b
    )
'''


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    with Runner(tmp_path_factory.mktemp("store"), Execution(), workers=1) as runner:
        yield runner


def test_feedback_names_failures_and_lines_not_reached(runner, task):
    cases = ["assert add(2, 2) == 4", "assert add(2, 3) == 5", "assert add(1, 0) == 1"]
    text = own_feedback(PROGRAM, cases, runner.cells(task, PROGRAM, cases, details=True).result(), {}, 6000)
    start, wrong, raises = text.split("Failed test:\n")
    assert start == f"The program passed 1 of the 3 tests written for it.\n\n```python\n{PROGRAM}```\n\n"
    assert wrong.startswith("    assert add(2, 3) == 5\nResult:\n    AssertionError")
    assert "6" in wrong
    assert "line 6, in add" in raises and "ZeroDivisionError" in raises
    assert text.endswith("the tests ran 4 of the program's 5 statements. They never reached:\n    line 4: return 0")


def test_oracle_feedback_shows_only_the_part_of_the_test_that_failed(runner, task):
    test = (
        "def check(f):\n    assert f(2, 2) == 4\n    got = f(2, 3)\n    assert got == 5\n    assert f(9, 9)\ncheck(add)"
    )
    task = task.model_copy(update={"test": test})
    text = oracle_feedback(task, PROGRAM, runner.hidden(task, PROGRAM, details=True).result(), {}, 6000)
    assert "Failed test:\n    got = f(2, 3)\n    assert got == 5\nResult:" in text
    assert "f(2, 2)" not in text and "f(9, 9)" not in text


def test_oracle_feedback_on_inputs_shows_each_call(runner, task):
    task = task.model_copy(update={"test": calls(*[([n, 2], n + 2) for n in range(1, 15)])})
    text = oracle_feedback(task, PROGRAM, runner.hidden(task, PROGRAM, details=True).result(), {}, 6000)
    assert text.startswith("The program passed 1 of the 14 official tests.")
    assert "add(3, 2)  # expected: 5" in text and "not shown: 3." in text


@pytest.mark.parametrize(
    ("program", "cells", "words"),
    [
        ("", [Cell(Verdict.NO_CODE)], "The reply held no program."),
        (PROGRAM, [], "The program was not tested"),
        (PROGRAM, [Cell(Verdict.TIMEOUT, 4.0), Cell(Verdict.SKIPPED)], "Result:\n    Timed out"),
    ],
)
def test_feedback_claims_no_coverage_that_was_not_measured(program, cells, words):
    text = own_feedback(program, ["assert add(1, 2)", "assert add(3, 4)"][: len(cells)], cells, {}, 6000)
    assert words in text
    assert "Coverage" not in text and "add(3, 4)" not in text


def test_long_feedback_keeps_its_headline_a_failure_and_coverage():
    cases = [f"assert add({n}, 1) == {'1' * 3000}" for n in range(50)]
    cells = [Cell(Verdict.FAILED, reason="AssertionError: " + "x" * 3000, arcs=((1, 3), (3, 5), (5, 7)))] * 50
    text = own_feedback(PROGRAM + "# comment\n" * 999, cases, cells, {}, 2000)
    assert len(text) <= 2000
    assert all(words in text for words in ("passed 0 of the 50", "assert add(0, 1)", "not shown: 49", "line 4"))


def test_a_message_that_repeats_is_given_once():
    cells = [Cell(Verdict.ERROR, reason="NameError: x", arcs=((1, 2),))] * 2
    text = own_feedback("def f():\n    return x", ["assert f()", "assert not f()"], cells, {}, 6000)
    assert text.count("NameError") == 1
    assert text.endswith("assert not f()\nResult: the same.\n\nCoverage: the tests ran every statement of the program.")


def test_a_program_that_does_not_parse_has_no_lines():
    assert coverage("def add(:", [Cell(Verdict.ERROR)]) == (0, [])


def test_a_suite_is_shown_with_its_set_up_once():
    set_up = "import math\n@cache\ndef near(x):\n    return x\n"
    cases = [f"{set_up}x = 1\nassert f(x)", f"{set_up}x = 1\nassert not f(-x)"]
    assert as_one_file(cases) == f"{set_up}x = 1\nassert f(x)\nx = 1\nassert not f(-x)"


@pytest.mark.parametrize(
    ("text", "summary", "insights"),
    [
        ("It fails on 0.", "It fails on 0.", None),
        ("<think>- a doubt</think>Findings:\n1. One\n2. Two\n", "Findings:\n1. One\n2. Two", "1. One\n2. Two"),
        ("List:\n```\n- One\n```\nDone.", "List:\n```\n- One\n```\nDone.", "- One"),
        ("```python\nx = 1\n", None, None),
        ("...", None, None),
    ],
)
def test_memory_replies(text, summary, insights):
    assert (read_summary(Reply(text=text)), read_insights(Reply(text=text))) == (summary, insights)


@pytest.mark.parametrize(
    ("room", "kept"),
    [(100, "one\n\ntwo\n\nthree and more"), (19, "two\n\nthree and more"), (13, "thre\n[...]\nre"), (5, "")],
)
def test_the_oldest_entries_go_first(room, kept):
    assert latest(["one", "two", "three and more"], room) == kept


@given(st.dictionaries(st.sampled_from("abc"), st.lists(st.text("ab\n", max_size=60), max_size=4)), st.integers(0, 200))
def test_cut_text_always_fits(parts, room):
    assert sum(map(len, share_out(parts, room).values())) <= room
    text = "".join(entry for entries in parts.values() for entry in entries)
    assert (cut(text, room) == text) == (len(text) <= room)
