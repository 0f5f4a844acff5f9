"""Joining execution shards."""

from pathlib import Path
from typing import TypeVar

from crosstest.records.cells import Matrix
from crosstest.records.pools import SamplePool
from crosstest.records.tasks import read_outlines
from crosstest.records.views import read_view, write_view

M = TypeVar("M", bound=Matrix)


def join_shards(tasks: Path, shards: list[Path], matrices: Path) -> None:
    """Write the matrices in task order, so that the number of shards leaves no trace."""
    order = {task.task_id: index for index, task in enumerate(read_outlines(tasks))}
    joined = [matrix for shard in shards for matrix in read_view(shard, SamplePool)]
    write_view(matrices, with_trust(sorted(joined, key=lambda m: (order[m.task_id], m.seed))))


def with_trust(matrices: list[M]) -> list[M]:
    if not any(matrix.cases for matrix in matrices):
        return matrices
    from crosstest.analysis.evidence import Evidence
    from crosstest.analysis.trust import fit_trust

    trust = fit_trust(Evidence.from_matrix(matrix.without_new_inputs()) for matrix in matrices if matrix.programs)
    return [matrix.model_copy(update={"trust": trust}) for matrix in matrices]
