"""Each selector's pass@k, and the comparisons that follow from it."""

from collections import Counter
from math import comb
from pathlib import Path
from unicodedata import normalize

import numpy as np

from crosstest.analysis.choices import scores_of
from crosstest.analysis.picking import pass_curve
from crosstest.analysis.settings import Selection
from crosstest.analysis.statistics import paired_difference, share_interval
from crosstest.experiments.selection.examples import example_rows
from crosstest.experiments.selection.languages import LanguagePair, shared_tasks
from crosstest.experiments.selection.tables import (
    BY_COLUMN,
    DIFFERENCES,
    EXAMPLES,
    LANGUAGES,
    PASS_AT_K,
    SELECTION,
    SWEEPS,
    TABLES,
    TIES,
)
from crosstest.generation.settings import Point
from crosstest.records.pools import SamplePool
from crosstest.records.tasks import Pair, read_outlines
from crosstest.records.views import write_view
from crosstest.results.by_task import TaskMeans, add_pass_at_k, measurable_ks, scored_matrices
from crosstest.results.selectors import OwnScores, on_task, selectors_of
from crosstest.results.tables import TableRows

MOST_GROUPS = 12  # values of a column that is scored by
_BY_DIFFICULTY = ["easy", "introductory", "basic", "medium", "interview", "intermediate", "hard", "competition"]


class _Scored:
    """One model on one dataset, task by task."""

    def __init__(self, pair: Pair, path: Path, selectors: list[str], ks: list[int]) -> None:
        self.means, self.own, sizes, self.selectors = TaskMeans(), list[OwnScores](), [], selectors
        every_k, asked = {1, *ks}, []
        for matrix in scored_matrices(path):
            with on_task(matrix.task_id):
                scores = scores_of(matrix, dict.fromkeys([*selectors, "random"]))
            add_pass_at_k(self.means, matrix, scores, every_k)
            if any(outcome.extra_share is not None for outcome in matrix.hidden):
                self._add_unselected("on base", matrix, [outcome.base_passed for outcome in matrix.hidden], every_k)
            if any(outcome.official is not None for outcome in matrix.hidden):
                self._add_unselected("by grader", matrix, [outcome.official for outcome in matrix.hidden], every_k)
            if own := {str(name): scores[name].tolist() for name in selectors if hasattr(name, "formula")}:
                self.own.append(
                    OwnScores(dataset=pair[0], model=pair[1], task_id=matrix.task_id, seed=matrix.seed, scores=own)
                )
            sizes.append(len(matrix.programs))
            asked.append(len(matrix.programs) + matrix.missing_programs)
        self.selectors = [name for name in selectors if (name, 1) in self.means]
        # A k that no task has the programs for would only repeat a lower one's figure under a false name.
        self.ks = [k for k in ks if k <= max(sizes, default=0)]
        self.unbiased_ks = [k for k in sorted(every_k) if sizes and k <= min(*asked, max(sizes))]

    def _add_unselected(self, name: str, matrix: SamplePool, passed: list[bool | None], ks: set[int]) -> None:
        """A random pick's pass@k, by another verdict than the hidden test's."""
        curve = pass_curve(np.zeros(len(passed), dtype=np.int64), np.array(passed, dtype=bool))
        self.means.add(matrix.task_id, {(name, k): curve[min(k, len(passed)) - 1] for k in measurable_ks(matrix, ks)})


