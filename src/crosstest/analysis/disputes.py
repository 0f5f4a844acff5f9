"""Where a task's programs disagree, which is where its description may leave something open."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from crosstest.analysis.arrays import Floats
from crosstest.records.case_calls import Input, input_text, inputs_of
from crosstest.records.cases import Call
from crosstest.records.cells import InputResults, Matrix, Verdict
from crosstest.records.tasks import Task
from crosstest.syntax.pairs import call_and_expected


class Choice(NamedTuple):
    result: str
    share: float  # of all programs, so the shares leave out those that failed


class Ambiguity(NamedTuple):
    delta: float  # the chance that two of the programs behave differently
    behaviours: int
    call: str  # the one that they disagree on most, or "" if no two give different results
    choices: list[Choice]


def ambiguity_of(task: Task, matrix: Matrix) -> Ambiguity | None:
    """Two programs behave alike if they have the same outputs and pass the same cases.

    None with no case, or no two programs, to tell by.
    """
    if not matrix.cases or (count := len(matrix.programs)) < 2:
        return None
    passed = ([letter == "p" for letter in row] for row in matrix.verdicts)
    new = [each.outputs for each in matrix.new_inputs]
    sizes = Counter(
        (*own, *outputs, *(column[row] for column in new))
        for row, (own, outputs) in enumerate(zip(passed, matrix.outputs, strict=True))
    ).values()
    delta = 1 - sum(size * (size - 1) for size in sizes) / (count * (count - 1))
    calls = [(input_text(task, each.given), each) for each in results_by_input(task, matrix)]
    # Where the arguments are no plain data, the case has to speak for its call.
    calls = calls or [
        (_call_in(task, case), _on_case(matrix, at, Call(""))) for at, case in enumerate(matrix.case_texts)
    ]
    even = np.ones(count)
    disputed = [(-split, len(text), text, each) for text, each in calls if (split := disagreement(each, even))]
    if not disputed:
        return Ambiguity(delta, len(sizes), "", [])
    *_, text, results = min(disputed, key=lambda entry: entry[:3])
    return Ambiguity(delta, len(sizes), text, choices_of(results.results, results.gave))


def results_by_input(task: Task, matrix: Matrix) -> list[InputResults]:
    """Once for each input that a case gives as its only call, and for each new input."""
    found: dict[object, InputResults] = {}
    for each in (*_on_single_calls(task, matrix), *matrix.new_inputs):
        # A case can fail before its call is made, so of two with the same call the fuller one is kept.
        if each.given not in found or each.gave.count(0) < found[each.given].gave.count(0):
            found[each.given] = each
    return list(found.values())


def disagreement(results: InputResults, weights: Floats) -> float:
    """The summed products of the weights of all ordered pairs of programs that give different results."""
    support = np.bincount(results.gave, weights)[1:]
    return float(support @ (support.sum() - support))


def choices_of(results: list[str], gave: list[int]) -> list[Choice]:
    """The commonest first."""
    return [Choice(results[place - 1], count / len(gave)) for place, count in Counter(gave).most_common() if place]


def _on_single_calls(task: Task, matrix: Matrix) -> Iterator[InputResults]:
    for column, case in enumerate(matrix.cases_to_run(task)):
        if given := inputs_of(case, task.entry_point).only:
            yield _on_case(matrix, column, given)


def _on_case(matrix: Matrix, column: int, given: Input) -> InputResults:
    outputs = [row[column] for row in matrix.outputs]
    returned = [matrix.remarks[row[column]][0] for row in matrix.remarked] or [""] * len(outputs)
    skipped = [program for program, row in enumerate(matrix.verdicts) if row[column] == Verdict.SKIPPED[0]]
    return InputResults.of(given, column, outputs, returned, skipped)


def _call_in(task: Task, case: str) -> str:
    return sides.call if (sides := call_and_expected(case, task.entry_point)) else case
