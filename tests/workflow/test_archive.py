import hashlib
import json
import shutil
import zipfile

import pytest
from lab import ROOT, crosstest, rules_in

from crosstest.archive.verify import verify_archive
from crosstest.archive.write import write_archive
from crosstest.errors import InputError
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution

MATRICES = "work/datasets/sums/models/m/matrices.jsonl"


@pytest.fixture(scope="module")
def archive(finished, tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "study.zip"
    crosstest("archive", finished.out, "-o", path, cwd=ROOT)
    return path


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(archive, path, changes, *, resigned=False):
    entries = {name: data for name, data in (entries_of(archive) | changes).items() if data is not None}
    if resigned:
        lines = (
            f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in entries.items() if name != "SHA256SUMS"
        )
        entries["SHA256SUMS"] = "".join(lines)
    with zipfile.ZipFile(path, "w") as copy:
        for name, data in entries.items():
            copy.writestr(name, data)
    return path


def test_a_folder_and_its_copy_give_the_same_bytes(archive, finished, tmp_path):
    shutil.copytree(finished.out, tmp_path / "copy", copy_function=shutil.copyfile)
    write_archive(Folder(tmp_path / "copy"), tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == archive.read_bytes()


def test_it_holds_the_study_and_no_key(archive, finished, server):
    entries = entries_of(archive)
    wanted = {
        "study.yaml",
        "inputs/0/tasks.jsonl",
        "report.html",
        "tables/selection.csv",
        "locks/images/base.lock",
        MATRICES,
    }
    assert wanted <= entries.keys()
    assert json.loads(entries["ro-crate-metadata.json"])["@graph"][1]["name"] == "study"
    assert server.requests[0].headers["Authorization"] == f"Bearer {server.secret}"
    files = [path.read_bytes() for path in finished.out.rglob("*") if path.is_file()]
    assert not any(server.secret.encode() in data for data in (*entries.values(), *files))


def test_it_verifies_with_no_sandbox(archive, tmp_path):
    done = crosstest("verify", archive, cwd=tmp_path, CROSSTEST_CACHE=str(tmp_path), PATH="")
    assert "Tables: all recomputed" in done.stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"report.html": b"x"}, "report.html: changed"),
        ({MATRICES: None}, f"{MATRICES}: missing"),
        ({"new": b""}, "new: not in"),
    ],
)
def test_a_changed_entry_is_named(archive, tmp_path, capsys, changes, named):
    assert not verify_archive(rewritten(archive, tmp_path / "a.zip", changes), None)
    assert named in capsys.readouterr().out


def test_a_changed_byte_is_named_with_exit_1(archive, tmp_path):
    with zipfile.ZipFile(archive) as opened:
        entry = opened.getinfo("report.html")
    data = bytearray(archive.read_bytes())
    data[entry.header_offset + entry.compress_size // 2] ^= 1
    (tmp_path / "a.zip").write_bytes(data)
    assert "report.html: damaged" in crosstest("verify", "a.zip", cwd=tmp_path, expect=1).stdout


def test_a_forged_verdict_shows_in_the_tables_and_on_execution(archive, tmp_path, capsys):
    forged = entries_of(archive)[MATRICES].replace(b'"verdict":"failed"', b'"verdict":"passed"', 1)
    assert not verify_archive(rewritten(archive, tmp_path / "a.zip", {MATRICES: forged}, resigned=True), Execution())
    out = capsys.readouterr().out
    assert "tables/selection.csv: line" in out
    assert "Cells: 1 differ" in out
    assert "hidden test: passed, now failed" in out


@pytest.mark.parametrize("name", ["../outside", "/outside", "store/../../outside", "..\\outside"])
def test_an_entry_that_points_outside_is_refused(archive, tmp_path, name):
    with pytest.raises(InputError, match="outside the folder"):
        verify_archive(rewritten(archive, tmp_path / "a.zip", {name: b"x"}), None)


def test_an_unpacked_archive_is_extended(archive, server, tmp_path):
    shutil.unpack_archive(archive, tmp_path / "unpacked")
    before = len(server.requests)
    done = crosstest("run", "unpacked", "--set", "sampling.programs=5", "--", "samples/sums/m.jsonl", cwd=tmp_path)
    assert "sample" in rules_in(done.stderr)
    assert len(server.requests) - before == 3
    assert len((tmp_path / "unpacked" / "samples" / "sums" / "m.jsonl").read_text().splitlines()) == 15
