"""What needs no judge: a generator's labels, what selectors pick, and what its own suites catch."""

from collections import Counter
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np

from crosstest.analysis.choices import scores_of
from crosstest.analysis.picking import pick_chances
from crosstest.analysis.settings import Selection
from crosstest.analysis.statistics import share_interval
from crosstest.experiments.counterfeits import tables
from crosstest.experiments.counterfeits.labels import label
from crosstest.experiments.counterfeits.records import Label, Specimen
from crosstest.records.cells import Matrix
from crosstest.records.tasks import Pair, read_outlines
from crosstest.records.views import read_view
from crosstest.results.by_task import TaskMeans, scored_matrices
from crosstest.results.selectors import on_task, selectors_of
from crosstest.results.tables import TableRows

LABELS: tuple[Label, ...] = get_args(Label)


def score_generator(
    pair: Pair, tasks: Path, matrices: Path, sets: Path, selection: Selection, rows: TableRows
) -> float:
    """Add the generator's rows, and return its share of correct programs."""
    rules = {task.task_id: task.counterfeit_rule for task in read_outlines(tasks)}
    specimens = list(read_view(sets, Specimen))
    chosen = {(specimen.task_id, specimen.solution): specimen.label for specimen in specimens}
    selectors, means = selectors_of(selection), TaskMeans()
    counts: Counter[str] = Counter()
    for matrix in scored_matrices(matrices):
        found = [label(rules[matrix.task_id], *pair) for pair in zip(matrix.programs, matrix.hidden, strict=True)]
        counts.update(found)
        flags = np.array(found) == np.array(LABELS)[:, None]
        means.add(matrix.task_id, {(name,): share for name, share in zip(LABELS, flags.mean(axis=1), strict=True)})
        with on_task(matrix.task_id):
            scored = scores_of(matrix, selectors)
        for selector, scores in scored.items():
            picked = flags @ pick_chances(scores)
            means.add(matrix.task_id, {(selector, name): share for name, share in zip(LABELS, picked, strict=True)})
        _add_rejections(means, matrix, chosen)

    names = {"dataset": pair[0], "model": pair[1]}
    for name in LABELS if counts else ():
        rows.add(tables.MINING, **names, label=name, programs=counts[name], share=share_interval(means[name,]))
    for selector, name in product([each for each in selectors if (each, "correct") in means], LABELS):
        rows.add(tables.SELECTION, **names, selector=selector, label=name, share=share_interval(means[selector, name]))
    for method, name in product(("suite", "valid_cases"), LABELS[:2]):
        if (rejected := share_interval(means[method, name])).tasks:
            way = {"dataset": pair[0], "generator": pair[1], "method": method, "judge": None}
            rows.add(tables.CATCHING, **way, label=name, rejected=rejected, tasks=rejected.tasks)
    rows.add(
        tables.SETS,
        **names,
        tasks=len(means["correct",]),
        tasks_with_sets=len({specimen.task_id for specimen in specimens}),
        programs=len(specimens),
        counterfeits_with_input=sum(specimen.wrong_on is not None for specimen in specimens),
        counterfeits_with_test=sum(specimen.failing_test is not None for specimen in specimens),
    )
    return float(means["correct",].mean())


def _add_rejections(means: TaskMeans, matrix: Matrix, chosen: dict[tuple[str, str], Label]) -> None:
    """For each program of the task's set: the share of suites that it fails, and whether it fails a valid case."""
    suites = [suite for suite in matrix.suites if suite]
    for program, letters in dict(zip(matrix.programs, matrix.verdicts, strict=True)).items():
        if suites and (name := chosen.get((matrix.task_id, program))):
            failed = {position for position, letter in enumerate(letters) if letter != "p"}
            means.add(matrix.task_id, {("suite", name): sum(not failed.isdisjoint(s) for s in suites) / len(suites)})
            if matrix.reference is not None:
                caught = any(matrix.reference[position] == "p" for position in failed)
                means.add(matrix.task_id, {("valid_cases", name): float(caught)})
