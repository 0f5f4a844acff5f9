"""Imported samples keep their seeds apart, and a request that failed is no sample."""

import json
from collections import Counter

import pytest
from pipeline.test_import_samples import WHOLE, imported, jsonl
from stages import export_samples

from crosstest.errors import InputError
from crosstest.reading.diff import diff
from crosstest.records.cells import Matrix, Outcome
from crosstest.records.replies import Program, Suite
from crosstest.records.views import read_view, write_view

OURS = {"passed": True, "verdict": "passed", "result": "passed"}


def rows(seeds, **fields):
    return [{"task_id": "Set/1", "solution": WHOLE, "seed": seed, **fields} for seed in seeds]


def suites(*seeds):
    return [{"task_id": "Set/1", "tests": "assert f(1) == 1", "seed": seed} for seed in seeds]


def pools(folder, kind=Program, missing=False):
    view = folder.programs("d", "m") if kind is Program else folder.suites("d", "m")
    return Counter(each.seed for each in read_view(view, kind) if each.missing == missing)


def exported(folder):
    empty = {"programs": [], "cases": [], "suites": [], "verdicts": [], "outputs": []}
    matrices = [
        Matrix(task_id="Set/1", seed=seed, hidden=[Outcome(verdict="passed")] * size, **empty)
        for seed, size in pools(folder).items()
    ]
    write_view(folder.matrices("d", "m"), matrices)
    export_samples(folder, "d", "m")
    return [json.loads(line) for line in folder.samples("d", "m").read_text().splitlines()]


@pytest.mark.parametrize(
    ("given", "sizes"),
    [
        (rows([1, 2, 7] * 5, **OURS), {1: 5, 2: 5, 7: 5}),
        (rows([1, 2, 7], **OURS), {1: 1, 2: 1, 7: 1}),
        (rows(["1", 1.0, 2, "2"]), {1: 2, 2: 2}),
        (rows([11, 12, 13]), {0: 3}),  # another tool's seed for each sample
        (rows([5, 5]), {0: 2}),
    ],
)
def test_pools_survive_an_import_and_a_second_one(tmp_path, given, sizes):
    folder = imported(tmp_path, given)
    assert pools(folder) == sizes
    assert pools(imported(tmp_path, exported(folder))) == sizes


@pytest.mark.parametrize(("tests", "sizes"), [(suites(1, 2, 2), {1: 1, 2: 2}), (suites(None, None), {1: 2, 2: 2})])
def test_a_suite_meets_its_own_seed_or_else_every_one(tmp_path, tests, sizes):
    assert pools(imported(tmp_path, rows([1, 1, 2, 2]), tests), Suite) == sizes


@pytest.mark.parametrize(
    ("given", "tests", "message"),
    [
        (rows([1, 1, 2, None]), None, "no whole number as its `seed`"),
        (rows([1, 1, 2, 2]), suites(3, 3, 4), r"suites have the seeds \[3, 4\], and the programs \[1, 2\]"),
    ],
)
def test_seeds_that_do_not_fit_stop_the_import(tmp_path, given, tests, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, given, tests)


@pytest.mark.parametrize(
    "failed",
    [
        {"task_id": "Set/1", "solution": None, "finish_reason": "error"},
        {"task_id": "Set/1", "completion": "def f(", "finish_reason": "abort"},
        {"custom_id": "Set/1-0", "response": None, "error": {"code": "batch_expired"}},
        {"custom_id": "Set/1-0", "response": {"status_code": 500, "body": {}}},
    ],
)
def test_a_failed_request_is_missing_here_in_the_export_and_after_a_second_import(tmp_path, failed):
    folder = imported(tmp_path, [failed, *rows([0, 0])])
    assert (pools(folder), pools(folder, missing=True)) == ({0: 2}, {0: 1})
    written = exported(folder)
    assert [(row["passed"], row["missing"]) for row in written] == [(True, 1)] * 2
    jsonl(tmp_path / "theirs.jsonl", [failed | {"passed": False}, *rows([0, 0], passed=True)])
    assert diff(folder, tmp_path / "theirs.jsonl") == ([], 2, 0, 0)
    again = imported(tmp_path, written)
    assert (pools(again), pools(again, missing=True)) == ({0: 2}, {0: 1})
