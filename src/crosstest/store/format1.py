"""Reading store format 1, whose files are left as they are. docs/formats.md describes them."""

import logging
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson

from crosstest.errors import InputError

log = logging.getLogger(__name__)


class _Place(NamedTuple):
    segment: Path
    offset: int
    length: int
    checksum: int


class OldRecords:
    def __init__(self, files: set[Path]) -> None:
        self.index: defaultdict[str, list[_Place | bytes]] = defaultdict(list)
        for segment in sorted({file.with_suffix(".jsonl") for file in files}):
            if segment in files:
                self._add_to_index(segment)
            else:
                for key, line in _journal_records(segment.with_suffix(".journal")):
                    self.index[key].append(line)

    def lines(self, key: str) -> list[bytes]:
        return [line for line in map(_read, self.index.get(key, ())) if line]

    def _add_to_index(self, segment: Path) -> None:
        with segment.open("rb") as file:
            line = file.readline()
        try:
            header = orjson.loads(line)
            newer = header["format"] > 1
            records = [] if newer else [(key, int(length), checksum) for key, length, checksum in header["records"]]
        except (ValueError, KeyError, TypeError):
            log.warning("The index of %s is damaged; the records that it still lists are used.", segment)
            listed = re.findall(r'\["([^"]+)", ?(\d+), ?(\d+)\]', line.decode(errors="replace"))
            newer, records = False, [(key, int(length), int(checksum)) for key, length, checksum in listed]
        if newer:
            raise InputError(f"{segment} has store format {header['format']}, which is newer. Upgrade crosstest.")
        offset = len(line)
        for key, length, checksum in records:
            self.index[key].append(_Place(segment, offset, length, checksum))
            offset += length


def _journal_records(journal: Path) -> Iterator[tuple[str, bytes]]:
    """Those that are whole: a kill can cut the last one short."""
    with suppress(OSError), journal.open("rb") as file:
        for record in file:
            label, _, line = record.partition(b"\t")
            with suppress(ValueError, TypeError):
                key, checksum = orjson.loads(label)
                if zlib.crc32(line) == checksum:
                    yield key, line
                    continue
            if record.endswith(b"\n"):
                log.warning("A record in %s is damaged; it will be computed again.", journal)


def _read(place: _Place | bytes) -> bytes | None:
    if isinstance(place, bytes):
        return place
    with place.segment.open("rb", buffering=0) as file:
        file.seek(place.offset)
        line = file.read(place.length)
    if zlib.crc32(line) == place.checksum:
        return line
    # One wrong length in the index shifts every later record.
    if (found := _lines_by_checksum(place.segment, place.segment.stat().st_mtime_ns).get(place.checksum)) is None:
        log.warning("A record in %s is damaged; it will be computed again.", place.segment)
    return found


@lru_cache(maxsize=1)
def _lines_by_checksum(segment: Path, _modified: int) -> dict[int, bytes]:
    with segment.open("rb") as file:
        return {zlib.crc32(line): line for line in file}
