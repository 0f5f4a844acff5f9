import errno
import json
import multiprocessing
import os
import random
import time
import zlib

import pytest

from crosstest.errors import InputError, JobError
from crosstest.store import Shelf, compaction
from crosstest.store.segments import Segment, Writer
from crosstest.store.sharing import attach, save_used
from crosstest.store.shelf import USED

FORK = multiprocessing.get_context("fork")


def filled(path, *batches):
    for batch in batches:
        with Shelf(path, "s") as shelf:
            for key, value in batch.items():
                shelf.put(key, value)
    return sorted((path / "s").iterdir())


def test_values_come_back_oldest_first(tmp_path):
    filled(tmp_path, {"a": 1, "b": {"x": "é\n"}}, {"a": 2})
    with Shelf(tmp_path, "s") as shelf:
        shelf.put("a", 3)
        assert (shelf.get("a"), shelf.first("b")) == ([1, 2, 3], {"x": "é\n"})
        assert (shelf.get("c"), shelf.first("c")) == ([], None)


def test_a_value_is_saved_though_nothing_follows_it(tmp_path):
    with Shelf(tmp_path, "s") as writer:
        writer.put("a", 1)
        assert Shelf(tmp_path, "s").get("a") == [1]


def test_a_segment_cut_anywhere_keeps_its_whole_records(tmp_path):
    values = {"a": 1234, "b\t": "te\txt", "c": [5, 6]}
    [segment] = filled(tmp_path, values)
    data = segment.read_bytes()
    ends = [data.index(record.body) + len(record.body) for record in Segment(segment).records()]
    for size in range(len(data) + 1):
        segment.write_bytes(data[:size])
        whole, shelf = sum(end <= size for end in ends), Shelf(tmp_path, "s")
        assert [shelf.first(key) for key in values] == [*list(values.values())[:whole], *[None] * (3 - whole)]


def test_a_changed_record_is_a_miss_until_replaced(tmp_path):
    [segment] = filled(tmp_path, {"a": "right", "b": "kept"})
    body = next(Segment(segment).records()).body
    segment.write_bytes(segment.read_bytes().replace(body, body[:5] + bytes([body[5] ^ 1]) + body[6:]))
    assert Shelf(tmp_path, "s").get("a") == []
    filled(tmp_path, {"a": "again"})
    assert (Shelf(tmp_path, "s").get("a"), Shelf(tmp_path, "s").get("b")) == (["again"], ["kept"])


@pytest.mark.parametrize("sealed", [True, False])
def test_a_flipped_bit_loses_at_most_the_record_whose_body_it_is_in(tmp_path, sealed):
    values = {"a": 1234, "b": "x^" * 9, "c": [5, 6]}
    [segment] = filled(tmp_path, values)
    data = segment.read_bytes()
    bodies = [range(at := data.index(each.body), at + len(each.body)) for each in Segment(segment).records()]
    data = data if sealed else data[: bodies[-1].stop]
    chance = random.Random(0)
    for place in range(data.index(b"\n"), len(data)):
        segment.write_bytes(data[:place] + bytes([data[place] ^ 1 << chance.randrange(8)]) + data[place + 1 :])
        shelf = Shelf(tmp_path, "s")
        for (key, value), body in zip(values.items(), bodies, strict=True):
            if shelf.get(key) != [value]:
                assert (shelf.get(key), place in body) == ([], True)
                assert Segment(segment).check()


def test_the_records_after_a_block_of_zeros_outlive_a_merge(tmp_path, caplog):
    [segment] = filled(tmp_path, {str(n): n for n in range(100)})
    data = segment.read_bytes()
    starts = [data.index(record.body) - 20 for record in Segment(segment).records()]
    segment.write_bytes(data[: starts[10]] + bytes(starts[20] - starts[10]) + data[starts[20] : starts[90]])
    os.utime(segment, (0, 0))
    compaction.mend(Segment(segment))
    assert f"damaged at byte {starts[10]}" in caplog.text
    assert [path.suffix for path in sorted((tmp_path / "s").iterdir())] == [".damaged", ".segment"]
    assert sorted(Shelf(tmp_path, "s").values()) == [*range(10), *range(20, 90)]


def test_a_newer_format_is_refused(tmp_path):
    [segment] = filled(tmp_path, {"a": 1})
    segment.write_text('{"format":3}\n')
    with pytest.raises(InputError, match="Upgrade crosstest"):
        Shelf(tmp_path, "s")


