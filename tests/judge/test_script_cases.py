"""A script's cases are data in every view, and those that a release stored as text are still run as data."""

from crosstest.extraction.suites import extract_suite
from crosstest.records.cases import InputOutput
from crosstest.records.cells import Matrix
from crosstest.records.replies import Suite
from crosstest.records.tasks import Task

TEXTS = ["assert run('1\\n') == '2\\n'", "run('3\\n')"]
CASES = [InputOutput("1\n", "2\n"), InputOutput("3\n")]
RELEASED = {"task_id": "t", "prompt": "", "entry_point": "run", "test": "", "inputs": [], "public": TEXTS}
SCRIPT, FUNCTION = (Task.model_validate(RELEASED | {"kind": kind}) for kind in ("script", "function"))


def stored_matrix(cases):
    empty = {name: [] for name in ("programs", "suites", "verdicts", "outputs", "hidden")}
    return Matrix.model_validate_json(Matrix(task_id="t", seed=0, cases=cases, **empty).model_dump_json())


def test_cases_are_stored_as_data_and_shown_as_text():
    matrix = stored_matrix(CASES)
    assert (matrix.cases, matrix.case_texts) == (CASES, TEXTS)


def test_a_release_stored_them_as_text():
    matrix = stored_matrix(TEXTS)
    assert SCRIPT.public == matrix.cases_to_run(SCRIPT) == CASES
    assert matrix.case_texts == TEXTS


def test_a_function_may_be_called_run():
    assert FUNCTION.public == stored_matrix(TEXTS).cases_to_run(FUNCTION) == TEXTS


def test_half_a_surrogate_pair_can_be_stored():
    cases = extract_suite(SCRIPT, 'assert run("\\ud83d") == "1"', "reply")
    stored = Suite(task_id="t", seed=0, index=0, cases=cases).model_dump_json()
    assert Suite.model_validate_json(stored).cases == [InputOutput("?\n", "1")]