def score(
    matrices: dict[Pair, Path],
    tasks: dict[str, Path],
    tables: dict[str, Path],
    own_scores: Path,
    selection: Selection,
    baseline: str,
    points: dict[str, Point],
) -> None:
    rows, selectors = TableRows(*TABLES), selectors_of(selection)
    scored = {pair: _Scored(pair, path, selectors, sorted(set(selection.k))) for pair, path in matrices.items()}
    groups = {dataset: _groups(path) for dataset, path in tasks.items()}
    for (dataset, model), one in scored.items():
        pair, means = {"dataset": dataset, "model": model}, one.means
        for name, k in ((name, k) for name in one.selectors for k in one.ks):
            rows.add(SELECTION, **pair, selector=name, k=k, pass_at_k=share_interval(means[name, k]))
        for tests, name in (("base", "on base"), ("all", "random"), ("official", "by grader")):
            for k in (k for k in one.unbiased_ks if (name, k) in means):
                rows.add(PASS_AT_K, **pair, tests=tests, k=k, pass_at_k=share_interval(means[name, k]))
        rival = scored.get((dataset, baseline)) if model != baseline else None
        comparisons = [(name, rival, baseline, name) for name in dict.fromkeys(["random", *one.selectors]) if rival]
        for name, other, its_model, its_selector in comparisons + [
            (n, one, model, "random") for n in one.selectors if n != "random"
        ]:
            for k in (k for k in one.ks if k in other.ks):
                if (found := paired_difference(means[name, k] - other.means[its_selector, k])).tasks:
                    against = {"baseline_model": its_model, "baseline_selector": its_selector}
                    test = {"difference": found, "tasks": found.tasks, "p_value": found.p_value}
                    rows.add(DIFFERENCES, **pair, selector=name, k=k, **against, **test)
        _add_ties(rows, pair, one)
        for name in one.selectors:
            for (column, group), members in groups[dataset].items():
                if (share := share_interval(means[name, 1].reindex(members))).tasks:
                    rows.add(
                        BY_COLUMN, **pair, column=column, group=group, tasks=share.tasks, selector=name, pass_at_1=share
                    )
            for key, value in points[model].values.items() if model in points else ():
                others = [f"{other}={held}" for other, held in points[model].values.items() if other != key]
                place = {"line": ", ".join([points[model].of, *others]), "key": key, "setting": value}
                rows.add(SWEEPS, **pair, **place, selector=name, pass_at_1=share_interval(means[name, 1]))
    for languages, task_ids in shared_tasks(tasks).items():
        _add_languages(rows, scored, languages, task_ids)
    by_selector = {
        pair: {name: one.means[name, 1] for name in ("random", *one.selectors)} for pair, one in scored.items()
    }
    for row in example_rows(tasks, by_selector):
        rows.add(EXAMPLES, **row)
    rows.write(tables)
    write_view(own_scores, (each for one in scored.values() for each in one.own))


def _add_ties(rows: TableRows, pair: dict[str, str], one: _Scored) -> None:
    usable = {name: one.means[name, k] for k in one.ks[:1] for name in one.selectors if name != "oracle"}
    scores = {name: round(values.mean(), 12) for name, values in usable.items()}
    if len(set(scores.values())) < 2:
        return
    best = max(scores, key=scores.__getitem__)
    for name in sorted(scores.keys() - {best}, key=lambda name: (-scores[name], name)):
        found = paired_difference(usable[name] - usable[best])
        test = {"p_value": found.p_value, "p_adjusted": min(1, found.p_value * comb(len(usable), 2))}
        rows.add(TIES, **pair, selector=name, best=best, difference=found, tasks=found.tasks, **test)


def _add_languages(rows: TableRows, scored: dict[Pair, _Scored], languages: LanguagePair, task_ids: list[str]) -> None:
    for (dataset, model), one in scored.items():
        other = scored.get((languages.baseline_dataset, model))
        if dataset != languages.dataset or other is None:
            continue
        for name in dict.fromkeys(["random", *(name for name in one.selectors if name in other.selectors)]):
            own, baseline = one.means[name, 1], other.means[name, 1]
            if len(differences := (own - baseline).reindex(task_ids).dropna()):
                found = paired_difference(differences)
                rows.add(
                    LANGUAGES,
                    **languages._asdict(),
                    model=model,
                    selector=name,
                    pass_at_1=own[differences.index].mean(),
                    baseline_pass_at_1=baseline[differences.index].mean(),
                    difference=found,
                    tasks=found.tasks,
                    p_value=found.p_value,
                )


def _groups(tasks: Path) -> dict[tuple[str, str], list[str]]:
    """The tasks with each value of each column that has few values, with difficulty first."""
    members: dict[tuple[str, str | int | float | bool], list[str]] = {}
    spellings: dict[tuple[str, str], str] = {}
    for task in read_outlines(tasks):
        for column, value in task.columns.items():
            if isinstance(value, str):  # `Hard` and `hard.` are one value, which is spelt as it first was
                value = spellings.setdefault((column, normalize("NFKC", value).casefold().strip(" .")), value)
            members.setdefault((column, value), []).append(task.task_id)
    values = Counter(column for column, _ in members)
    repeating = {column for (column, _), ids in members.items() if len(ids) > 1 or "difficulty" in column.lower()}

    def order(group: tuple[str, str | int | float | bool]) -> tuple[object, ...]:
        column, value = group
        rank = _BY_DIFFICULTY.index(word) if (word := str(value).lower()) in _BY_DIFFICULTY else len(_BY_DIFFICULTY)
        return "difficulty" not in column.lower(), column, rank, isinstance(value, str), value

    few = (group for group in members if 1 < values[group[0]] <= MOST_GROUPS and group[0] in repeating)
    return {(column, str(value)): members[column, value] for column, value in sorted(few, key=order)}