def test_a_full_disk_stops_the_job_and_loses_nothing(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with Shelf(tmp_path, "s") as shelf:
        shelf.put("a", 1)
        with monkeypatch.context() as patch:
            patch.setattr(Writer, "append", full)
            with pytest.raises(JobError, match="No space left"):
                shelf.put("b", 2)
    assert [Shelf(tmp_path, "s").get(key) for key in "ab"] == [[1], [2]]


def test_a_shelf_that_cannot_be_written_stops_the_job(tmp_path):
    (tmp_path / "s").touch()
    with pytest.raises(JobError, match="Cannot write"):
        Shelf(tmp_path, "s").put("a", 1)


def test_format_1_is_read_with_its_journals_and_left_as_it_is(tmp_path):
    (tmp_path / "s").mkdir()
    header = {"format": 1, "records": [["a", 2, zlib.crc32(b"1\n")]]}
    journal = "".join(f'["a",{zlib.crc32(line.encode())}]\t{line}' for line in ("2\n", "99\n"))
    old = {"01-x.jsonl": json.dumps(header) + "\n1\n", "01-x.journal": journal, "02-y.journal": journal[:-2]}
    for name, text in old.items():
        (tmp_path / "s" / name).write_text(text)
    filled(tmp_path, *({"a": value} for value in range(3, 20)))
    assert Shelf(tmp_path, "s").get("a") == list(range(1, 20))
    assert {name: (tmp_path / "s" / name).read_text() for name in old} == old


@pytest.mark.parametrize("wrong", ["3", "r"])
def test_a_wrong_length_in_format_1_keeps_the_later_records(tmp_path, wrong):
    (tmp_path / "s").mkdir()
    records = [[key, 2, zlib.crc32(line)] for key, line in (("a", b"1\n"), ("b", b"2\n"))]
    header = json.dumps({"format": 1, "records": records}).replace(" 2,", f" {wrong},", 1)
    (tmp_path / "s" / "01-x.jsonl").write_text(f"{header}\n1\n2\n")
    assert Shelf(tmp_path, "s").get("b") == [2]


def test_many_jobs_leave_few_files(tmp_path):
    assert len(filled(tmp_path, *({"a": job, f"own {job}": job} for job in range(200)))) <= compaction.MOST_SEGMENTS + 1
    assert Shelf(tmp_path, "s").get("a") == list(range(200))


@pytest.mark.parametrize("seed", range(12))
def test_a_compaction_that_is_killed_loses_nothing(tmp_path, monkeypatch, seed):
    with monkeypatch.context() as patch:
        patch.setattr(compaction, "MOST_SEGMENTS", 99)
        filled(tmp_path, *({"all": job, f"own {job}": job} for job in range(12)))

    def merge(steps):
        """It dies before one of its 24 appends, the seal, or one of its 12 removals."""
        for owner, name in ((Writer, "append"), (Writer, "seal"), (os, "unlink")):
            real = getattr(owner, name)
            setattr(owner, name, lambda *given, real=real: real(*given) if next(steps, None) else os._exit(9))
        compaction.compact(tmp_path / "s")

    reader = Shelf(tmp_path, "s")
    merging = FORK.Process(target=merge, args=(iter(range(1, 3 * seed + random.Random(seed).randrange(1, 4))),))
    merging.start()
    merging.join()
    assert merging.exitcode == 9
    filled(tmp_path, {"all": 12})
    assert reader.get("all")[:12] == list(range(12))
    assert Shelf(tmp_path, "s").get("all") == list(range(13))
    assert [Shelf(tmp_path, "s").get(f"own {job}") for job in range(12)] == [[job] for job in range(12)]


def test_writers_that_merge_beside_a_reader(tmp_path):
    filled(tmp_path, {"first": 0})
    writers = [FORK.Process(target=filled, args=(tmp_path, *({f"{name} {n}": n} for n in range(60)))) for name in "abc"]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        assert Shelf(tmp_path, "s").get("first") == [0]
        time.sleep(0.001)
    assert [writer.exitcode for writer in writers] == [0, 0, 0]
    shelf = Shelf(tmp_path, "s")
    assert all(shelf.get(f"{name} {n}") == [n] for name in "abc" for n in range(60))


def test_a_study_that_leaves_a_shared_store_takes_only_what_it_used(tmp_path):
    own, shared, used = tmp_path / "own", tmp_path / "shared", tmp_path / "used.json"
    filled(shared, {"theirs": 1, "both": 2})
    filled(own, {"ours": 3})
    attach(own, shared, [])
    USED.clear()
    assert [Shelf(own, "s").get(key) for key in ("ours", "both")] == [[3], [2]]
    save_used(used)
    attach(own, None, [used])
    assert not own.is_symlink()
    assert [Shelf(own, "s").get(key) for key in ("ours", "both", "theirs")] == [[3], [2], []]
