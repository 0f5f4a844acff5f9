"""A shelf: one folder of the store, which any number of jobs can read and add to at once, with no lock."""

import errno
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import orjson

from crosstest.errors import JobError
from crosstest.store.compaction import WRITING_SECONDS, compact
from crosstest.store.format1 import OldRecords
from crosstest.store.segments import SUFFIX, Segment, SegmentRecord, Writer, read_records, tag_of
from crosstest.system.files import cache_folder

SYNC_SECONDS = 3.0
# The tags of the keys that this process has found or added, by the shelf's name. A job saves them when it ends.
USED: defaultdict[str, set[int]] = defaultdict(set)


def is_store_file(path: Path) -> bool:
    """Whether a file is named as the segments of any store format are, or as what a killed job left of one."""
    name = r"\.*(\d+\.segment|\d{20}-[\w-]+\.(segment|jsonl|journal))(\.\w+\.partial|\.damaged)?|\.DS_Store|\.nfs\w+"
    return re.fullmatch(name, path.name) is not None


class Shelf:
    """JSON values under string keys. A key can hold several values, oldest first. Safe to share between threads.

    It sees what was stored before it was opened, and what it is given. Only an index is kept in memory.
    To add values, use it in a `with` block.
    """

    def __init__(self, store: Path, name: str) -> None:
        self._folder, self._used = store / name, USED[name] if store != cache_folder() else set()
        self._lock = threading.Lock()
        self._writer: Writer | None = None
        self._timer: threading.Timer | None = None
        self._unsaved: list[SegmentRecord] = []  # not empty only after a write has failed
        self._latest = 0
        self._segments: dict[Path, Segment] = {}
        self._old = OldRecords({*self._folder.glob("[0-9]*.jsonl"), *self._folder.glob("[0-9]*.journal")})
        self._refresh()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def get(self, key: str) -> list[Any]:
        """Every intact value under a key, oldest first."""
        tag, lines = tag_of(key), self._old.lines(key)
        for record in self.records(tag):
            if (opened := record.opened()) and opened[0] == key:
                lines.append(opened[1])
        if lines:
            self._used.add(tag)
        return [orjson.loads(line) for line in lines]

    def first(self, key: str) -> Any:
        """The oldest value under a key, or None."""
        return next(iter(self.get(key)), None)

    def put(self, key: str, value: object) -> None:
        """Add a value. If it cannot be written, the job stops before it pays for more work that cannot be kept."""
        record = SegmentRecord.of(key, orjson.dumps(value), 0)
        self._used.add(record.tag)
        with self._lock:
            self._latest = max(time.time_ns(), self._latest + 1)
            self._unsaved.append(record._replace(time=self._latest))
            self._save()

    def copy_from(self, other: "Shelf", tags: set[int]) -> None:
        """Add another shelf's records under some keys, as they are."""
        old = {tag_of(key): key for key in other._old.index}
        for tag in sorted(tags):
            lines = other._old.lines(old[tag]) if tag in old else []
            converted = [SegmentRecord.of(old[tag], line, when) for when, line in enumerate(lines)]
            with self._lock:
                self._unsaved += [*converted, *other.records(tag)]
                self._save()

    def tagged(self, tags: Iterable[int]) -> Iterator[list[Any]]:
        """The intact values under each of the tags."""
        old = {tag_of(key): key for key in self._old.index}
        for tag in tags:
            lines = self._old.lines(old[tag]) if tag in old else []
            lines += [opened[1] for record in self.records(tag) if (opened := record.opened())]
            yield [orjson.loads(line) for line in lines]

    def values(self) -> Iterator[Any]:
        """Every intact value of a shelf that nobody is writing to."""
        for key in self._old.index:
            yield from map(orjson.loads, self._old.lines(key))
        for segment in self._segments.values():
            yield from (orjson.loads(opened[1]) for record in segment.records() if (opened := record.opened()))

    def records(self, tag: int) -> list[SegmentRecord]:
        with self._lock:
            while True:
                try:
                    found = [record for segment in self._segments.values() for record in segment.find(tag)]
                    if self._writer and tag in self._writer.offsets:
                        found += read_records(self._writer.path, self._writer.offsets[tag])
                    return sorted({*found, *(record for record in self._unsaved if record.tag == tag)})
                except OSError as error:
                    if error.errno not in _GONE:
                        raise
                    self._let_go()
                    self._refresh()

    def close(self) -> None:
        """Seal what was added, and merge the shelf's segments if there are many."""
        with self._lock:
            if self._timer:
                self._timer.cancel()
                self._timer = None
            self._save()
            self._seal()
        if self._latest:
            with suppress(OSError):  # a merge that fails leaves the segments as they were
                compact(self._folder)

    def _save(self) -> None:
        if self._writer and time.time() - self._writer.born > WRITING_SECONDS:
            self._seal()
        try:
            while self._unsaved:
                self._writer = self._writer or Writer(self._folder)
                self._writer.append(self._unsaved[0])
                del self._unsaved[0]
        except OSError as error:
            self._let_go()
            raise JobError(
                f"Cannot write to {self._folder.absolute()}: {error.strerror}. "
                "Make room and run again; what was stored before is kept."
            ) from None
        if self._writer and self._timer is None:
            self._timer = threading.Timer(SYNC_SECONDS, self._sync)
            self._timer.daemon = True
            self._timer.start()

    def _sync(self) -> None:
        with self._lock, suppress(OSError):
            self._timer = None
            if self._writer:
                self._writer.sync()

    def _seal(self) -> None:
        if self._writer:
            with suppress(OSError):  # a segment needs no index to be read
                self._writer.seal()
            self._let_go()

    def _let_go(self) -> None:
        """Stop writing to the present segment, and read it as any other."""
        if writer := self._writer:
            self._writer = None
            writer.abandon()
            try:
                self._segments[writer.path] = Segment(writer.path)
            except FileNotFoundError:
                self._refresh()

    def _refresh(self) -> None:
        """A listing made during a merge can miss both the old files and the new, so it is made until it holds still."""
        listed = None
        while listed != (listed := set(self._folder.glob(f"[0-9]*{SUFFIX}"))):
            try:
                self._segments = {path: self._segments.get(path) or Segment(path) for path in listed}
            except OSError as error:
                if error.errno not in _GONE or listed == set(self._folder.glob(f"[0-9]*{SUFFIX}")):
                    raise


_GONE = (errno.ENOENT, errno.ESTALE)  # another job has merged the file into a new one
