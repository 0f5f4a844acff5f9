"""Each selector's pass@1 among the programs that are left after each question."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from crosstest.analysis.choices import usable
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.picking import pass_at_k
from crosstest.analysis.questions import scores_among
from crosstest.analysis.settings import Selection
from crosstest.analysis.statistics import paired_difference, share_interval
from crosstest.experiments.questions.records import Dialogue
from crosstest.experiments.questions.settings import Questions
from crosstest.experiments.questions.tables import ASKED, OVERLAP, SCORES, TABLES
from crosstest.records.cells import Matrix
from crosstest.records.tasks import Pair
from crosstest.records.views import read_view
from crosstest.results.by_task import Key, TaskMeans, correct_programs, scored_matrices
from crosstest.results.selectors import on_task, selectors_of
from crosstest.results.tables import TableRows


def score_questions(
    matrices: dict[Pair, Path],
    dialogues: dict[Pair, Path],
    tables: dict[str, Path],
    settings: Questions,
    selection: Selection,
) -> None:
    rows, selectors = TableRows(*TABLES), selectors_of(selection)
    for (dataset, model), path in matrices.items():
        pair, means = {"dataset": dataset, "model": model}, TaskMeans()
        held = {(each.task_id, each.seed): each for each in read_view(dialogues[dataset, model], Dialogue)}
        for matrix in scored_matrices(path):
            dialogue = held[matrix.task_id, matrix.seed]
            with on_task(matrix.task_id):
                means.add(matrix.task_id, dict(_measures(matrix, dialogue, usable(selectors, matrix), settings.count)))
            for number, each in enumerate(dialogue.exchanges, 1):
                place = {"task_id": matrix.task_id, "seed": matrix.seed, "question": number}
                outcome = {"rejected": each.answer is None, "programs": len(each.remaining)}
                rows.add(ASKED, **pair, **place, **each.model_dump(exclude={"remaining"}), **outcome)
        for name, asked in product((name for name in selectors if (name, 0) in means), range(settings.count + 1)):
            row = {**pair, "selector": name, "questions": asked}
            rows.add(SCORES, **row, pass_at_1=share_interval(means[name, asked]))
            overlaps = means["overlaps", asked] > 0  # in any seed
            for overlap, tasks in (("separate", ~overlaps), ("overlapping", overlaps)):
                if asked and tasks.any():
                    before, after = means[name, 0][tasks], means[name, asked][tasks]
                    rates = {
                        "before": before.mean(),
                        "pass_at_1": after.mean(),
                        "gain": paired_difference(after - before),
                    }
                    rows.add(OVERLAP, **row, overlap=overlap, tasks=len(after), **rates)
    rows.write(tables)


def _measures(matrix: Matrix, dialogue: Dialogue, selectors: list[str], count: int) -> Iterator[tuple[Key, float]]:
    evidence, correct = Evidence.from_matrix(matrix), correct_programs(matrix)
    for asked in range(count + 1):
        exchanges = dialogue.exchanges[:asked]
        left = np.array(exchanges[-1].remaining) if exchanges else np.arange(len(correct))
        yield ("overlaps", asked), any(each.in_hidden_test for each in exchanges)
        for name in selectors:
            scores = correct[left] if name == "oracle" else scores_among(evidence, left, name)
            yield (name, asked), pass_at_k(scores, correct[left])
