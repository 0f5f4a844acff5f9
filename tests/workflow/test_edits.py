"""What each edit to a finished study costs: the rules rerun, the requests made and the cells run."""

import csv
import json
import shutil
import sys
from typing import NamedTuple

import pytest
from lab import ROOT, TASKS, crosstest, read_rows, rules_in, write_rows

from crosstest.store.segments import Segment

SCORING = {"score", "diagnose", "join_claims", "report"}
EXECUTION = {"execute", "join_shards", "export_samples"} | SCORING
SAMPLING = {"fetch_engine_for_sample", "sample", "extract"} | EXECUTION
CHECKING = {"check_references", "add_examples"} | SAMPLING
SAMPLES = "samples/sums/m.jsonl"
NEW_TASK = {**TASKS[0], "task_id": "again", "prompt": TASKS[0]["prompt"].replace("Return", "Give")}


class Cost(NamedTuple):
    rules: set
    requests: int
    cells: set  # the shelf, the program's key, the case's key and the verdict


def cells_of(lab):
    cells = set()
    for record in (
        each for path in (lab.out / "store" / "cells").glob("*.segment") for each in Segment(path).records()
    ):
        program, value = record.opened()
        cells |= {("cells", program, case, cell["verdict"], record.time) for case, cell in json.loads(value).items()}
    return cells


def cost(lab, server, *overrides, **options):
    """The rules come from a dry run of the whole study, whose count of requests must be right too."""
    flags = [word for override in overrides for word in ("--set", override)]
    planned = lab.run(*flags, "--dry-run", **options).stdout
    asked, cells = len(server.requests), cells_of(lab)
    lab.run(*flags, "--", SAMPLES, **options)
    asked = len(server.requests) - asked
    assert f"Requests still to make: at most {asked}\n" in planned
    return Cost(rules_in(planned), asked, {cell[:4] for cell in cells_of(lab) - cells})


def matrices(lab):
    return read_rows(lab.out / "work" / "datasets" / "sums" / "models" / "m" / "matrices.jsonl")


def pairs_of(lab):
    """The cells that ran to their end, worked out from the results and not from the store."""
    met = set()
    for matrix in matrices(lab):
        name = matrix["task_id"].replace("again", "add")
        hidden = [outcome["verdict"][0] for outcome in matrix["hidden"]]
        rows = [
            *zip(matrix["programs"], hidden, matrix["verdicts"], strict=True),
            ("reference", "p", matrix["reference"]),
        ]
        for program, first, letters in rows:
            cells = zip(["hidden", *matrix["cases"]], first + letters, strict=True)
            met |= {(name, program, case) for case, letter in cells if letter not in "st"}
    return met


def ended(cells):
    return {cell for cell in cells if cell[3] != "t"}


def test_a_comment_key_order_and_a_move_cost_nothing(lab, server):
    backwards = {key: dict(reversed(section.items())) for key, section in reversed(lab.study.items())}
    (lab.root / "study.yaml").write_text("# a comment\n" + json.dumps(backwards))
    before = len(server.requests), cells_of(lab)
    done = crosstest("run", "study.yaml", cwd=lab.root)
    assert "Nothing to be done" in (lab.out / "logs" / "snakemake.log").read_text()
    assert "Report:" in done.stdout
    assert (len(server.requests), cells_of(lab)) == before


@pytest.mark.parametrize(
    ("edit", "rules"),
    [
        (["selection.k=[3]", "selection.selectors=[b4]"], SCORING),
        (["sampling.programs=2"], SAMPLING),
        (["models.m.url=http://127.0.0.1:{port}/v1/", "models.m.concurrency=3", "models.m.gpus=4"], SAMPLING),
        (["execution.shards=2"], EXECUTION),
    ],
)
def test_edits_that_cost_no_request_and_no_cell(lab, server, edit, rules):
    port = server.url.split(":")[2].split("/")[0]
    before = read_rows(lab.out / SAMPLES)
    assert cost(lab, server, *(each.format(port=port) for each in edit)) == Cost(rules, 0, set())
    assert read_rows(lab.out / SAMPLES) == [
        row for at, row in enumerate(before) if "programs" not in edit[0] or at % 4 < 2
    ]


