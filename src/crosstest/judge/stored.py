"""Cells in the store: a record for what one program did in a few seconds."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NotRequired, TypedDict

from crosstest.harness import VERSION
from crosstest.harness.python.reports import Arc, Frame
from crosstest.records.cells import BY_LETTER, Cell, Verdict
from crosstest.records.tasks import Task
from crosstest.sandbox.containers.images import image_key
from crosstest.sandbox.settings import Execution
from crosstest.store import Shelf
from crosstest.system.files import digest

_SAVE_SECONDS = 2.0


class StoredCell(TypedDict):
    """As `Cell` describes them. A field that holds nothing is left out."""

    verdict: str  # its first letter
    seconds: float
    reason: NotRequired[str]
    output: NotRequired[str]
    returned: NotRequired[str]
    note: NotRequired[str]
    arcs: NotRequired[list[Arc]]
    frames: NotRequired[list[dict[str, str | int]]]
    inferred: NotRequired[str]
    disputed: NotRequired[bool]
    stopped_at: NotRequired[int]


class ProgramCells:
    """The stored cells of one program, by their case's key."""

    def __init__(self, shelf: Shelf | None, key: str, inferred: bool) -> None:
        """Without `inferred`, only cells that were run to their end count. With it, those still come first."""
        self._shelf, self._key = shelf, key
        self._unsaved: dict[str, StoredCell] = {}
        self._saved_at = time.monotonic()
        self._cells: dict[str, list[StoredCell]] = {}
        stored = [pair for record in (shelf.get(key) if shelf else ()) for pair in record.items()]
        for case, cell in sorted(stored, key=lambda pair: "inferred" in pair[1]):
            if inferred or "inferred" not in cell:
                self._cells.setdefault(case, []).append(cell)

    def __bool__(self) -> bool:
        return bool(self._cells)

    def find(self, case: str, limit: float) -> Cell | None:
        """A finished cell holds under any limit above the time it used; a timeout, up to the limit it hit."""
        for cell in self._cells.get(case, ()):
            if limit <= cell["seconds"] if cell["verdict"] == Verdict.TIMEOUT[0] else cell["seconds"] <= limit:
                return _cell(cell)
        return None

    def add(self, cells: dict[str, Cell]) -> None:
        if self._shelf:
            self._unsaved |= {case: _stored(cell) for case, cell in cells.items()}
            if time.monotonic() - self._saved_at > _SAVE_SECONDS:
                self.save()

    def save(self) -> None:
        unsaved, self._unsaved, self._saved_at = self._unsaved, {}, time.monotonic()
        if self._shelf and unsaved:
            self._shelf.put(self._key, unsaved)


def _stored(cell: Cell) -> StoredCell:
    stored: StoredCell = {"verdict": cell.verdict[0], "seconds": cell.seconds}
    if cell.reason:
        stored["reason"] = cell.reason
    if cell.output:
        stored["output"] = cell.output
    if cell.returned:
        stored["returned"] = cell.returned
    if cell.note is not None:
        stored["note"] = cell.note
    if cell.arcs or cell.frames:
        stored["arcs"], stored["frames"] = list(cell.arcs), [frame._asdict() for frame in cell.frames]
    if cell.inferred:
        stored["inferred"] = cell.inferred
    if cell.disputed:
        stored["disputed"] = True
    if cell.stopped_at is not None:
        stored["stopped_at"] = cell.stopped_at
    return stored


def _cell(stored: StoredCell) -> Cell:
    return Cell(
        verdict=BY_LETTER[stored["verdict"]],
        seconds=stored["seconds"],
        reason=stored.get("reason", ""),
        output=stored.get("output"),
        returned=stored.get("returned", ""),
        note=stored.get("note"),
        arcs=tuple([(start, end) for start, end in stored.get("arcs", ())]),
        frames=tuple([Frame(**frame) for frame in stored.get("frames", ())]),  # type: ignore[arg-type]
        inferred=stored.get("inferred", ""),
        disputed=stored.get("disputed", False),
        stopped_at=stored.get("stopped_at"),
    )


def context_of(task: Task, execution: Execution) -> str:
    """A digest of all that can change a verdict, besides the program and the case."""
    image, preamble = image_key(task.image, task.packages), task.preamble + task.after_preamble
    if task.language != "python":
        image += image_key(task.language)
    return digest(VERSION, task.kind, preamble, task.entry_point, task.guarded, image, execution.memory_mb)


class CellStore:
    def __init__(self, store: Path | None, execution: Execution) -> None:
        self._shelf, self._execution = Shelf(store, "cells") if store else None, execution
        self._locks = [threading.Lock() for _ in range(4096)]

    @contextmanager
    def of(self, task: Task, program: str) -> Iterator[ProgramCells]:
        """One thread has a program's cells at a time, so that a second request finds what the first one ran."""
        key = digest(context_of(task, self._execution), program)
        with self._locks[hash(key) % len(self._locks)]:
            cells = ProgramCells(self._shelf, key, self._execution.isolation == "auto")
            try:
                yield cells
            finally:
                cells.save()

    def close(self) -> None:
        if self._shelf:
            self._shelf.close()
