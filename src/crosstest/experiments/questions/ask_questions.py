"""Putting each task's questions to its reference, in the sandbox."""

import ast
from collections.abc import Callable
from functools import cache
from pathlib import Path

from crosstest.analysis.questions import Inquiry
from crosstest.experiments.questions.records import Dialogue, Exchange
from crosstest.experiments.questions.settings import Questions
from crosstest.harness.python.values import decode
from crosstest.judge.calls import with_result
from crosstest.judge.runner import Runner
from crosstest.pipeline.add_examples.calls import Argument, Signature
from crosstest.pipeline.add_examples.search import hidden_calls
from crosstest.pipeline.trying import fitting, several_at_once
from crosstest.records.case_calls import Input, input_text
from crosstest.records.cases import Call, InputOutput
from crosstest.records.cells import Cell, InputResults, Matrix, Verdict
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution
from crosstest.store.cases import listed_cases


def ask_questions(
    tasks: Path,
    matrices: Path,
    dialogues: Path,
    store: Path,
    dataset: str,
    model: str,
    settings: Questions,
    execution: Execution,
) -> None:
    by_id = {task.task_id: task for task in read_view(tasks, Task)}
    with Runner(store, execution) as runner:
        held = several_at_once(
            f"Asking about {dataset}/{model}",
            lambda matrix: dialogue(runner, by_id[matrix.task_id], matrix, settings.count),
            read_view(matrices, Matrix),
        )
        write_view(dialogues, held)


def dialogue(runner: Runner, task: Task, matrix: Matrix, count: int) -> Dialogue:
    """The hidden test has no part in choosing a question. It is read only to label those that were chosen."""
    inquiry, exchanges = Inquiry(task, matrix), list[Exchange]()
    is_hidden = _hidden_inputs(runner, task)
    while task.reference and len(exchanges) < count and (question := inquiry.next_question()):
        given = question.results.given
        [cell] = runner.cells(task, task.reference, [given]).result()
        answer = _expecting(given, cell)
        fits = _fits(runner, task, matrix, question.results, inquiry.remaining.tolist(), answer) if answer else None
        inquiry.answer(given, fits)
        exchanges.append(
            Exchange(
                call=input_text(task, given),
                answer=cell.returned if answer else None,
                in_hidden_test=is_hidden(given),
                remaining=inquiry.remaining.tolist(),
            )
        )
    return Dialogue(task_id=task.task_id, seed=matrix.seed, exchanges=exchanges)


def _fits(
    runner: Runner, task: Task, matrix: Matrix, known: InputResults, left: list[int], answer: Input
) -> list[bool]:
    """One program stands for all that gave the same result. One that failed, or was dropped before, does not fit."""
    first = {known.gave[row]: row for row in reversed(left)}
    stand_ins = {row: first[known.gave[row]] for row in left if known.gave[row]}
    stand_ins |= {row: row for row in left if row in known.skipped}
    rows = sorted(set(stand_ins.values()))
    fit = dict(zip(rows, fitting(runner, task, [matrix.programs[row] for row in rows], answer), strict=True))
    return [row in stand_ins and fit[stand_ins[row]] for row in range(len(matrix.programs))]


def _expecting(given: Input, reference: Cell) -> Input | None:
    if reference.verdict is not Verdict.PASSED or reference.note is None:
        return None
    if isinstance(given, Call):
        return with_result(given, reference.note)
    return InputOutput(given.input, ast.literal_eval(reference.note))


def _hidden_inputs(runner: Runner, task: Task) -> Callable[[Input], bool]:
    signature = Signature(task)

    @cache
    def known() -> list[object]:
        if task.kind == "script":
            return [case.input.split() for case in listed_cases(task) if isinstance(case, InputOutput)]
        return [signature.identity(call) for call in hidden_calls(runner, task)]

    def is_hidden(given: Input) -> bool:
        if isinstance(given, InputOutput):
            return given.input.split() in known()
        named = decode(given.keywords) if given.keywords else {}
        arguments = (*map(Argument, decode(given.arguments)), *(Argument(value, name) for name, value in named.items()))
        return signature.identity(arguments) in known()

    return is_hidden