@pytest.mark.parametrize(
    ("edit", "rules", "requests"),
    [
        ("sampling.programs=8", SAMPLING, 12),
        ("seeds=[0, 1]", SAMPLING, 18),
        ("datasets.sums.path=more.jsonl", {"load_tasks", "prepare_image"} | CHECKING, 6),
        pytest.param("sampling.temperature=0.5", SAMPLING, 18, marks=pytest.mark.slow),
        pytest.param("models.m.revision=v2", SAMPLING, 18, marks=pytest.mark.slow),
        ('prompts.program="Write {{ prompt }} {in braces}"', SAMPLING, 12),
    ],
)
def test_edits_that_cost_only_what_is_new(lab, server, edit, rules, requests):
    write_rows(lab.root / "more.jsonl", [*TASKS, NEW_TASK])
    before, stored, samples = pairs_of(lab), {cell[:4] for cell in cells_of(lab)}, read_rows(lab.out / SAMPLES)
    spent = cost(lab, server, edit)
    assert (spent.rules, spent.requests) == (rules, requests)
    assert len(ended(spent.cells)) == len(pairs_of(lab) - before) > 0
    assert not spent.cells & stored
    assert read_rows(lab.out / SAMPLES) != samples


@pytest.mark.slow
def test_one_more_model_and_one_fewer(lab, server):
    lab.study["models"]["other"] = server.settings(model="other")
    asked = len(server.requests)
    lab.run("--", "tables/selection.csv", "samples/sums/other.jsonl")
    assert [request.body["model"] for request in server.requests[asked:]] == ["other"] * 18
    del lab.study["models"]["other"]
    lab.run("--", "tables/selection.csv")
    assert {row["model"] for row in csv.DictReader(lab.tables()["selection.csv"].splitlines())} == {"m"}
    assert not (lab.out / "samples" / "sums" / "other.jsonl").exists()


def test_a_higher_time_limit_runs_only_timeouts_and_skipped_cells(lab, server):
    timeouts = {cell[:4] for cell in cells_of(lab) if cell[3] == "t"}
    spent = cost(lab, server, "execution.time_limit=0.15", "execution.give_up_after=null")
    assert (spent.rules, spent.requests) == ({"prepare_image"} | CHECKING, 0)
    assert timeouts < spent.cells
    assert not ended(spent.cells)
    assert {cell[:2] for cell in spent.cells} == {cell[:2] for cell in timeouts}


@pytest.fixture
def reinstalled(tmp_path):
    """Options that run a copy of the code, which a test may edit."""
    for name in ("src", "rules", "scripts", "config", "envs"):
        shutil.copytree(ROOT / name, tmp_path / "code" / name)
    shutil.copyfile(ROOT / "Snakefile", tmp_path / "code" / "Snakefile")
    command = [sys.executable, "-c", "from crosstest.cli.main import main; main()"]
    return {"command": command, "PYTHONPATH": str(tmp_path / "code" / "src")}


@pytest.mark.slow
def test_edits_to_the_code(lab, server, reinstalled, tmp_path):
    def append(name, text):
        with (tmp_path / "code" / "src" / "crosstest" / name).open("a") as file:
            file.write(text)

    assert rules_in(lab.run("--dry-run", **reinstalled).stdout) == set()
    append("display/style.py", "\n# edited\n")
    assert rules_in(lab.run("--dry-run", **reinstalled).stdout) == {"report"}

    before = pairs_of(lab)
    edit = "extract_program = lambda *given, old=extract_program: old(*given).replace('0 *', '0 * 1 *')\n"
    append("extraction/programs.py", edit)
    spent = cost(lab, server, **reinstalled)
    assert (spent.rules, spent.requests) == ({"extract"} | EXECUTION, 0)
    assert len(ended(spent.cells)) == len(pairs_of(lab) - before) > 0
    assert all("0 * 1 *" in program for _, program, _ in pairs_of(lab) - before)
