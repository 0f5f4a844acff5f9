"""Each selector's pass@1 with the new inputs, against the same programs and cases without them."""

from pathlib import Path

import numpy as np

from crosstest.analysis.choices import scores_of
from crosstest.analysis.settings import Selection
from crosstest.analysis.statistics import paired_difference
from crosstest.experiments.fuzzing.tables import FUZZING, TABLES
from crosstest.records.tasks import Pair
from crosstest.results.by_task import TaskMeans, add_pass_at_k, scored_matrices
from crosstest.results.tables import TableRows


def score_fuzzing(matrices: dict[Pair, Path], tables: dict[str, Path], selection: Selection) -> None:
    rows = TableRows(*TABLES)
    for (dataset, model), path in matrices.items():
        with_inputs, without, changed = TaskMeans(), TaskMeans(), set[str]()
        for matrix in scored_matrices(path):
            after, before = (scores_of(each, selection.built_in) for each in (matrix, matrix.without_new_inputs()))
            add_pass_at_k(with_inputs, matrix, after, [1])
            add_pass_at_k(without, matrix, before, [1])
            with_inputs.add(matrix.task_id, {("inputs",): len(matrix.new_inputs)})
            changed.update(name for name in after if not np.allclose(after[name], before[name]))
        for name in (name for name in selection.built_in if name in changed):
            rows.add(
                FUZZING,
                dataset=dataset,
                model=model,
                selector=name,
                inputs=with_inputs["inputs",].mean(),
                with_inputs=with_inputs[name, 1].mean(),
                without_inputs=without[name, 1].mean(),
                difference=paired_difference(with_inputs[name, 1] - without[name, 1]),
            )
    rows.write(tables)
