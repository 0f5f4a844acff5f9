"""Programs' rows of cells, put together as a matrix."""

from collections.abc import Sequence
from typing import NamedTuple

from crosstest.records.cases import SuiteCase
from crosstest.records.cells import Cell, Matrix, Outcome
from crosstest.records.tasks import Task


class Columns(NamedTuple):
    """The distinct cases of a task's suites and public examples."""

    cases: list[SuiteCase]
    suites: list[list[int]]
    public: list[int]

    @classmethod
    def of(cls, task: Task, suites: Sequence[Sequence[SuiteCase]]) -> "Columns":
        positions: dict[SuiteCase, int] = {}
        members = [[positions.setdefault(case, len(positions)) for case in suite] for suite in suites]
        public = [positions.setdefault(case, len(positions)) for case in task.public]
        return cls(list(positions), members, public)


class ProgramRow(NamedTuple):
    """What a matrix keeps of one program's cells."""

    verdicts: str
    outputs: list[str | None]
    remarks: list[tuple[str, str]]

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> "ProgramRow":
        return cls(letters(cells), [cell.output for cell in cells], [(cell.returned, cell.reason) for cell in cells])

    @property
    def variety(self) -> int:
        return len(set(self.outputs) - {None})


def letters(cells: Sequence[Cell]) -> str:
    return "".join([cell.verdict[0] for cell in cells])


def matrix_of(
    task: Task,
    seed: int,
    programs: list[str],
    columns: Columns,
    hidden: list[Outcome],
    rows: Sequence[ProgramRow],
    reference: str | None,
) -> Matrix:
    """`hidden` and `rows` have one for each program."""
    numbers: list[dict[str | None, int]] = [{None: 0} for _ in columns.cases]
    outputs = [
        [seen.setdefault(output, len(seen)) for seen, output in zip(numbers, row.outputs, strict=True)] for row in rows
    ]
    remarks: dict[tuple[str, str], int] = {}
    remarked = [[remarks.setdefault(remark, len(remarks)) for remark in row.remarks] for row in rows]
    varieties = [row.variety for row in rows]
    most = max(varieties, default=0)
    return Matrix(
        task_id=task.task_id,
        seed=seed,
        programs=programs,
        cases=columns.cases,
        suites=columns.suites,
        verdicts=[row.verdicts for row in rows],
        outputs=outputs,
        hidden=hidden,
        reference=reference,
        remarks=list(remarks),
        remarked=remarked,
        public=columns.public,
        constant=[at for at, variety in enumerate(varieties) if variety <= 1 < most],
    )
