"""The user's answers: what some calls should return. Nothing in the file is executed."""

import ast
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from crosstest.errors import InputError, suggest
from crosstest.experiments.pick.settings import Pick
from crosstest.harness.python.values import decode
from crosstest.records.case_calls import Input, input_text, plain_call
from crosstest.records.case_text import RUN
from crosstest.records.cases import InputOutput, encoded
from crosstest.records.tasks import Example, Task
from crosstest.syntax.literals import NotConstant, constant, exact, literal
from crosstest.syntax.parsing import entry_names, parse
from crosstest.system.rows import Row, read_rows, read_text, text_id

_WORDS = {"true": True, "false": False, "null": None, "inf": float("inf"), "-inf": float("-inf")}
_FIELDS = ("task_id", "call", "result", "invalid", "dataset", "model", "choices", "doubt")


class UserAnswer(NamedTuple):
    place: str
    call: ast.Call
    result: object
    invalid: bool  # the task does not allow this input, so there is no result

    @property
    def example(self) -> Example:
        return Example(call=ast.unparse(self.call), result=literal(self.result, exact), overlaps_hidden_test=False)

    def given(self, task: Task) -> Input:
        call, name = plain_call(self.call), RUN if task.kind == "script" else entry_names(task.entry_point)[1]
        if (called := ast.unparse(self.call.func).rpartition(".")[2]) != name:
            raise InputError(f"{self.place}: `call` calls {called}, but that of {task.task_id} is {name}. Correct it.")
        if task.kind != "script":
            return call
        match decode(call.arguments):
            case [str(text)] if not call.keywords:
                return InputOutput(text)
        raise InputError(f"{self.place}: {task.task_id} is a script. Write its input as one text: {RUN}('1 2\\n').")

    def expecting(self, task: Task) -> Input:
        if isinstance(given := self.given(task), InputOutput):
            return InputOutput(given.input, str(self.result))
        return replace(given, expected=encoded(self.result))

    def text(self, task: Task) -> str:
        return f"{input_text(task, self.given(task))} == {self.example.result}"


def read_answers(settings: Pick, dataset: str) -> dict[str, list[UserAnswer]]:
    """By task id. A question that was left open is passed over, so the file may be a copy of all the questions."""
    found: defaultdict[str, dict[object, UserAnswer]] = defaultdict(dict)
    for row in answer_rows(settings):
        if str(row.fields.get("dataset") or dataset) == dataset and (answer := _answer(row)):
            earlier = found[text_id(row).strip()].setdefault(plain_call(answer.call), answer)
            if (earlier.result, earlier.invalid) != (answer.result, answer.invalid):
                raise InputError(f"{row.place}: {earlier.place} has another answer for the same call. Remove one.")
    return {task_id: list(answers.values()) for task_id, answers in found.items()}


def answer_rows(settings: Pick) -> list[Row]:
    if not settings.answers or not (path := Path(settings.answers)).stat().st_size:
        return []
    with suppress(InputError):
        if path.stat().st_size < 100 and not read_text(path).strip():
            return []
    rows = read_rows(path)
    return [row._replace(fields={key.strip().lower(): value for key, value in row.fields.items()}) for row in rows]


def worked_examples(settings: Pick, dataset: str) -> dict[str, list[Example]]:
    """The answers that the study puts in the prompts."""
    return {
        task_id: [each.example for each in answers if not each.invalid]
        for task_id, answers in (read_answers(settings, dataset).items() if settings.in_prompts else ())
        if not isinstance(settings.in_prompts, list) or task_id in settings.in_prompts
    }


def _answer(row: Row) -> UserAnswer | None:
    fields = {key: value for key, value in row.fields.items() if not (row.tabular and value == "")}
    invalid = str(fields.get("invalid")).strip().lower() in ("true", "yes", "1")
    if "result" not in fields and not invalid:
        if unknown := next((key for key in fields if key not in _FIELDS), None):
            raise InputError(f"{row.place}: there is `{unknown}`, but no `result`. {suggest(unknown, _FIELDS)}")
        return None
    match (tree := parse(str(fields.get("call", "")).strip())) and tree.body:
        case [ast.Expr(ast.Call() as call)]:
            with suppress(NotConstant):
                plain_call(call)
                return UserAnswer(row.place, call, None if invalid else _value(fields["result"]), invalid)
    raise InputError(f"{row.place}: `call` is not one call with plain arguments. Write it like f([1, 2], 'a').")


def _value(result: Any) -> object:
    """Text is a Python value, as the choices are written. If it is none, it stands for itself: 1-2 is no sum."""
    if not isinstance(result, str):
        return result
    match (tree := parse(result.strip())) and tree.body:
        case [ast.Expr(node)] if not isinstance(node, ast.BinOp):
            with suppress(NotConstant):
                return constant(node)
    return _WORDS.get(result.strip().lower(), result)
