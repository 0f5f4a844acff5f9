"""Merging a shelf's segments into few. It is safe beside readers, writers and other merges, and safe to kill.

The merged segment appears whole before any of its sources is removed, and a reader counts two copies of a record once.
"""

import logging
import time
import zlib
from contextlib import suppress
from pathlib import Path

from crosstest.store.segments import SUFFIX, Segment, Writer

MOST_SEGMENTS = 8
# A writer adds to one segment for this long. One that is far older, and not sealed, was left by a killed job.
WRITING_SECONDS = 600
_ABANDONED_SECONDS = 6 * WRITING_SECONDS

log = logging.getLogger(__name__)


def compact(folder: Path) -> None:
    paths = sorted(folder.glob(f"[0-9]*{SUFFIX}"))
    if len(paths) <= MOST_SEGMENTS:
        return
    for left in folder.glob(f".*{SUFFIX}"):  # by a merge that was killed
        if _is_abandoned(left):
            left.unlink(missing_ok=True)
    segments = [segment for segment in map(Segment, paths) if segment.sealed or _is_abandoned(segment.path)]
    segments.sort(key=lambda segment: segment.size)
    # Leaving the large ones alone means that a record is copied only a few times, however many jobs follow.
    while segments and 2 * segments[-1].size > sum(segment.size for segment in segments):
        segments.pop()
    if segments:
        _merge(folder, segments)


def mend(segment: Segment) -> None:
    """Replace a damaged segment with one of its readable records, unless a job may still be writing to it."""
    if segment.sealed or _is_abandoned(segment.path):
        _merge(segment.path.parent, [segment])


def _merge(folder: Path, segments: list[Segment]) -> None:
    merged, seen = Writer(folder, hidden=True), set[int]()
    try:
        for record in (record for segment in segments for record in segment.records()):
            if (identity := (record.time << 64 | record.tag) << 32 | zlib.crc32(record.body)) not in seen:
                merged.append(record)
                seen.add(identity)
        merged.seal()
    except BaseException:
        merged.abandon()
        raise
    for segment in segments:
        with suppress(FileNotFoundError):
            if damage := segment.check():
                aside = segment.path.rename(segment.path.with_name(f".{segment.path.name}.damaged"))
                log.warning("Warning: %s was damaged at byte %d. Its readable records are kept.", aside, damage[0])
            else:
                segment.path.unlink()


def _is_abandoned(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > _ABANDONED_SECONDS
