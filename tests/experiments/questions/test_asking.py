"""Questions, answered by the reference in a study and by the user in `pick`, and each task's ambiguity."""

import json

import pytest

from crosstest.analysis.disputes import ambiguity_of
from crosstest.analysis.settings import Selection
from crosstest.errors import InputError
from crosstest.experiments.pick.answers import read_answers, worked_examples
from crosstest.experiments.pick.pick import pick_one
from crosstest.experiments.pick.settings import Pick
from crosstest.experiments.questions.ask_questions import dialogue
from crosstest.experiments.questions.score_questions import score_questions
from crosstest.experiments.questions.settings import Questions
from crosstest.experiments.questions.tables import TABLES
from crosstest.judge.runner import Runner
from crosstest.pipeline.add_examples.prompt_text import with_given_examples
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.sandbox.settings import Execution

# Three of four programs take the lower middle of an even list. The reference takes the upper one.
LOWER, UPPER = (f"def f(a):\n    return a[{at} // 2]" for at in ("(len(a) - 1)", "len(a)"))
TASK = Task(
    task_id="t",
    prompt="Middle.",
    entry_point="f",
    reference=UPPER,
    test="for n in [2]:\n    assert f([1, n]) == 2",
    time_limit=2,
)


@pytest.fixture(scope="module")
def runner():
    with Runner(None, Execution(), 1) as runner:
        yield runner


@pytest.fixture(scope="module")
def matrix(runner):
    cases = ["assert f([7]) == 7", "assert f([10, 20, 30, 40]) == 20", "assert f([1, 2]) == 1"]
    return runner.matrix(TASK, 0, [LOWER, LOWER, UPPER, LOWER], [cases]).result()


def answers(tmp_path, *rows, **settings):
    path = tmp_path / "answers.jsonl"
    path.write_text("".join(json.dumps({"task_id": "t", "call": "f([1,2])"} | row) + "\n" for row in rows))
    return Pick(answers=str(path), **settings)


def test_ambiguity_names_the_shortest_call_that_splits_the_programs(matrix):
    assert ambiguity_of(TASK, matrix) == (0.5, 2, "f([1, 2])", [("1", 0.75), ("2", 0.25)])


def test_one_answer_of_the_reference_overturns_the_majority(runner, matrix, study, tmp_path):
    held = dialogue(runner, TASK, matrix, 2)
    assert [tuple(dict(each).values()) for each in held.exchanges] == [("f([1, 2])", "2", True, [2])]
    pair = study.write([matrix])
    write_view(view := tmp_path / "dialogues.jsonl", [held])
    tables = {table.name: study.folder.table(table.name) for table in TABLES}
    score_questions({pair: study.folder.matrices(*pair)}, {pair: view}, tables, Questions(count=2), Selection())
    rates = {name: study.table("questions", selector=name)["pass_at_1"].tolist() for name in ("random", "adaptive")}
    assert rates == {"random": [0.25, 1, 1], "adaptive": [0, 1, 1]}
    assert study.table("questions_overlap", selector="adaptive")["overlap"].tolist() == ["overlapping"] * 2


def test_a_rejected_input_uses_up_a_question_and_drops_nothing(runner, matrix):
    task = TASK.model_copy(update={"reference": UPPER.replace("return", "assert len(a) != 2\n    return")})
    first, second = dialogue(runner, task, matrix, 3).exchanges
    assert (first.answer, first.remaining) == (None, [0, 1, 2, 3])
    assert (second.answer, second.in_hidden_test, second.remaining) == ("30", False, [2])


@pytest.mark.parametrize(
    ("row", "solution", "call", "unmet"),
    [
        ({}, LOWER, "f([1, 2])", []),
        ({"result": "2"}, UPPER, None, []),
        ({"result": 2.0}, UPPER, None, []),
        ({"invalid": True}, LOWER, "f([10, 20, 30, 40])", []),
        ({"result": 1.5}, LOWER, "f([10, 20, 30, 40])", ["f([1, 2]) == 1.5"]),
    ],
)
def test_a_user_answers_for_pick(runner, matrix, tmp_path, row, solution, call, unmet):
    given = read_answers(answers(tmp_path, row), "d").get("t", [])
    picked, question = pick_one(runner, TASK, matrix, "adaptive", given)
    assert (picked["solution"].strip(), question and question["call"], picked["unmet_answers"]) == (
        solution,
        call,
        unmet,
    )


@pytest.mark.parametrize(
    ("written", "value"),
    [("'3'", "3"), ("1-2", "1-2"), ("a b", "a b"), ("TRUE", True), (None, None), ("(1, -2)", (1, -2)), ("", "")],
)
def test_a_result_is_read_as_people_write_it(tmp_path, written, value):
    assert read_answers(answers(tmp_path, {"result": written}), "d")["t"][0].result == value


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"answer": 1}], "no `result`"),
        ([{"call": "f(open('x'))", "result": 1}], "plain arguments"),
        ([{"result": 1}, {"result": 2}], "another answer"),
    ],
)
def test_a_mistake_in_the_answers_is_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        read_answers(answers(tmp_path, *rows), "d")


def test_answers_enter_a_prompt_only_when_asked(tmp_path):
    assert worked_examples(answers(tmp_path, {"result": 2}), "d") == {}
    examples = worked_examples(answers(tmp_path, {"result": 2}, in_prompts=["t"]), "d")["t"]
    assert with_given_examples(TASK, examples).prompt == "Middle.\n\nWorked example:\n>>> f([1, 2])\n2\n"
