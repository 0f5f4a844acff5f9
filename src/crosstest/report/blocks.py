"""The explorer's runs as compressed blocks, which the page unpacks only when they are picked."""

import base64
import heapq
import zlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import orjson


class PackedRun(NamedTuple):
    """A task's samples for one seed, or what an experiment offers for it."""

    task_id: str
    label: str
    block: str


class Candidate(NamedTuple):
    rank: tuple[int, int, int]  # the first seed of every task comes before the second of any
    task_id: str
    label: str
    data: Callable[[], dict[str, Any]]


def first_that_fit(candidates: Iterator[Candidate], room: int) -> tuple[list[PackedRun], int]:
    """The best-ranked runs that fit, and how many there were in all. Runs that cannot get in are never packed."""
    kept: list[tuple[tuple[int, ...], int, PackedRun]] = []
    cutoff, used, offered = None, 0, 0
    for candidate in candidates:
        offered += 1
        negated = tuple(-part for part in candidate.rank)
        if cutoff is not None and negated < cutoff:
            continue
        block = base64.b64encode(zlib.compress(orjson.dumps(candidate.data()))).decode()
        # The index and the block's tags take room too, and escaping can turn a character into twelve.
        size = len(block) + 300 + 24 * len(candidate.task_id)
        if size <= room:
            heapq.heappush(kept, (negated, size, PackedRun(candidate.task_id, candidate.label, block)))
            used += size
        while used > room:
            cutoff, size, _ = heapq.heappop(kept)
            used -= size
    return [run for _, _, run in sorted(kept, reverse=True)], offered
