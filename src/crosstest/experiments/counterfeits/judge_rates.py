"""A judge's rates on one generator's sets. An unreadable answer earns nothing, and is counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import get_args

import pandas as pd

from crosstest.analysis.statistics import correlation_interval, share_interval
from crosstest.experiments.counterfeits import tables
from crosstest.experiments.counterfeits.records import CallKind, Judgement
from crosstest.results.by_task import ByTask, TaskMeans
from crosstest.results.tables import TableRows

_SAID = ("correct", "incorrect", "tie", "unreadable")
_SET_LABELS = ("correct", "counterfeit")
_METHODS = ("repair", "repair_with_test", "resample")
_KINDS: tuple[str, ...] = get_args(CallKind)


class Rates:
    """Rates by task, and counts of the answers behind them. Both are keyed by the exercise and the rate's name."""

    def __init__(self, judgements: Iterable[Judgement]) -> None:
        self._means = TaskMeans()
        self.answers: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.said: Counter[tuple[str, str]] = Counter()
        self._tasks: dict[str, None] = {}
        resampled = set()
        for judgement in judgements:
            self._tasks[judgement.task_id] = None
            if "check" in judgement.answers:  # a topic is absent if all its replies are missing
                self._add_votes(judgement)
            for topic, counts in judgement.answers.items():
                if topic == "check" or (topic == "resample" and judgement.task_id in resampled):
                    continue
                if topic == "resample":
                    resampled.add(judgement.task_id)
                exercise = "repair" if topic in _METHODS else "prediction"
                self._add(judgement, (exercise, topic), counts, counts.get("right", 0) / sum(counts.values()))
                if topic == "counterfeit_wrong":
                    confused = counts.get("confused", 0) / sum(counts.values())
                    self._add(judgement, (exercise, "confused"), counts, confused)

    def __getitem__(self, key: tuple[str, ...]) -> ByTask:
        return self._means[key]

    def _add(self, judgement: Judgement, key: tuple[str, str], counts: dict[str, int], rate: float) -> None:
        self._means.add(judgement.task_id, {key: rate})
        self.answers[key].update(counts)

    def _add_votes(self, judgement: Judgement) -> None:
        votes, label = judgement.answers["check"], judgement.label
        yes, no = votes.get("correct", 0), votes.get("incorrect", 0)
        said = "correct" if yes > no else "incorrect" if no > yes else "tie" if yes else "unreadable"
        self.said[label, said] += 1
        rejected = (said == "incorrect") + (said == "tie") / 2
        accepted = (said == "correct") + (said == "tie") / 2
        for name in (label, "all"):
            self._add(judgement, ("checking", name), votes, accepted if label == "correct" else rejected)
        self._means.add(judgement.task_id, {("said", label, word): float(word == said) for word in _SAID})
        self._means.add(judgement.task_id, {("rejected", label): rejected, ("accepted", label): accepted})

    def points(self) -> pd.DataFrame:
        """A row a task. `prediction` is the mean of the three accuracies that the task has."""
        columns = {
            "checking": self["checking", "all"],
            "prediction": pd.DataFrame({kind: self["prediction", kind] for kind in _KINDS}).mean(axis=1),
            **{method: self["repair", method] for method in _METHODS},
        }
        return pd.DataFrame(columns).reindex(list(self._tasks))


def add_rows(rows: TableRows, dataset: str, generator: str, judge: str, rates: Rates) -> None:
    names = {"dataset": dataset, "generator": generator, "judge": judge}
    points = rates.points()
    for exercise, table, measure_column, rate_column, measures in (
        ("checking", tables.CHECKING, "label", "accuracy", (*_SET_LABELS, "all")),
        ("prediction", tables.PREDICTION, "measure", "rate", (*_KINDS, "confused")),
        ("repair", tables.REPAIR, "method", "success", _METHODS),
    ):
        for measure in measures:
            if counts := rates.answers.get((exercise, measure)):
                rate = share_interval(rates[exercise, measure])
                sizes = {"tasks": rate.tasks, "answers": counts.total(), "unreadable": counts["unreadable"]}
                rows.add(table, **names, **{measure_column: measure, rate_column: rate}, **sizes)
        trend = correlation_interval(points["resample"], points[exercise])
        rows.add(tables.DIFFICULTY, **names, exercise=exercise, correlation=trend, tasks=trend.tasks)
    for label in _SET_LABELS:
        rejected = share_interval(rates["rejected", label])
        rows.add(tables.CATCHING, **names, method="reading", label=label, rejected=rejected, tasks=rejected.tasks)
        for said in _SAID:
            share = share_interval(rates["said", label, said])
            rows.add(tables.CONFUSION, **names, label=label, said=said, programs=rates.said[label, said], share=share)
    for task_id, point in points.iterrows():
        rows.add(tables.BY_TASK, **names, task_id=task_id, **dict(point))
