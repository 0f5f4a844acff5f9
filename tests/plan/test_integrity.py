"""Replies that have gone from the store are noticed by a run, by `archive` and by `verify`."""

import json
import shutil

import pytest
from lab import ROOT

from crosstest.archive.verify import _lacking
from crosstest.archive.write import write_archive
from crosstest.errors import InputError
from crosstest.plan.integrity import lost_replies, recover
from crosstest.reading.opening import read_study
from crosstest.results.folder import Folder
from crosstest.store.segments import Segment

ARCHIVES = sorted((ROOT / "tests" / "fixtures").glob("format-*.zip"))


def unpacked(archive, root):
    shutil.unpack_archive(archive, root)
    return Folder(root), read_study(Folder(root)), min(root.glob("store/replies/*/*"))


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_an_earlier_archive_is_whole_until_its_replies_are_cut(tmp_path, archive):
    folder, study, segment = unpacked(archive, tmp_path)
    assert list(_lacking(folder, study)) == []
    segment.write_bytes(segment.read_bytes()[: segment.stat().st_size // 2])
    assert "The store lacks" in next(_lacking(folder, study))


def test_an_input_that_is_not_the_one_that_ran_is_named(tmp_path):
    folder, study, _ = unpacked(ARCHIVES[-1], tmp_path)
    (tmp_path / "inputs/0/tasks.jsonl").write_text("{}")
    [problem] = _lacking(folder, study)
    assert problem.startswith("inputs/0/tasks.jsonl")


@pytest.mark.parametrize("damage", ["cut between records", "cut in a record", "changed", "removed"])
def test_lost_replies_stop_an_archive_and_reopen_their_job(tmp_path, capsys, damage):
    folder, study, segment = unpacked(ARCHIVES[-1], tmp_path / "out")
    records, data = list(Segment(segment).records()), segment.read_bytes()
    folder.used.mkdir()
    used = {f"replies/{segment.parent.name}": [record.tag for record in records]}
    (folder.used / "sample@sums@m.json").write_text(json.dumps(used))
    recover(study, folder)
    assert capsys.readouterr().err == ""

    last = data.index(records[-1].body)
    damaged = {"cut between records": data[: last - 20], "cut in a record": data[: last + 9]}
    segment.write_bytes(damaged.get(damage, data[: last + 9] + b"wrong" + data[last + 14 :]))
    if damage == "removed":
        segment.unlink()
    assert [loss.replies for loss in lost_replies(study, folder)] == [len(records) if damage == "removed" else 1]
    with pytest.raises(InputError, match="The store lacks"):
        write_archive(folder, tmp_path / "a.zip")
    assert not (tmp_path / "a.zip").exists()

    view = folder.replies("sums", "m").read_bytes()
    recover(study, folder)
    assert "asked for again" in capsys.readouterr().err
    assert not folder.replies("sums", "m").exists()
    assert [path.read_bytes() for path in folder.root.glob("kept/**/*.jsonl")] == [view]
