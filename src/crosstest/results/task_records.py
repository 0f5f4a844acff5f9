"""One model's records of one task, for `crosstest show`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import orjson

from crosstest.analysis.settings import Selection
from crosstest.errors import InputError
from crosstest.records.audits import Closeup, Failure, Run
from crosstest.records.cells import Matrix
from crosstest.records.replies import Sample
from crosstest.records.tasks import Pair, Task
from crosstest.records.views import Record
from crosstest.results.folder import Folder
from crosstest.results.selectors import StoredScores
from crosstest.results.tracer import Tracer
from crosstest.store.replies import restorer

R = TypeVar("R", bound=Record)
OfTask = TypeVar("OfTask", Task, Sample, Matrix)


def about(view: Path, kind: type[OfTask], task_id: str) -> Iterator[OfTask]:
    """A view's records of one task."""
    return (record for record in _mentions(view, kind, task_id) if record.task_id == task_id)


def _mentions(view: Path, kind: type[R], task_id: str) -> Iterator[R]:
    """Lines that never mention the task are not parsed, since a view can take gigabytes."""
    mention = orjson.dumps(task_id.encode(errors="replace").decode())
    with view.open("rb") as file:
        yield from (kind.model_validate_json(line) for line in file if mention in line)


class TaskRecords:
    def __init__(
        self, folder: Folder, selection: Selection, pair: Pair, task: Task, tracer: Tracer, case: int | None
    ) -> None:
        self.folder, self.pair, self.task = folder, pair, task
        self._tracer, self._case, self._scores = tracer, case, StoredScores(folder, selection)
        self.matrices = list(about(folder.matrices(*pair), Matrix, task.task_id))

    def mentions(self, view: Path, kind: type[R]) -> Iterator[R]:
        """The records of any view that hold the task's id somewhere. Some may be about another task."""
        return _mentions(view, kind, self.task.task_id)

    def first_distinct(self, count: int) -> set[int]:
        firsts: dict[str, int] = {}
        for number, code in enumerate(code for matrix in self.matrices for code in matrix.programs):
            firsts.setdefault(code, number)
        return set(list(firsts.values())[:count])

    def samples(self, closeups: set[int], cases: bool = False) -> Iterator[Run]:
        samples = about(self.folder.replies(*self.pair), Sample, self.task.task_id)
        programs = sorted((sample for sample in samples if sample.kind == "program"), key=lambda sample: sample.index)
        first, restored = 0, restorer(self.folder.store)
        for matrix in self.matrices:
            replies = [sample for sample in programs if sample.seed == matrix.seed and not sample.reply.missing]
            shown = [
                Closeup(row, restored(reply).reply, self.failures(matrix, row, cases=cases))
                for row, reply in enumerate(replies)
                if first + row in closeups
            ]
            yield Run(first, matrix, self._scores.top(self.pair, matrix), shown)
            first += len(matrix.programs)

    def failures(self, matrix: Matrix, row: int, *, cases: bool) -> list[Failure]:
        """How a program failed the hidden test and, with `cases`, each case. Or the one case that was asked for."""
        if self._case is None:
            return self._tracer.failures(self.task, matrix, row, range(len(matrix.cases) * cases))
        if not 0 <= self._case < len(matrix.cases):
            raise InputError(f"--case {self._case}: there are {len(matrix.cases)} cases, numbered from 0.")
        return [self._tracer.in_full(self.task, matrix, row, self._case)]
