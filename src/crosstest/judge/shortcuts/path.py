"""The wrapper around the plain path: it shares a process where it may, and infers what it can from how a cell ended."""

import re
from collections.abc import Iterator
from itertools import islice
from weakref import WeakKeyDictionary

from crosstest.errors import JobError
from crosstest.harness.protocol import Work
from crosstest.harness.python.orders import COMPILING, FAULTY, IN_FIRST_CALL, LATER, LOADING
from crosstest.harness.shortcuts.orders import SharedOrder
from crosstest.judge import calls
from crosstest.judge.attempts import Assertions, Attempt, Send
from crosstest.judge.case_lists import CaseList
from crosstest.judge.endings import ran
from crosstest.judge.plain import run_cell
from crosstest.judge.presets import preset_for
from crosstest.judge.rows import FIRST_FAILURE, Stop
from crosstest.judge.shortcuts.libraries import Libraries
from crosstest.judge.shortcuts.openings import met_the_barrier
from crosstest.judge.shortcuts.purity import survey
from crosstest.judge.shortcuts.surveyed import Shareable, SurveyedCases
from crosstest.records.cases import Source
from crosstest.records.cells import Cell, Verdict
from crosstest.sandbox.container import Answer, Preset

_ANSWER_SECONDS = 2.0  # a process is asked for its cells this often, so that what is done gets stored
# A process cannot tell that a result is wrong, so it runs on. It gets only this long for work that may be wasted, and
# as much again for each cell that the program has passed.
_SPARE_SECONDS = 0.03
_FIRST_CELLS = 8  # of a test that stops at its first failure. Each further request has several times as many.
_CANNOT_IMPORT = re.compile(r"ModuleNotFoundError: No module named '(\w+)'|ImportError: attempted relative import")


class Shortcuts:
    def __init__(self, send: Send) -> None:
        self._libraries = Libraries(send)
        self._surveyed = WeakKeyDictionary[CaseList, SurveyedCases]()

    def run(self, attempt: Attempt, cases: CaseList, wanted: Iterator[int], stop: Stop | None) -> dict[int, Cell]:
        if (surveyed := self._surveyed.get(cases)) is None:
            surveyed = self._surveyed[cases] = SurveyedCases(cases)
        return _Step(self._libraries, attempt, cases, surveyed).run(wanted, stop == FIRST_FAILURE)


