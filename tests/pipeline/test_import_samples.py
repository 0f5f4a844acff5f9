"""Other tools' samples in, our samples file out, and the comparison with their results."""

import json
from pathlib import Path

import pytest
from stages import export_samples, extract, import_samples, load_tasks

from crosstest.datasets.settings import Dataset
from crosstest.errors import InputError
from crosstest.generation.models import Model
from crosstest.pipeline.import_samples import check_samples
from crosstest.reading.diff import describe, diff
from crosstest.records.cells import Matrix, Outcome
from crosstest.records.replies import Program, Suite
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.study.whole import Study
from crosstest.system.files import write_text

HEAD = 'import math\ndef f(x):\n    """Root."""\n'
TASKS = [
    Task(task_id="Set/1", prompt=HEAD, head=HEAD, preamble="import math\n", entry_point="f", test=""),
    Task(task_id="2", prompt="Write g.", entry_point="g", test="", left_out="Its reference fails."),
]
WHOLE, BODY = "def f(x):\n    return x\n", "    return x\n"


def jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def imported(tmp_path, rows, tests=None, **keys):
    folder = Folder(tmp_path / "out")
    samples = str(rows) if isinstance(rows, Path) else jsonl(tmp_path / "samples.jsonl", rows)
    settings = Model(engine="files", samples=samples, tests=tests and jsonl(tmp_path / "tests.jsonl", tests), **keys)
    write_view(folder.source("d"), TASKS)
    write_view(folder.checked("d"), TASKS)
    write_text(folder.study, Study(datasets={"d": Dataset(path="x")}, models={"m": settings}).model_dump_json())
    import_samples(folder, "d", "m", settings, 0, ["d"])
    extract(folder, "d", "m")
    return folder


def programs(folder):
    return [(program.task_id, program.index, program.code) for program in read_view(folder.programs("d", "m"), Program)]


def exported(folder, *hidden):
    matrix = Matrix(task_id="Set/1", seed=0, programs=[], cases=[], suites=[], verdicts=[], outputs=[], hidden=hidden)
    write_view(folder.matrices("d", "m"), [matrix])
    export_samples(folder, "d", "m")
    return [json.loads(line) for line in folder.samples("d", "m").read_text().splitlines()]


@pytest.mark.parametrize(
    ("fields", "column", "code"),
    [
        ({"completion": BODY}, None, HEAD + BODY),
        ({"solution": WHOLE, "completion": "x"}, None, WHOLE),
        ({"solution": None, "completion": BODY}, None, HEAD + BODY),
        ({"solution": WHOLE, "raw_solution": "x"}, None, WHOLE),
        ({"response": f"```python\n{WHOLE}```"}, None, WHOLE),
        ({"response": WHOLE, "completion": "def f(x): return 0", "starter_code": ""}, None, WHOLE),
        ({"mine": WHOLE, "solution": "x"}, "mine", WHOLE),
        ({"prompt": HEAD, "samples": [BODY + "\nprint(1)"]}, None, HEAD + BODY),
    ],
)
def test_formats(fields, column, code, tmp_path):
    assert programs(imported(tmp_path, [{"task_id": "Set/1", **fields}], column=column)) == [("Set/1", 0, code)]


def test_a_folder_is_read_in_numeric_order(tmp_path):
    for number in (10, 2):
        write_text(tmp_path / "in" / "Set_1" / f"{number}.py", f"def f(x): return {number}")
    assert [code for *_, code in programs(imported(tmp_path, tmp_path / "in"))] == [
        "def f(x): return 2",
        "def f(x): return 10",
    ]


