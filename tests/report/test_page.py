import base64
import html
import json
import os
import random
import re
import shutil
import subprocess
import sys
import zlib

import pytest
from lab import ROOT
from report import made_up
from report.made_up import matrix, task
from stages import write_report

from crosstest.experiments.counterfeits.views import judgements_file, sets_file
from crosstest.records.views import write_view
from crosstest.report import explorer, page
from crosstest.results.folder import Folder
from crosstest.results.written import Written
from crosstest.study.whole import Study


def prose(folder):
    text = re.sub(r"<(script|style).*?</\1>", "", folder.report.read_text(), flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<.*?>", "", text)).split())


def unpack(block):
    return json.loads(zlib.decompress(base64.b64decode(block)))


def results(folder):
    paths = [folder.report, *folder.figures.iterdir(), *(folder.root / "tables").iterdir()]
    return {str(path.relative_to(folder.root)): path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    "sentence",
    [
        # On task a, random gives 1/2 and mbr_hard 1. Task b has no correct program.
        "With no selection, pass@1 is 25.0% [0.0, 100.0] for m on d.",
        "The highest gain, chosen afterwards, is +25.0 points [\u2212100.0, 100.0], by mbr_hard.",
        "Warning. 16.7% of program replies were cut off.",
        "The scores are for a subset: 2 of 4 tasks.",
        "The reference check left out 1 of 3 tasks.",
        "c=stub passes </script><img src=x",
        "Tasks have unequal numbers of samples: 2 to 4 programs.",
        "which understates pass@k: k = 3.",
        "every selector ties with random. That holds for 1 of 2 tasks.",
        "every claim is inconclusive. Scored here: 2 tasks.",
        "since an example in the prompt overlaps it, in 1 of 2 tasks.",
        "arms with oracle feedback have seen the hidden test",
        "with sandbox: apptainer",
        "crosstest verify ../study.zip",
    ],
)
def test_the_page_says(small, sentence):
    assert sentence in prose(small)


@pytest.mark.parametrize("text", ["sandbox: none", "127.0.0.1", "<img src=x", "\x1b", "\u202e", "small study"])
def test_the_page_does_not_hold(small, text):
    assert text not in small.report.read_text()


def test_every_link_leads_to_a_file(small):
    links = re.findall(r'href="((?:tables|figures)/.*?)"', small.report.read_text())
    assert {"figures/selectors.pdf", "figures/pass_at_k.png", "tables/selection.tex"} <= set(links)
    assert all((small.root / link).is_file() for link in links)


def test_a_rerun_elsewhere_gives_the_same_bytes_and_removes_what_is_stale(small, tmp_path):
    moved = Folder(shutil.copytree(small.root, tmp_path / "moved"))
    stale = [moved.figures / "old.png", moved.figures / "selectors-2.pdf"]
    Written(moved).claim(stale)
    for path in stale:
        path.write_text("stale")
    (moved.figures / "fig1.pdf").write_text("the user's")
    (moved.root / "matplotlibrc").write_text("axes.facecolor: red\ntext.usetex: True\nsavefig.bbox: tight\n")
    script = (
        "from crosstest.report.page import *; from stages import write_report; folder = Folder(); "
        "study = Study.model_validate_json(folder.study.read_bytes()); "
        "write_report(folder, study, [t.name for t in EXPERIMENTS[0].tables])"
    )
    different = {"PYTHONHASHSEED": "7", "CROSSTEST_CORES": "1", "SOURCE_DATE_EPOCH": "86400", "TZ": "Asia/Tokyo"}
    different["PYTHONPATH"] = str(ROOT / "tests")
    subprocess.run([sys.executable, "-c", script], cwd=moved.root, env=os.environ | different, check=True)
    assert results(moved) == results(small) | {"figures/fig1.pdf": b"the user's"}
    assert b"/Type3" not in (moved.figures / "selectors.pdf").read_bytes()


def test_a_study_with_no_results_and_no_sandbox(tmp_path):
    folder = Folder(tmp_path)
    study = made_up.study_of(execution={"sandbox": "none"}, backprompting={}, counterfeits={"per_label": 3})
    made_up.write_dataset(folder, "d", [task("a", left_out="The reference fails.")], sandbox="none")
    made_up.write_pair(folder, ("d", "m"), [])
    write_view(sets_file(folder, "d", "m"), [])
    write_view(judgements_file(folder, "d", "m"), [])
    tables = [name for name in made_up.score(folder, study, everything=True) if not name.startswith("theory")]
    write_report(folder, study, tables)
    text = prose(folder)
    assert "sandbox: none. Programs ran with no isolation" in text
    assert "No task was scored, so there are no results." in text
    assert "No task has enough of both labels for m on d: a set needs 3 correct programs" in text
    assert list(folder.figures.iterdir()) == []
    assert {path.stem for path in (folder.root / "tables").glob("*.tex")} == {
        "claims",
        "counterfeit_sets",
        "coverage",
        "left_out",
    }


def test_how_imported_replies_ended_is_unknown(tmp_path):
    folder, study = Folder(tmp_path), made_up.study_of(model=made_up.IMPORTED)
    made_up.write_dataset(folder, "d", [task("a")])
    made_up.write_pair(folder, ("d", "m"), [matrix("a", [""], ["passed"])])
    write_report(folder, study, made_up.score(folder, study))
    assert folder.table("replies").read_text().splitlines()[1:] == ["d,m,program,1,1,1,,,0,0"]
    assert "selection add" not in prose(folder)
    assert "temperature&#34;" not in folder.report.read_text()
    assert re.findall('<section id="(.*?)"', folder.report.read_text()) == [
        "findings",
        "scores",
        "basis",
        "explorer",
        "reproduce",
    ]


def test_the_page_says_what_it_cut(small, tmp_path, monkeypatch):
    folder = Folder(shutil.copytree(small.root, tmp_path / "copy"))
    monkeypatch.setattr(explorer, "BUDGET", 3 * 1500)
    monkeypatch.setattr(page, "FIGURE_BUDGET", 0)
    monkeypatch.setattr(page, "MOST_ROWS", 3)
    write_report(folder, Study.model_validate_json(folder.study.read_bytes()), ["selection"])
    text = prose(folder)
    assert "2 of 5 runs are left out" in text
    assert "These are the first 3 of 4 rows." in text
    assert "This figure is left out" in text
    assert "data:image" not in folder.report.read_text()
    assert folder.table("selection").with_suffix(".tex").read_text().count(r"\\") == 5


def test_tables_give_way_when_the_page_is_too_large(tmp_path, monkeypatch):
    folder, study = Folder(tmp_path), made_up.study_of()
    made_up.write_dataset(folder, "d", [task(f"t{number}", left_out="why " * 140) for number in range(300)])
    made_up.write_pair(folder, ("d", "m"), [])
    tables = made_up.score(folder, study)
    write_report(folder, study, tables)
    budget = folder.report.stat().st_size - 150 * 600  # a row shows 600 characters, so 200 rows are still too many
    monkeypatch.setattr(page, "PAGE_BUDGET", budget)
    write_report(folder, study, tables)
    assert folder.report.stat().st_size <= budget
    assert "These are the first 100 of 300 rows." in prose(folder)


def test_the_explorer_keeps_first_seeds_before_later_tasks_and_skips_what_cannot_fit(tmp_path, monkeypatch):
    folder, study, chance = Folder(tmp_path), made_up.study_of(seeds=[0, 1]), random.Random(0)
    made_up.write_dataset(folder, "d", [task(name) for name in "abcd"])
    # Random text packs to about its own size, so a run of one program takes 7 to 8 kB.
    sizes = {"a": 1, "b": 9, "c": 1, "d": 1}
    matrices = [
        matrix(name, [""] * n, ["failed"] * n, seed, programs=[chance.randbytes(3900).hex() for _ in range(n)])
        for name, n in sizes.items()
        for seed in (0, 1)
    ]
    made_up.write_pair(folder, ("d", "m"), matrices)
    monkeypatch.setattr(explorer, "BUDGET", 33_000)
    found = explorer.collect(folder, study, ("d", "m"))
    assert [(run.task_id, run.label[-1]) for run in found.runs] == [("a", "0"), ("c", "0"), ("d", "0"), ("a", "1")]
    assert found.cut == 4
    assert sum(len(run.block) for run in found.runs) < 33_000
    assert [unpack(run.block)["first"] for run in found.runs] == [0, 0, 0, 1]


def test_a_huge_matrix_is_cropped_but_chosen_from_whole(small, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_ROWS", 2)
    found = explorer.collect(small, Study.model_validate_json(small.study.read_bytes()), ("d", "m"))
    data = unpack(found.runs[0].block)
    assert data["verdicts"] == ["pf", "pf"]
    assert {"selector": "maxpass_soft", "programs": [2], "correct": 0} in data["choices"]
    assert data["notes"] == [
        "Only the first 2 of 4 programs are shown.",
        "Only the first 2 of 3 cases are shown.",
        "The programs disagree most on f(3): 50% give 6; 25% give 0.",
    ]