class _Step:
    """Runs the first cell that is wanted of a program, and any others that come cheaply with it."""

    def __init__(self, libraries: Libraries, attempt: Attempt, cases: CaseList, surveyed: SurveyedCases) -> None:
        self._libraries, self._attempt, self._cases, self._surveyed = libraries, attempt, cases.cases, surveyed
        self._program = survey(attempt.program)
        self._traits = surveyed.traits_of(self._program)
        self._stage = LATER  # of the last cell that ran

    def run(self, wanted: Iterator[int], until_failure: bool) -> dict[int, Cell]:
        first = next(wanted)
        timed = self._cases[first]
        if isinstance(timed.case, Assertions) and timed.limit > 10 * _SPARE_SECONDS:
            cell = self._cells(first, [], _SPARE_SECONDS, until_failure)[first]
            if cell.verdict is not Verdict.TIMEOUT:
                return {first: cell}
        later: list[int] = []
        if self._traits.pure and self._surveyed.shareable[first]:
            later = list(islice(wanted, _FIRST_CELLS + 7 * first if until_failure else None))
        cells = self._cells(first, later, timed.limit, until_failure)
        if self._stage in (COMPILING, LOADING, IN_FIRST_CALL):
            last = next(reversed(cells))  # to have run
            cells |= self._inferred(last, cells[last], [at for at in (*later, *wanted) if at not in cells])
        return cells

    def _cells(self, first: int, later: list[int], limit: float, until_failure: bool) -> dict[int, Cell]:
        shareable, cells = self._surveyed.shareable, dict[int, Cell]()
        if self._traits.pure and (own := shareable[first]):
            alike = [at for at in later if (other := shareable[at]) and _same_container(own, other)]
            cells = self._shared([first, *alike], limit, until_failure)
        if first not in cells:
            cells[first] = run_cell(self._send, self._attempt, self._cases[first]._replace(limit=limit))
        return cells

    def _shared(self, positions: list[int], first_limit: float, until_failure: bool) -> dict[int, Cell]:
        """The first of some cells, from one process, without those that have to be run in a new one."""
        attempt, traits, cases = self._attempt, self._traits, [self._cases[at] for at in positions]
        spare = _SPARE_SECONDS * (1 + positions[0]) if until_failure else float("inf")
        limits = [first_limit, *(min(timed.limit, spare) for timed in cases[1:])]
        repeatable = traits.repeatable and not attempt.details
        seconds = min(spare, _ANSWER_SECONDS)
        order = SharedOrder(
            attempt.program,
            attempt.details,
            traits.inert,
            not traits.seedless,
            repeatable,
            positions,
            seconds,
            until_failure,
        )
        source = cases[0].case.text if isinstance(cases[0].case, Source) else None
        context = self._surveyed.contexts["calls" if source is None else "source"]
        preset = preset_for(attempt, source)
        preset = preset._replace(long_lived=not preset.preloaded)  # a second large container is not worth its start
        answer = self._send(preset, Work("shared", order, limits, context=context), b"")
        runs, stage = ran(answer, limits), self._stage
        if stage == FAULTY and traits.inert:
            raise JobError(f"The harness failed, which is no fault of a program: {runs[-1].cell.reason}")
        for at, run in enumerate(runs):
            cut_short = run.cell.verdict is Verdict.TIMEOUT and at > 0 and limits[at] < cases[at].limit
            # What ran before in the same process may have caused a crash, or used up memory.
            if cut_short or run.cell.verdict in (Verdict.CRASHED, Verdict.MEMORY) or not answer.ending.started:
                runs, stage = runs[:at], LATER
                break
        if source is None:
            cells = [calls.compared(self._send, attempt, timed, run) for timed, run in zip(cases, runs, strict=False)]
        else:
            cells = [run.cell for run in runs]
        self._stage = stage
        return {at: cell for at, cell in zip(positions, cells, strict=False) if not met_the_barrier(cell)}

    def _inferred(self, last: int, cell: Cell, later: list[int]) -> dict[int, Cell]:
        """The later cells that would end as the last one did."""
        cases, repeatable = self._cases, self._traits.repeatable
        if cell.verdict is Verdict.ERROR and self._stage in (COMPILING, LOADING):
            alike = [at for at in later if cell.seconds <= cases[at].limit] if self._never_loads(cell) else []
            return dict.fromkeys(alike, cell._replace(inferred="does not load"))
        if cell.verdict is Verdict.TIMEOUT and repeatable and not self._attempt.details:
            call = self._first_call(last)
            alike = [at for at in later if self._stage == LOADING or (call and self._first_call(at) == call)]
            alike = [at for at in alike if cases[at].limit <= cases[last].limit]
            return dict.fromkeys(alike, cell._replace(inferred="same timeout"))
        return {}

    def _never_loads(self, cell: Cell) -> bool:
        """Whether neither chance nor the clock had a part in a failure to load."""
        if self._stage == COMPILING or self._traits.repeatable:
            return True
        if missing := _CANNOT_IMPORT.match(cell.reason):
            return (missing[1] or ".") in self._program.imported_first
        return self._program.only_defines and self._surveyed.loads_steadily

    def _first_call(self, position: int) -> str | None:
        return shareable.first_call if (shareable := self._surveyed.shareable[position]) else None

    def _send(self, preset: Preset, work: Work, stdin: bytes) -> Answer:
        answer = self._libraries.send(self._surveyed.libraries + self._program.libraries, preset, work, stdin)
        self._stage = answer.ending.stage
        return answer


def _same_container(one: Shareable, other: Shareable) -> bool:
    return one.sent.kind == other.sent.kind and one.preloaded == other.preloaded