def test_tests_files(tmp_path):
    tests = [
        {"task_id": "Set/1", "tests": ["assert f(1)", "assert f(", "assert f(2)"]},
        {"task_id": "Set/1", "completion": "Try:\n```python\nassert f(3)\n```"},
        {"task_id": 2, "tests": []},
        {"prompt": HEAD + "    pass\nassert ", "samples": ["f(4)\nassert f(5)", ""]},
    ]
    folder = imported(tmp_path, [{"task_id": 2, "solution": ""}], tests)
    assert [(suite.task_id, suite.index, suite.cases) for suite in read_view(folder.suites("d", "m"), Suite)] == [
        ("Set/1", 0, ["assert f(1)", "assert f(2)"]),
        ("Set/1", 1, ["assert f(3)"]),
        ("2", 0, []),
        ("Set/1", 2, ["assert f(4)", "assert f(5)"]),
        ("Set/1", 3, []),
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"task_id": "Sat/1", "solution": ""}, ":2: 'Sat/1' is not a task of d.*Set/1"),
        ({"number": 2, "solution": ""}, ":2: there is no `task_id`"),
        ({"task_id": 2, "code": ""}, ":2: no code was found.*`column`"),
        ({"task_id": 2, "solution": None}, ":2: `solution` holds null"),
        ({"task_id": 2, "solution": 3}, ":2: `solution` holds 3"),
        ({"task_id": 2, "completion": "", "response": ""}, ":2: both"),
        ({"prompt": "Other", "samples": [""]}, ":2: this `prompt` does not start"),
        ({"prompt": HEAD + "\nassert ", "samples": [""]}, ":2: .* these are tests"),
    ],
)
def test_faults(row, message, tmp_path):
    settings = Model(engine="files", samples=jsonl(tmp_path / "s.jsonl", [{"task_id": 2, "solution": ""}, row]))
    with pytest.raises(InputError, match=f"s.jsonl{message}"):
        check_samples(settings, {"d": TASKS})


def test_an_empty_file(tmp_path):
    with pytest.raises(InputError, match="no samples"):
        check_samples(Model(engine="files", samples=jsonl(tmp_path / "s.jsonl", [])), {"d": TASKS})


@pytest.mark.parametrize(
    ("ids", "notes"),
    [
        (["Set/1", 2], []),
        ([2, 2], ["The programs cover 1 of the 2 tasks of d, 2 a task."]),
        (["Set/1", 2, 2], ["The programs cover 2 of the 2 tasks of d, 1 to 2 a task."]),
    ],
)
def test_uneven_samples_are_stated(ids, notes, tmp_path):
    path = jsonl(tmp_path / "s.jsonl", [{"task_id": task_id, "solution": ""} for task_id in ids])
    assert check_samples(Model(engine="files", samples=path), {"d": TASKS}) == notes


def test_the_samples_file(tmp_path):
    borrower = "def f(x):\n    return math.sqrt(x)\n"
    rows = [
        {"task_id": "Set/1", "solution": borrower, "note": [2**70], "verdict": True},
        {"task_id": 2, "solution": "def g(): 1"},
        {"task_id": "Set/1", "solution": f"```\n{borrower}```"},
    ]
    outcomes = Outcome(verdict="passed"), Outcome(verdict="failed", message="why", base_passed=True, extra_share=0.5)
    assert exported(imported(tmp_path, rows), *outcomes) == [
        rows[0] | {"passed": True, "verdict": "passed", "result": "passed", "imported_verdict": True},
        rows[1] | {"task_id": "2", "passed": None, "verdict": None, "result": "left out: Its reference fails."},
        {"task_id": "Set/1", "solution": f"import math\n\n\n{borrower}", "passed": False, "verdict": "failed"}
        | {"result": "failed: why", "base_passed": True, "extra_share": 0.5, "extra_share_is_lower_bound": False},
    ]


BODIES = [f"    return {number}\n" for number in range(3)]


@pytest.fixture
def finished(tmp_path):
    rows = [*({"task_id": "Set/1", "completion": body} for body in BODIES), {"task_id": 2, "completion": ""}]
    folder = imported(tmp_path, rows)
    exported(
        folder,
        Outcome(verdict="passed", base_passed=True, extra_share=1),
        Outcome(verdict="failed", message="\x1b[2J1 != 2", base_passed=True, extra_share=0.5),
        Outcome(verdict="timeout", base_passed=False, extra_share=0),
    )
    return folder


