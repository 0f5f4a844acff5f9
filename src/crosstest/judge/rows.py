"""One program against a list of cases: the cells that the store has, then those still to run, until a rule stops it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from crosstest.judge.attempts import Assertions, Attempt, Send, TimedCase
from crosstest.judge.case_lists import CaseList
from crosstest.judge.plain import run_cell
from crosstest.judge.stored import CellStore
from crosstest.judge.trees import text_key
from crosstest.records.cells import Cell, Verdict

_TRACING_FACTOR = 50  # line coverage can slow a program this much
_TRACED = (Verdict.PASSED, Verdict.FAILED, Verdict.ERROR, Verdict.RIGGED)
_SKIPPED = Cell(Verdict.SKIPPED)


class Stop(NamedTuple):
    """Run no more of a program's cells once so many have ended with one of these verdicts.

    While the benchmark's own grader would pass every cell so far, the row goes on, to find the official verdict.
    """

    verdicts: frozenset[Verdict]
    after: int


FIRST_TIMEOUT = Stop(frozenset({Verdict.TIMEOUT}), 1)
FIRST_FAILURE = Stop(frozenset(Verdict) - {Verdict.PASSED}, 1)

# Runs the first of the positions that are still wanted, and may run more of them. The cells are by position.
Path = Callable[[Attempt, CaseList, Iterator[int], Stop | None], dict[int, Cell]]


class NotStored(LookupError):
    """An offline runner was asked for a cell that the store lacks."""


def plain_path(send: Send) -> Path:
    def run(attempt: Attempt, cases: CaseList, wanted: Iterator[int], _: Stop | None) -> dict[int, Cell]:
        position = next(wanted)
        return {position: run_cell(send, attempt, cases.cases[position])}

    return run


def offline_path(attempt: Attempt, *_: object) -> dict[int, Cell]:
    raise NotStored(f"The store lacks cells of {attempt.task.task_id}.")


class Rows:
    """Its methods are called in the pool's threads."""

    def __init__(self, store: CellStore, path: Path) -> None:
        self._store, self._path = store, path

    def run(self, cases: CaseList, program: str, stop: Stop | None) -> list[Cell]:
        if not program.strip():
            return [Cell(Verdict.NO_CODE)] * len(cases.cases)
        return self._complete(cases.attempt(program), cases, cases.identity(program), stop)

    def with_details(self, cases: CaseList, program: str, cells: Sequence[Cell]) -> list[Cell]:
        """Tracing slows a program, so this is a second run of its exact text, which cannot change a verdict."""
        positions = [at for at, cell in enumerate(cells) if cell.verdict in _TRACED]
        traced = CaseList(
            cases.task, [_to_trace(cases.cases[at], cells[at]) for at in positions], cases.seed, cases.setup
        )
        identity = text_key(f"traced {program}")
        found = list(cells)
        for at, cell in zip(
            positions, self._complete(cases.attempt(program, details=True), traced, identity, None), strict=True
        ):
            if cell.verdict is found[at].verdict:
                found[at] = found[at]._replace(reason=cell.reason, frames=cell.frames)
            found[at] = found[at]._replace(arcs=cell.arcs)
        return found

    def _complete(self, attempt: Attempt, cases: CaseList, identity: str, stop: Stop | None) -> list[Cell]:
        keys, count = cases.exact_keys if attempt.details else cases.keys, len(cases.cases)
        if not count:
            return []
        with self._store.of(cases.task, identity + cases.scope) as stored:
            known: dict[str, Cell] = {}
            for key, timed in zip(keys, cases.cases, strict=True) if stored else ():
                if (hit := stored.find(key, timed.limit)) is not None:
                    known[key] = hit
            row, strikes, official = [], 0, True
            for position, key in enumerate(keys):
                if key not in known:
                    ran = self._path(attempt, cases, _unknown(keys, known, position), stop)
                    stored.add(new := {keys[at]: cell for at, cell in ran.items()})
                    known |= new
                row.append(cell := known[key])
                strikes += bool(stop and cell.verdict in stop.verdicts)
                official = official and cell.passed_officially
                if stop and strikes >= stop.after and not official:
                    break
        return row + [_SKIPPED] * (count - len(row))


def _unknown(keys: list[str], known: dict[str, Cell], start: int) -> Iterator[int]:
    """The first position of each key."""
    seen = set()
    for position in range(start, len(keys)):
        if (key := keys[position]) not in known and key not in seen:
            seen.add(key)
            yield position


def _to_trace(timed: TimedCase, cell: Cell) -> TimedCase:
    """Only a test's own source can give a traceback through its lines."""
    case = timed.case.source if isinstance(timed.case, Assertions) else timed.case
    return TimedCase(case, 1 + _TRACING_FACTOR * cell.seconds, timed.hidden)
