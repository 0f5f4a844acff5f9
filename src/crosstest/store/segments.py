"""Segments, the files of store format 2. docs/formats.md gives their bytes.

One writer appends records to a segment, and seals it with an index. Nothing that has been written ever changes.
"""

import hashlib
import logging
import os
import re
import secrets
import struct
import time
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

import orjson

from crosstest.errors import InputError

FORMAT = 2
SUFFIX = ".segment"

_FIRST_LINE = b'{"format":%d}\n' % FORMAT
_HEAD = struct.Struct("<QQI")  # a record's tag, time and length
_SEAL = struct.Struct("<QI4s")  # the number of records, the index's checksum, and a mark
_MARK = b"seal"
_BODY_START = b"\x78\x5e"  # how zlib's output begins at level 3
_BLOCK = 1 << 16

log = logging.getLogger(__name__)


def tag_of(key: str) -> int:
    """What the index knows a key by. A record also holds its whole key, so two keys may share a tag."""
    return int.from_bytes(hashlib.blake2b(key.encode(), digest_size=8).digest(), "little") or 1


class SegmentRecord(NamedTuple):
    time: int  # in nanoseconds. It orders a key's values, and tells two copies of one record from two records.
    tag: int
    body: bytes

    @classmethod
    def of(cls, key: str, line: bytes, when: int) -> "SegmentRecord":
        return cls(when, tag_of(key), zlib.compress(b"%b\n%b" % (orjson.dumps(key), line), 3))

    def opened(self) -> tuple[str, bytes] | None:
        """The key and the value's JSON, or None if the record is damaged."""
        return _opened(self.body)


@lru_cache(maxsize=8)  # a record is opened to check it, and at once again to use it
def _opened(body: bytes) -> tuple[str, bytes] | None:
    stream = zlib.decompressobj()
    try:
        label, _, line = stream.decompress(body).partition(b"\n")
        key = orjson.loads(label)
    except (zlib.error, ValueError):
        return None
    return (key, line) if isinstance(key, str) and stream.eof and not stream.unused_data else None


