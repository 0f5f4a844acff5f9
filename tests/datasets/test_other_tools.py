"""Two programs, a right one and a wrong one, as each tool saves them."""

import gzip
import json

import pytest

from crosstest.datasets.other_tools import sample_rows, zipfile
from crosstest.datasets.samples import read_entries, samples_of
from crosstest.errors import InputError
from crosstest.records.tasks import Task

TASKS = {"d": [Task(task_id=f"Set/{number}", prompt="", entry_point="f", test="") for number in (1, 12)]}
GIVEN = [(1, "def f(): return 1", True), (12, "def f(): return 2", False)]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def inspect_sample(number, code, right):
    content = [{"type": "reasoning", "reasoning": "hm"}, {"type": "text", "text": code}]
    choices = [{"message": {"content": content}, "stop_reason": "stop"}]
    return {"id": f"Set/{number}", "epoch": 1, "output": {"choices": choices}, "scores": {"v": {"value": "IC"[right]}}}


def batch_row(number, code, status=200):
    body = {"choices": [{"message": {"content": code}, "finish_reason": "stop"}]}
    return {"custom_id": f"Set/{number}-sample-1", "response": {"status_code": status, "body": body}, "error": None}


WITH_VERDICTS = {
    "lm-evaluation-harness": lines(
        {"doc": {"task_id": n}, "resps": [[code]], "filtered_resps": [["x"]], "pass@1": float(ok)}
        for n, code, ok in GIVEN
    ),
    "Inspect": json.dumps({"version": 2, "eval": {}, "samples": [inspect_sample(*row) for row in GIVEN]}, indent=2),
    "LiveCodeBench": json.dumps(
        [
            {"question_id": f"Set/{n}", "output_list": ["x"], "code_list": [code], "graded_list": [ok]}
            for n, code, ok in GIVEN
        ]
    ),
    "MapCoder": lines({"name": f"Set/{n}", "source_code": code, "is_solved": ok} for n, code, ok in GIVEN),
}
FILES = WITH_VERDICTS | {
    "EvalPlus": json.dumps({"eval": {f"Set/{n}": [{"solution": code, "base_status": "pass"}] for n, code, _ in GIVEN}}),
    "bigcode-evaluation-harness": json.dumps([[code] for _, code, _ in GIVEN], indent=1),
    "OpenCompass": json.dumps(
        {str(i): {"prediction": code, "gold": f"Set/{n}"} for i, (n, code, _) in enumerate(GIVEN)}
    ),
    "OpenCompass on MBPP": json.dumps(
        {str(i): {"prediction": row[1], "gold": "assert f()"} for i, row in enumerate(GIVEN)}
    ),
    "OpenAI": lines(batch_row(n, code) for n, code, _ in GIVEN),
    "whole numbers": lines({"task_id": n, "completion": code} for n, code, _ in GIVEN),
    "CSV": "task_id,completion\n" + "".join(f"set_{n},{code}\n" for n, code, _ in GIVEN),
}
EXPECTED = [(f"Set/{number}", [code]) for number, code, _ in GIVEN]


def read(path, **more):
    return [(entry.task_ids["d"], entry.texts) for entry in read_entries(path, "program", TASKS, **more)]


@pytest.mark.parametrize("tool", FILES)
def test_each_tools_file_is_read_as_it_is(tmp_path, tool):
    (path := tmp_path / "file").write_text(FILES[tool])
    assert read(path) == EXPECTED
    if tool in WITH_VERDICTS:
        assert [row.fields["passed"] for row in sample_rows(path)] == [True, False]


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_an_inspect_archive(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "log.eval", "w", method) as archive:
        archive.writestr("header.json", "{}")
        for row in GIVEN:
            archive.writestr(f"samples/Set/{row[0]}_epoch_1.json", json.dumps(inspect_sample(*row)))
    assert read(tmp_path / "log.eval") == EXPECTED


def test_a_multipl_e_folder_counts_each_program_once(tmp_path):
    for number, code, _ in GIVEN:
        problem = {"name": f"Set_{number}_f", "language": "py", "prompt": code[:8], "tests": "assert f()"}
        (tmp_path / f"Set_{number}_f.json.gz").write_bytes(
            gzip.compress(json.dumps(problem | {"completions": [code[8:]]}).encode())
        )
    results = problem | {"results": [{"program": f"{code}\nassert f()", "status": "Exception"}]}
    (tmp_path / f"Set_{number}_f.results.json").write_text(json.dumps(results))
    assert read(tmp_path) == EXPECTED


def test_an_order_in_doubt_is_refused_unless_the_study_names_the_tasks(tmp_path):
    (path := tmp_path / "generations.json").write_text('[["pass"]]')
    with pytest.raises(InputError, match=r"1 entries are not one for each of the 2 tasks.*`limit` to 1"):
        read(path)
    assert read(path, chosen={"d": ["Set/12"]}) == [("Set/12", ["pass"])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines([batch_row(1, "", 500)]), "this request failed"),
        (lines([{"task_id": 1, "generated": ["x"]}]), r"the row has task_id, generated.*models\.samples\.column="),
        (lines([{"name": "Set_1_f", "language": "rs", "prompt": "", "completions": []}]), "only Python"),
    ],
)
def test_a_file_that_cannot_be_scored_says_why(tmp_path, text, message):
    (tmp_path / "file").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "file")


def test_evalplus_older_results_give_verdicts_and_say_that_they_hold_no_code(tmp_path):
    task = {"nfiles": 2, "base": [["failed", []], ["success", [1]]], "plus": [["timed out", []], ["success", [1]]]}
    (path := tmp_path / "file").write_text(json.dumps({"date": "", "eval": {"Set/1": task}}))
    statuses = [(row.fields["base_status"], row.fields["plus_status"]) for row in sample_rows(path)]
    assert statuses == [("fail", "timeout"), ("pass", "pass")]
    with pytest.raises(InputError, match="verdicts and no code"):
        read(path)
    path.write_text(json.dumps({"eval": {"Set/1": task | {"plus": [], "files": ["a", "b"]}}}))
    assert read(path) == [("Set/1", ["a"]), ("Set/1", ["b"])]


@pytest.mark.parametrize(
    "failure",
    [
        {"response": None, "error": {"code": "batch_expired"}},
        {"error": {"code": "batch_expired"}},
        {"response": None, "error": None},
        {"response": {"status_code": 502, "body": "Bad gateway"}},
        {"response": {"status_code": 200, "body": {"choices": []}}},
    ],
)
def test_a_batch_keeps_its_token_counts_and_a_failed_row_is_missing(tmp_path, failure):
    answered = batch_row(1, "pass")
    answered["response"]["body"]["usage"] = {"prompt_tokens": 30, "completion_tokens": 7}
    (path := tmp_path / "file").write_text(lines([{"custom_id": "Set/12-0", **failure}, answered]))
    replies = [sample.reply for sample in samples_of(read_entries(path, "program", TASKS), "d", "program", [0])]
    assert [(each.missing, each.prompt_tokens, each.reply_tokens) for each in replies] == [(True, 0, 0), (False, 30, 7)]
