"""Asking for cells. They come from the store where it has them, and otherwise from the sandbox."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from crosstest.judge.attempts import TimedCase
from crosstest.judge.case_lists import CaseList, hidden_cases
from crosstest.judge.matrices import Columns, ProgramRow, letters, matrix_of
from crosstest.judge.outcomes import outcome
from crosstest.judge.probes import require_isolation
from crosstest.judge.rows import FIRST_FAILURE, FIRST_TIMEOUT, NotStored, Rows, Stop, offline_path, plain_path
from crosstest.judge.shortcuts import Shortcuts
from crosstest.judge.stored import CellStore
from crosstest.records.cases import Case, Source, SuiteCase
from crosstest.records.cells import Cell, Matrix, Outcome
from crosstest.records.tasks import Task
from crosstest.sandbox.pool import Pool
from crosstest.sandbox.settings import Execution
from crosstest.system.files import allocated_cores

__all__ = ["NotStored", "Runner", "outcome"]

DEFAULT_LIMIT = 8.0  # for a task whose limit no reference check has set
_PROGRAMS_A_JOB = 100  # a container compiles a task's cases once, so a task's programs had better meet the same one


class Runner:
    """Use it in a `with` block. Any thread may call it. No container starts while the store has all that is asked."""

    def __init__(
        self, store: Path | None, execution: Execution, workers: int | None = None, *, offline: bool = False
    ) -> None:
        self._execution = execution
        self._store = CellStore(store, execution)
        self._pool = Pool(execution, workers or allocated_cores(), lambda box: require_isolation(box, execution, store))
        path = Shortcuts(self._pool.ask).run if execution.isolation == "auto" else plain_path(self._pool.ask)
        self._rows = Rows(self._store, offline_path if offline else path)
        self._last_hidden: dict[int, CaseList] = {}  # by thread
        self._give_up = FIRST_TIMEOUT._replace(after=execution.give_up_after) if execution.give_up_after else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            self._pool.close(wait=error is None)
        finally:
            self._store.close()

    def cells(
        self,
        task: Task,
        program: str,
        cases: Sequence[Case | str],
        *,
        seed: int = 0,
        details: bool = False,
        give_up: bool = False,
        setup: str = "",
        time_limit: float | None = None,
    ) -> Future[list[Cell]]:
        """One cell a case. `setup` runs before each source case, uncharged."""
        given = [TimedCase(_case(case), time_limit or self._limit(task)) for case in cases]
        stop = self._give_up if give_up else None
        return self._pool.submit(lambda: self._row(CaseList(task, given, seed, setup), program, stop, details))

    def hidden(
        self, task: Task, program: str, *, seed: int = 0, details: bool = False, give_up: bool = True
    ) -> Future[list[Cell]]:
        """One cell, or one for each case that the hidden test lists. They have no outputs."""
        stop = self._hidden_stop(task, give_up)
        return self._pool.submit(lambda: self._row(self._hidden_cases(task, seed), program, stop, details))

    def matrix(
        self,
        task: Task,
        seed: int,
        programs: list[str],
        suites: Sequence[Sequence[SuiteCase]],
        *,
        every_input: bool = False,
    ) -> Future[Matrix]:
        """Every program against every case and the hidden test. `seed` only labels the result.

        A hidden test stops at its first failure, unless `every_input` is wanted or the study never gives up.
        """
        stop = FIRST_FAILURE if self._give_up and not every_input else self._hidden_stop(task, give_up=True)
        columns = Columns.of(task, suites)
        cases = CaseList(task, [TimedCase(_case(case), self._limit(task)) for case in columns.cases])
        by_text = isinstance(task.test, str) and CaseList(task, [TimedCase(Source(task.test), 0)]).by_text
        identities = [program if by_text else cases.identity(program) for program in programs]
        distinct = dict(zip(reversed(identities), reversed(programs), strict=True))
        order = list(dict.fromkeys(identities))

        def hidden_of(identity: str) -> Outcome:
            return outcome(task, self._rows.run(self._hidden_cases(task, 0), distinct[identity], stop))

        def row_of(identity: str) -> ProgramRow:
            return ProgramRow.of(self._rows.run(cases, distinct[identity], self._give_up))

        hidden, rows = self._each(hidden_of, order), self._each(row_of, order)
        reference = self._pool.submit(self._rows.run, cases, task.reference or "", self._give_up)

        def assemble() -> Matrix:
            outcomes, found = ([jobs[identity].result() for identity in identities] for jobs in (hidden, rows))
            its_verdicts = task.reference and letters(reference.result())
            return matrix_of(task, seed, programs, columns, outcomes, found, its_verdicts)

        return self._pool.after([*hidden.values(), *rows.values(), reference], assemble)

    def _each(self, job: Callable[[str], Any], identities: list[str]) -> dict[str, Future[Any]]:
        groups = (identities[at : at + _PROGRAMS_A_JOB] for at in range(0, len(identities), _PROGRAMS_A_JOB))
        return dict(zip(identities, [each for group in groups for each in self._pool.each(job, group)], strict=True))

    def _limit(self, task: Task) -> float:
        setting = self._execution.time_limit
        return task.time_limit or (DEFAULT_LIMIT if setting == "auto" else setting)

    def _hidden_stop(self, task: Task, give_up: bool) -> Stop | None:
        if not isinstance(task.test, str) and task.test.first_failure:
            return FIRST_FAILURE
        return FIRST_TIMEOUT if give_up and self._give_up else None

    def _hidden_cases(self, task: Task, seed: int) -> CaseList:
        """A thread mostly judges one task's programs in a row."""
        last = self._last_hidden.get(threading.get_ident())
        if last is None or last.task is not task or last.seed != seed:
            last = self._last_hidden[threading.get_ident()] = CaseList(
                task, hidden_cases(task, self._limit(task)), seed
            )
        return last

    def _row(self, cases: CaseList, program: str, stop: Stop | None, details: bool) -> list[Cell]:
        cells = self._rows.run(cases, program, stop)
        traced = details and cases.task.language == "python"
        return self._rows.with_details(cases, program, cells) if traced else cells


def _case(case: Case | str) -> Case:
    return Source(case) if isinstance(case, str) else case
