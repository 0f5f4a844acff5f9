"""Tracebacks for `crosstest show`."""

from concurrent.futures import Future
from contextlib import ExitStack, suppress
from typing import Any, Self

from crosstest.errors import InputError, JobError
from crosstest.judge.runner import Runner
from crosstest.records.audits import Failure
from crosstest.records.case_text import call_text, case_text
from crosstest.records.cases import InputOutput, SuiteCase
from crosstest.records.cells import BY_LETTER, Cell, Matrix, Verdict
from crosstest.records.tasks import Task
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.store.cases import has_cases, listed_cases
from crosstest.syntax.pairs import call_and_expected

_MOST_INPUTS = 3  # failing inputs of a hidden test that are traced
# These have no traceback, and a timeout would only take as long again.
_UNTRACED = (Verdict.PASSED, Verdict.TIMEOUT, Verdict.SKIPPED, Verdict.NO_CODE)


class Tracer:
    """Tracebacks, from the store or from running a cell again. Without a sandbox there is a notice instead."""

    def __init__(self, folder: Folder, execution: Execution) -> None:
        self.notices: list[str] = []
        # The folder may be someone else's, so its `sandbox: none` is no licence to run its programs on this machine.
        self._execution = execution.model_copy(update={"sandbox": None, "image_format": "folder"})
        self._store = folder.store
        self._stack = ExitStack()
        self._runner: Runner | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *ending: Any) -> None:
        try:
            self._stack.__exit__(*ending)
        except JobError as error:
            self.notices.append(f"The tracebacks were not kept for next time. {error}")

    def failures(self, task: Task, matrix: Matrix, row: int, columns: range) -> list[Failure]:
        """How a program failed the hidden test, and the cases in `columns`."""
        outcome, program = matrix.hidden[row], matrix.programs[row]
        # Each failure comes with the task and the case that repeat it. With no case it is the task's hidden test.
        cells: list[tuple[Failure, Task, SuiteCase | None]] = []
        wrong = [(place, letter) for place, letter in enumerate(outcome.inputs) if letter not in "psn"]
        # An earlier release's list of inputs may now be one test of source, though its outcome has a letter for each.
        listed = not isinstance(task.test, str) and has_cases(task)
        for place, letter in wrong[:_MOST_INPUTS] if listed else ():
            given = listed_cases(task)[place]
            failure = Failure(f"hidden input {place}", call_text(task.entry_point, given), BY_LETTER[letter], "")
            cells.append((failure, task.with_case_alone(given, place), None))
        if task.test and isinstance(task.test, str) and not outcome.passed:
            cells.append((Failure("the hidden test", "", outcome.verdict, ""), task, None))
        cases = matrix.cases_to_run(task)
        for column in columns:
            case, verdict = cases[column], BY_LETTER[matrix.verdicts[row][column]]
            if verdict not in (Verdict.PASSED, Verdict.NO_CODE):
                cells.append((Failure(f"case {column}", case_text(case), verdict, ""), task, case))
        futures = [None if cell[0].verdict in _UNTRACED else self._start(program, *cell[1:]) for cell in cells]
        return [self._traced(cell[0], future) for cell, future in zip(cells, futures, strict=True)]

    def in_full(self, task: Task, matrix: Matrix, row: int, column: int) -> Failure:
        """One cell, whether it passed or not, with all that its call returns."""
        case, program = matrix.cases_to_run(task)[column], matrix.programs[row]
        verdict = BY_LETTER[matrix.verdicts[row][column]]
        found = Failure(f"case {column}", case_text(case), verdict, "")
        found = self._traced(found, None if verdict in _UNTRACED else self._start(program, task, case))
        if (noting := _noting_its_result(task, case)) and verdict in (Verdict.PASSED, Verdict.FAILED):
            future = self._start(program, task, noting)
            with suppress(JobError, InputError, OSError):
                return found._replace(returned=(future.result()[0].note if future else None) or "")
        return found

    def _start(self, program: str, task: Task, case: SuiteCase | None) -> Future[list[Cell]] | None:
        if self.notices:
            return None
        try:
            self._runner = self._runner or self._stack.enter_context(Runner(self._store, self._execution))
            if case is None:
                return self._runner.hidden(task, program, details=True)
            return self._runner.cells(task, program, [case], details=True)
        except (JobError, InputError, OSError) as error:
            self._give_up(error)
            return None

    def _traced(self, failure: Failure, future: Future[list[Cell]] | None) -> Failure:
        if future is None:
            return failure
        try:
            (cell,) = future.result()
        except (JobError, InputError, OSError) as error:
            self._give_up(error)
            return failure
        change = f"Run again just now, it gave: {cell.verdict}.\n" if cell.verdict is not failure.verdict else ""
        return failure._replace(traceback=change + cell.message)

    def _give_up(self, error: Exception) -> None:
        self.notices = self.notices or [f"Tracebacks need a sandbox, so some are missing. {error}"]


def _noting_its_result(task: Task, case: SuiteCase) -> SuiteCase | None:
    """The case's call alone, as a case whose cell has all of the result for its note."""
    if isinstance(case, InputOutput):
        return InputOutput(case.input)
    sides = call_and_expected(case, task.entry_point)
    return f"__note__(repr({sides.call}))" if sides else None
