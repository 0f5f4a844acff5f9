"""Backprompting and counterfeits through the workflow, and the archive that every later version must open."""

import csv
import json
import re
import shutil

import pytest
from lab import ROOT, Lab, crosstest, reply
from stages import missing_samples
from standin import StandIn

from crosstest import load
from crosstest.archive.rerun_cells import changed_cells
from crosstest.archive.verify import verify_archive
from crosstest.reading.opening import read_study
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.store import Shelf
from crosstest.store.segments import Segment
from crosstest.study.file import load_study

FIXTURE = ROOT / "tests" / "fixtures" / "format-1.zip"


def trusting(asked):
    return "Verdict: correct" if "Verdict" in asked.prompt else reply(asked)


@pytest.mark.slow
def test_a_study_with_every_stage(tmp_path):
    with StandIn(trusting) as server:
        lab = Lab.create(
            tmp_path,
            server.settings(),
            prompts={"program": "Write this: {{ prompt }}", "suite": "Do not implement, but test: {{ prompt }}"},
            backprompting={"rounds": 2, "arms": [{"feedback": "oracle"}, {"order": "test_first", "memory": "raw"}]},
            counterfeits={"per_label": 1, "votes": 1, "predictions": 1, "repairs": 1},
        )
        bound = int(re.search(r"to make: at most (\d+)", lab.run("--dry-run").stdout)[1])
        lab.run()
        asked = len(server.requests)
        assert 18 < asked <= bound
        assert lab.run("--dry-run").stdout.endswith("at most 0\n")
        checking = csv.DictReader(lab.tables()["counterfeit_checking.csv"].splitlines())
        assert {row["label"]: row["accuracy"] for row in checking} == {"correct": "1", "counterfeit": "0", "all": "0.5"}
        crosstest("archive", lab.out, "-o", "all.zip", cwd=tmp_path)
        assert "all gave the same verdict" in crosstest("verify", "all.zip", "--execute", cwd=tmp_path).stdout
        shown = crosstest("show", lab.out, "add", "--counterfeits", cwd=tmp_path).stdout
        assert all(
            part in shown for part in ("Program 0: counterfeit", "Wrong on", "Verdict: correct", "m, repair: 1 ")
        )

        # A repair's mark is checked by running it.
        judgements = lab.out / "work/datasets/sums/models/m/judgements.jsonl"
        kept = judgements.read_text()
        judgements.write_text(re.sub(r'(\\n":)"(right|wrong)"', r'\1"forged"', kept, count=1))
        assert any(
            "a repair: forged, now" in line
            for line in changed_cells(Folder(lab.out), read_study(Folder(lab.out)), Execution())
        )
        judgements.write_text(kept)

        # One more round costs 2 requests in each arm of 3 tasks. Tables of a stage that is switched off go.
        lab.study["backprompting"]["rounds"] = 3
        del lab.study["counterfeits"]
        lab.run("--", "tables/backprompting.csv")
        assert len(server.requests) - asked == 12
        assert not list((lab.out / "tables").glob("counterfeit*"))


@pytest.mark.parametrize("version", [1, 2])
def test_every_archive_format_verifies_and_loads(version):
    path = FIXTURE.with_name(f"format-{version}.zip")
    assert verify_archive(path, None)
    assert len(load(path).programs()) == 12


def test_the_second_store_format_opens_whole(tmp_path):
    shutil.unpack_archive(FIXTURE.with_name("format-2.zip"), tmp_path)
    study = load_study(tmp_path / "study.yaml")
    given = {"settings": study.models["m"], "sampling": study.sampling, "seeds": study.seeds, "prompts": study.prompts}
    assert missing_samples(folder=Folder(tmp_path), dataset="sums", **given) == 0
    assert all(record.opened() for path in tmp_path.rglob("*.segment") for record in Segment(path).records())


def test_the_first_store_format_opens_whole(tmp_path):
    shutil.unpack_archive(FIXTURE, tmp_path)
    folder, shelves = Folder(tmp_path), set()
    for segment in folder.store.rglob("*.jsonl"):
        name = segment.parent.relative_to(folder.store)
        shelf = Shelf(folder.store, str(name))
        header, *values = map(json.loads, segment.read_text().splitlines())
        assert all(value in shelf.get(key) for (key, *_), value in zip(header["records"], values, strict=True))
        shelves.add(name.parts[0])
    assert shelves >= {"replies", "cells"}
    for programs, missing in ((4, 0), (5, 3)):
        study = load_study(tmp_path / "study.yaml", [f"sampling.programs={programs}"])
        given = {
            "settings": study.models["m"],
            "sampling": study.sampling,
            "seeds": study.seeds,
            "prompts": study.prompts,
        }
        assert missing_samples(folder=folder, dataset="sums", **given) == missing