def status(body, **fields):
    return {"solution": HEAD + body, **fields}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [{"task_id": "Set/1", "completion": body, "passed": True} for body in BODIES[::-1]],
            [(2, "timeout", "passed")],
        ),
        ([{"task_id": "Set/1", "completion": BODIES[1], "passed": False, "result": "no"}], [(1, "passed", "no")]),
        (
            [{"eval": {"Set/1": [status(body, base_status="pass", plus_status="pass") for body in BODIES]}}],
            [(1, "failed", "base pass, plus pass"), (2, "timeout", "base pass, plus pass")],
        ),
        (
            [{"eval": {"Set/1": [{"solution": "other", "status": word} for word in ("fail", "pass", "timeout")]}}],
            [(0, "passed", "fail")],
        ),
    ],
)
def test_diff(rows, expected, finished, tmp_path):
    found = diff(finished, Path(jsonl(tmp_path / "r.json", rows)))
    assert [(row.sample, row.ours, row.theirs) for row in found.differences] == expected


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [({"passed": True}, [(0, "failed")]), ({"passed": True, "official": False}, [(1, "failed")])],
)
def test_diff_uses_the_graders_verdict_unless_the_file_is_ours(verdict, expected, tmp_path):
    rows = [{"task_id": "Set/1", "completion": body} for body in BODIES[:2]]
    folder = imported(tmp_path, rows)
    written = exported(folder, Outcome(verdict="passed", official=False), Outcome(verdict="failed", official=True))
    assert [(row["passed"], row["official"]) for row in written] == [(True, False), (False, True)]
    found = diff(folder, Path(jsonl(tmp_path / "r.json", [row | verdict for row in rows])))
    assert [(row.sample, row.ours) for row in found.differences] == expected


def test_diff_accounts_for_every_result_and_is_safe_to_print(finished, tmp_path):
    results = {"Set/1": [status(BODIES[1], base_status="pass", plus_status="pass")]}
    results |= {"2": [{"status": "pass"}], "3": [{"status": "pass"}]}
    assert describe(finished, Path(jsonl(tmp_path / "r.json", [{"eval": results}]))).splitlines() == [
        r"d m Set/1 sample 1: ours failed, theirs base pass, plus pass. Our result: \x1b[2J1 != 2.",
        "1 of 1 verdicts differ.",
        "Not compared, since the study left out their tasks: 1.",
        "Not compared, since they fit no sample of the study: 1.",
    ]


def test_our_own_file_agrees_with_itself(finished):
    assert diff(finished, finished.samples("d", "m")) == ([], 3, 0, 0)


@pytest.mark.parametrize("row", [{"task_id": "Set/1"}, {"eval": {"Set/1": {}}}, {"task_id": "9", "passed": True}])
def test_diff_refuses_other_files(row, finished, tmp_path):
    with pytest.raises(InputError, match=r"r\.json"):
        diff(finished, Path(jsonl(tmp_path / "r.json", [row])))


def test_codets_published_samples_give_the_known_counts(data, tmp_path):
    folder = Folder(tmp_path)
    start = f"{data}/HumanEval_codegen16B_temp0.8_topp0.95_num100_max300"
    settings = Model(engine="files", samples=f"{start}_code_solution.jsonl", tests=f"{start}_test_case.jsonl")
    load_tasks(folder, "d", Dataset(path=str(data / "HumanEval_for_code_generation.jsonl")))
    import_samples(folder, "d", "m", settings, 0, ["d"])
    extract(folder, "d", "m")
    suites = list(read_view(folder.suites("d", "m"), Suite))
    codes, cases = {}, {}
    for task_id, _, code in programs(folder):
        codes.setdefault(task_id, set()).add(code)
    for suite in suites:
        cases.setdefault(suite.task_id, set()).update(suite.cases)
    assert sum(map(len, codes.values())) == 12_408
    assert sum(map(len, cases.values())) == 8_331
    assert sum(len(codes[task_id]) * len(cases[task_id]) for task_id in codes) == 639_583
    assert sum(not suite.cases for suite in suites) == 14_309
