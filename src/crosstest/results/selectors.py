"""A study's selectors, with the user's own loaded from their files."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from crosstest.analysis.arrays import Floats
from crosstest.analysis.choices import best, scores_of
from crosstest.analysis.own_selectors import OwnSelector, SelectorError
from crosstest.analysis.settings import Selection
from crosstest.errors import InputError
from crosstest.records.cells import Matrix
from crosstest.records.views import Record, read_view
from crosstest.results.folder import Folder
from crosstest.system.user_code import load_function


class OwnScores(Record):
    """What the user's own selectors made of one matrix, so that reading a finished study never runs their code."""

    dataset: str
    model: str
    task_id: str
    seed: int
    scores: dict[str, list[float]]


def selectors_of(selection: Selection) -> list[str]:
    """In the tables' order. This runs the files of the user's own."""
    built_in = selection.built_in
    own = [OwnSelector.of(name, load_function(file, name), file) for file, name in selection.own]
    return [*(name for name in built_in if name != "oracle"), *own, *(name for name in built_in if name == "oracle")]


@contextmanager
def on_task(task_id: str) -> Iterator[None]:
    try:
        yield
    except SelectorError as error:
        raise InputError(f"{error}, on the task {task_id}. Correct the function.") from None


class StoredScores:
    """Every selector's scores on a finished study's matrices. Those of the user's own are read, not computed."""

    def __init__(self, folder: Folder, selection: Selection) -> None:
        self._built_in = selection.built_in
        stored = read_view(folder.own_scores, OwnScores) if selection.own and folder.own_scores.exists() else ()
        self._own = {(each.dataset, each.model, each.task_id, each.seed): each.scores for each in stored}

    def of(self, pair: tuple[str, str], matrix: Matrix) -> dict[str, Floats]:
        scores = scores_of(matrix, self._built_in)
        own = self._own.get((*pair, matrix.task_id, matrix.seed), {})
        last = {"oracle": scores.pop("oracle")} if "oracle" in scores else {}
        return scores | {name: np.array(values) for name, values in own.items()} | last

    def top(self, pair: tuple[str, str], matrix: Matrix) -> dict[str, list[int]]:
        """The rows that tie for each selector's best score."""
        return {name: best(scores) for name, scores in self.of(pair, matrix).items()}