class Segment:
    """A segment's index, which takes 16 bytes a record. Its methods raise OSError if the file has been merged away."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            first = file.readline(100)
            if first != _FIRST_LINE and (newer := first[10:-2]).isdigit() and int(newer) > FORMAT:
                raise InputError(f"{path} has store format {int(newer)}, which is newer. Upgrade crosstest.")
            self.size = os.fstat(file.fileno()).st_size
            index = _sealed_index(file, self.size)
            self.sealed = index is not None
            places, faults = ([], []) if index else _scan(file, self.size)
            self.tags, self._offsets = index or _index(places)
            # A live writer may be in the middle of its last record.
            self.damage = faults if os.fstat(file.fileno()).st_size == self.size else []

    def find(self, tag: int) -> list[SegmentRecord]:
        start = bisect_left(self.tags, tag)
        if start == len(self.tags) or self.tags[start] != tag:
            return []
        return list(read_records(self.path, self._offsets[start : bisect_right(self.tags, tag, start)]))

    def records(self) -> Iterator[SegmentRecord]:
        return read_records(self.path, sorted(self._offsets))

    def check(self) -> list[int]:
        """Read every record, and return the offsets at which the file is damaged."""
        if not self.sealed:
            return self.damage
        with self.path.open("rb", buffering=0) as file:
            return [offset for offset in sorted(self._offsets) if not _intact_at(file, offset, self.size)]


class Writer:
    """A new segment. With `hidden`, it gets its name only when it is sealed."""

    def __init__(self, folder: Path, *, hidden: bool = False) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.born = time.time()
        job = f"-job{number}" if (number := os.environ.get("SLURM_JOB_ID", "")).isdigit() else ""
        self.path = folder / f"{time.time_ns():020d}-{secrets.token_hex(4)}{job}{SUFFIX}"
        self.offsets: dict[int, list[int]] = {}
        self._file = (self.path.with_name(f".{self.path.name}") if hidden else self.path).open("xb")
        self._end = self._file.write(_FIRST_LINE)

    def append(self, record: SegmentRecord) -> None:
        """Once this returns, the record outlives a kill. After `sync` it outlives a power cut too."""
        written = self._file.write(_HEAD.pack(record.tag, record.time, len(record.body)) + record.body)
        self._file.flush()
        self.offsets.setdefault(record.tag, []).append(self._end)
        self._end += written

    def sync(self) -> None:
        self._file.flush()
        os.fsync(self._file.fileno())

    def seal(self) -> None:
        tags, offsets = _index((tag, offset) for tag, places in self.offsets.items() for offset in places)
        index = tags.tobytes() + offsets.tobytes()
        with self._file:
            # A head of zeros ends the records, for a reader that finds the index damaged.
            self._file.write(bytes(_HEAD.size) + index + _SEAL.pack(len(tags), zlib.crc32(index), _MARK))
            self.sync()
        Path(self._file.name).replace(self.path)

    def abandon(self) -> None:
        """After a failed write. The whole records that it holds stay readable, unless it is hidden."""
        self._file.raw.close()
        if self._file.name != str(self.path) or not self.offsets:
            Path(self._file.name).unlink(missing_ok=True)


def read_records(path: Path, offsets: Iterable[int]) -> Iterator[SegmentRecord]:
    """Those that can be read. The others are reported."""
    with path.open("rb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        for offset in offsets:
            if record := _intact_at(file, offset, size) or _recovered_at(file, offset):
                yield record
            else:
                log.warning("Warning: the record at byte %d of %s is damaged, and is left out.", offset, path)


def _intact_at(file: BinaryIO, offset: int, size: int) -> SegmentRecord | None:
    tag, when, length = _HEAD.unpack(os.pread(file.fileno(), _HEAD.size, offset).ljust(_HEAD.size))
    if offset + _HEAD.size + length > size:
        return None
    body = os.pread(file.fileno(), length, offset + _HEAD.size)
    opened = _opened(body)
    return SegmentRecord(when, tag, body) if opened and tag_of(opened[0]) == tag else None


def _recovered_at(file: BinaryIO, offset: int) -> SegmentRecord | None:
    """A record whose head is damaged. Its body holds its key, marks its own end and has a checksum."""
    stream, start, length = zlib.decompressobj(), offset + _HEAD.size, 0
    try:
        while not stream.eof and (block := os.pread(file.fileno(), _BLOCK, start + length)):
            stream.decompress(block)
            length += len(block) - len(stream.unused_data)
    except zlib.error:
        return None
    body = os.pread(file.fileno(), length, start)
    if (opened := _opened(body)) is None:
        return None
    _, when, _ = _HEAD.unpack(os.pread(file.fileno(), _HEAD.size, offset))
    return SegmentRecord(when, tag_of(opened[0]), body)


def _index(places: Iterable[tuple[int, int]]) -> tuple["array[int]", "array[int]"]:
    ordered = sorted(places)
    return array("Q", (tag for tag, _ in ordered)), array("Q", (offset for _, offset in ordered))


def _sealed_index(file: BinaryIO, size: int) -> tuple["array[int]", "array[int]"] | None:
    if size < _SEAL.size:
        return None
    file.seek(size - _SEAL.size)
    count, checksum, mark = _SEAL.unpack(file.read(_SEAL.size))
    if mark != _MARK or 16 * count > size - _SEAL.size:
        return None
    file.seek(size - _SEAL.size - 16 * count)
    index = file.read(16 * count)
    return (array("Q", index[: 8 * count]), array("Q", index[8 * count :])) if zlib.crc32(index) == checksum else None


def _scan(file: BinaryIO, size: int) -> tuple[list[tuple[int, int]], list[int]]:
    """The tag and offset of each readable record in a segment with no index, and the offsets of any damage."""
    places, damage = [], [0] * (0 < size < len(_FIRST_LINE))
    offset = len(_FIRST_LINE)
    while offset < size:
        if (record := _intact_at(file, offset, size)) is None:
            damage.append(offset)
            if (found := _next_record(file, offset, size)) is None:
                break
            offset, record = found
        places.append((record.tag, offset))
        offset += _HEAD.size + len(record.body)
    return places, damage


def _next_record(file: BinaryIO, offset: int, size: int) -> tuple[int, SegmentRecord] | None:
    """The first record from an offset on that can be recovered, with its own offset."""
    for start in range(offset, size, _BLOCK):
        block = os.pread(file.fileno(), _BLOCK + len(_BODY_START) - 1, start + _HEAD.size)
        for match in re.finditer(re.escape(_BODY_START), block):
            if record := _recovered_at(file, start + match.start()):
                return start + match.start(), record
    return None
