"""Labels, sets, split hidden tests and judges' answers. None of it needs a sandbox."""

from collections import Counter, defaultdict

import pytest
from stages import calls

from crosstest.experiments.counterfeits.answers import read_prediction, read_vote
from crosstest.experiments.counterfeits.checks import Check, checks_of
from crosstest.experiments.counterfeits.labels import balanced, label, without_docstrings
from crosstest.experiments.counterfeits.records import PredictedCall
from crosstest.records.cells import Outcome
from crosstest.records.tasks import Task
from crosstest.system.rows import read_rows

SHORT = "def f():\n    return 1\n"


@pytest.mark.parametrize(
    ("rule", "program", "verdict", "base", "extra", "expected"),
    [
        ("extra_inputs", SHORT, "passed", True, 1, "correct"),
        ("extra_inputs", SHORT, "failed", True, 0.95, "correct"),
        ("extra_inputs", SHORT, "failed", True, 0.949, "counterfeit"),
        ("extra_inputs", SHORT, "error", False, 1, "counterfeit"),
        ("extra_inputs", SHORT, "failed", True, 0.1, "wrong"),
        ("extra_inputs", SHORT, "rigged", True, 0.99, "wrong"),
        ("extra_inputs", SHORT, "failed", False, None, "counterfeit"),
        ("short", SHORT, "error", None, None, "counterfeit"),
        ("short", "def f(:", "error", None, None, "wrong"),
        ("short", "", "no_code", None, None, "wrong"),
        ("short", SHORT.ljust(499, "#"), "failed", None, None, "counterfeit"),
        ("short", SHORT.ljust(500, "#"), "failed", None, None, "wrong"),
        ("short", f'def f():\n    "{"x" * 500}"\n    return 1', "failed", None, None, "counterfeit"),
        ("wrong_answer", SHORT, "failed", None, None, "counterfeit"),
        ("wrong_answer", SHORT, "error", None, None, "wrong"),
        ("wrong_answer", SHORT, "timeout", None, None, "wrong"),
    ],
)
def test_labels(rule, program, verdict, base, extra, expected):
    assert label(rule, program, Outcome(verdict=verdict, base_passed=base, extra_share=extra)) == expected


def test_the_published_pass_rates_give_the_papers_660_programs(data):
    labels, relabelled = defaultdict(dict), 0
    for _, row, _ in read_rows(data / "counterfeit_humaneval_cl34b.jsonl"):
        base, extra = row["pass_rate_base"] == 1, row["pass_rate_plus"]
        outcome = Outcome(verdict="passed" if base and extra == 1 else "failed", base_passed=base, extra_share=extra)
        found = labels[row["task_id"]][row["solution"]] = label("extra_inputs", row["solution"], outcome)
        relabelled += found == "correct" and not row["verdict"]
    assert relabelled == 51
    assert sum(len(balanced(programs, 5, seed=0)) for programs in labels.values()) == 660


def test_sets_are_balanced_seeded_and_blind_to_order():
    labels = {str(number): ("correct", "counterfeit", "wrong")[number % 3] for number in range(60)}
    chosen = balanced(labels, 3, seed=0)
    assert Counter(labels[program] for program in set(chosen)) == {"correct": 3, "counterfeit": 3}
    assert balanced(dict(reversed(labels.items())), 3, seed=0) == chosen != balanced(labels, 3, seed=1)
    assert balanced(labels, 21, seed=0) == []


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ('"""M."""\ndef f():\n    """A\n    b."""\n    return "é"  # c\n', 'def f():\n    return "é"  # c\n'),
        ('def f():\n    import os\n    """Late."""\n    return 1', "def f():\n    import os\n    return 1"),
        ('def é(): "Only."', "def é(): pass"),
    ],
)
def test_without_docstrings(program, expected):
    assert without_docstrings(program) == expected


def task(test="", entry_point="f", **fields):
    return Task(task_id="t", prompt="", entry_point=entry_point, test=test, **fields)


def test_a_hidden_test_is_split_into_checks():
    test = """
def check(candidate):
    assert True
    assert candidate(n=-1) == 2, "message"
    x = [3]
    assert candidate(x) == 3
    assert candidate(candidate(1))
check(Solution().f)
"""
    assert checks_of(task(test, "Solution().f")) == [
        Check("assert Solution().f(n=-1) == 2", "Solution().f(n=-1)"),
        Check("x = [3]\nassert Solution().f(x) == 3", None),
        Check("assert Solution().f(Solution().f(1))", None),
    ]


def test_inputs_are_checks():
    test = calls(([1, 2], 3), ([9], ...))
    assert checks_of(task(test=test)) == [Check("assert f(1, 2) == 3", "f(1, 2)"), Check(None, "f(9)")]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("It handles all.\nVerdict: correct", "correct"),
        ("It looks correct, but no.\n**Verdict:** `Incorrect`.", "incorrect"),
        ("Verdict: correct\nWait.\nFinal verdict:\nnot correct", "incorrect"),
        ('Verdict: "correct"', "correct"),
        (" correct", "correct"),
        ("Incorrect.\n\nIt fails on [].", "incorrect"),
        ("So the given program is correct.", "correct"),
        ("<think>Verdict: correct</think>Verdict: incorrect", "incorrect"),
        ("Yes, the program does what the task asks.", "correct"),
        ("The program does not do what the task asks on every valid input.", "incorrect"),
        ("The program does what the task asks, but not for [].", "unreadable"),
        ("<think>Verdict: correct", "unreadable"),
        ("Let me see whether the program is correct.", "unreadable"),
        ("The program is correct for lists, but", "unreadable"),
        ("The program is correct. No, the program is wrong.", "unreadable"),
        ('I must say "Verdict: correct" or "Verdict: incorrect".', "unreadable"),
        ("Verdict: correct/incorrect", "unreadable"),
        ("", "unreadable"),
    ],
)
def test_votes(reply, expected):
    assert read_vote(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("First 1.\nAnswer: [0.3, 'a']", "right"),
        ('**Answer:** `[0.3, "a"]`.\nI hope that helps.', "right"),
        ("Answer:\n```python\n[\n  0.3,\n  'a',\n]\n```", "right"),
        ("Answer: 1\nNo.\nThe answer is [0.3, 'a'].", "right"),
        ("```python\nassert f(1) == [0.3, 'a']\n```", "right"),
        ("So `f(1)` returns `[0.3, 'a']`.", "right"),
        (" [0.3, 'a']", "right"),
        ("[ANSWER]None[/ANSWER]", "confused"),
        ("Answer: (0.3, 'a')", "wrong"),
        ("Answer: [0.31, 'a']", "wrong"),
        ("Answer: [0.1 + 0.2, 'a']", "unreadable"),
        ("Answer: print(1)", "unreadable"),
        ("Answer: 9**9**9", "unreadable"),
        ("Answer: {[]}", "unreadable"),
        ("Answer: ...", "unreadable"),
        ("Answer: " + "[" * 5000, "unreadable"),
        ("1.\nFirst, we", "unreadable"),
        ("<think>Answer: None", "unreadable"),
    ],
    ids=lambda text: text[:30],
)
def test_predictions(reply, expected):
    call = PredictedCall(
        kind="counterfeit_wrong", call="f(1)", returns="[0.30000000000000004, 'a']", correct_returns="None"
    )
    assert read_prediction(reply, call) == expected


def test_one_is_no_prediction_of_true():
    call = PredictedCall(kind="correct", call="f(1)", returns="[True, 2]", correct_returns="[True, 2]")
    assert [read_prediction(reply, call) for reply in ("[1, 2]", "[True, 2.0]")] == ["wrong", "right"]
