"""Mutation score and coverage against the number of suites."""

from collections.abc import Sequence
from itertools import product
from math import comb
from pathlib import Path
from statistics import fmean

from crosstest.analysis.statistics import share_interval
from crosstest.experiments.mutation.records import MEASURES, Strength, Target
from crosstest.experiments.mutation.tables import BY_TASK, GAPS, STRENGTH, TABLES
from crosstest.records.tasks import Pair
from crosstest.records.views import read_view
from crosstest.results.by_task import TaskMeans
from crosstest.results.tables import TableRows


def score_mutation(strengths: dict[Pair, Path], tables: dict[str, Path]) -> None:
    rows = TableRows(*TABLES)
    for (dataset, model), path in strengths.items():
        pair, means, tasks = {"dataset": dataset, "model": model}, TaskMeans(), list(read_view(path, Strength))
        counts = _suite_counts(max((task.suites for task in tasks), default=0))
        for task, measure in product(tasks, MEASURES):
            if not (targets := [each for each in task.targets if each.measure == measure]):
                continue
            # Missing suites are not failures of the model, so the task is left out of the counts that need them.
            known = [count for count in counts if count <= task.suites or not task.missing_suites]
            means.add(task.task_id, {(measure, count): share_reached(targets, task.suites, count) for count in known})
            place = {**pair, "task_id": task.task_id, "seed": task.seed, "measure": measure}
            rows.add(BY_TASK, **place, targets=len(targets), reached=sum(each.suites > 0 for each in targets))
            for gap in sorted((each for each in targets if not each.suites), key=lambda each: each.line):
                rows.add(GAPS, **place, line=gap.line, what=gap.what)
        for count, measure in product(counts, MEASURES):
            if (measure, count) in means:
                rows.add(STRENGTH, **pair, suites=count, measure=measure, value=share_interval(means[measure, count]))
    rows.write(tables)


def share_reached(targets: Sequence[Target], suites: int, drawn: int) -> float:
    """The mean over every choice of `drawn` suites, which is the formula of pass@k. With fewer, it takes them all."""
    drawn = min(drawn, suites)
    return fmean(1 - comb(suites - target.suites, drawn) / comb(suites, drawn) for target in targets)


def _suite_counts(most: int) -> list[int]:
    """1, 2, 5, 10, 20 and so on, and then `most`."""
    steps = (step * 10**power for power in range(len(str(most))) for step in (1, 2, 5))
    return [*(count for count in steps if count < most), most] if most else []
