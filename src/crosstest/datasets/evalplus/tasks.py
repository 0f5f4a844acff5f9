"""The EvalPlus sets as tasks. Their files hold no results, so the reference check fills those in."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator

from crosstest.datasets.evalplus.arguments import arguments_of
from crosstest.datasets.fields import Fields, Text, read_fields
from crosstest.datasets.origins import github
from crosstest.errors import InputError
from crosstest.records.cases import Acceptance, Call, CallTest
from crosstest.records.tasks import Task
from crosstest.syntax.outline import preamble_of
from crosstest.system.rows import Row

FILES = {
    "HumanEvalPlus-v0.1.10.jsonl.gz": github(
        "evalplus/humanevalplus_release",
        "200defce9e3429d28ca215b6dd061c0f7f31c18b",
        "HumanEvalPlus.jsonl.gz",
        "272720b90ac375502c8ed23cd791c2a93dfb22a911641a494da74a426c09f101",
    ),
    "MbppPlus-v0.2.0.jsonl.gz": github(
        "evalplus/mbppplus_release",
        "dadf43da556a00f7bacd71cb154f2932757d9144",
        "MbppPlus.jsonl.gz",
        "af43697e8791c4c149bdfd6b489d8b5412507551ac20e28a439f650b8225db63",
    ),
}
MARKS = ("base_input", "plus_input")

_OWN_RULES: dict[str, Acceptance] = {
    "HumanEval/32": "any_root",
    "Mbpp/558": "either_digit_distance",
    "Mbpp/581": "either_pyramid_area",
    **dict.fromkeys((f"Mbpp/{number}" for number in (2, 7, 111, 140, 232, 249, 579, 769)), "same_members"),
    **dict.fromkeys((f"Mbpp/{number}" for number in (737, 787, 794)), "same_match"),
}

_Inputs = Annotated[list[list[Any]], BeforeValidator(lambda value: value or [])]  # Mbpp/793 has {} for none


class _EvalPlusFields(Fields):
    prompt: Text
    canonical_solution: Text
    entry_point: Text
    base_input: _Inputs
    plus_input: _Inputs
    atol: float = 0


def read(rows: Iterable[Row]) -> Iterator[Task]:
    for row in rows:
        given = read_fields(row, _EvalPlusFields)
        accept = _OWN_RULES.get(given.task_id, "evalplus")
        through = "members" if accept == "same_members" else ""
        try:
            cases = [
                Call(arguments_of(given.task_id, values), accept=accept, tolerance=given.atol, through=through)
                for values in (*given.base_input, *given.plus_input)
            ]
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(f"{row.place}: an input does not fit {given.task_id} ({error}). Correct it.") from None
        if not given.base_input:
            raise InputError(f"{row.place}: base_input is empty. Give at least one list of arguments.")
        yield Task(
            task_id=given.task_id,
            prompt=given.prompt,
            entry_point=given.entry_point,
            preamble=preamble_of(given.prompt, given.entry_point),
            head=given.prompt,
            reference=given.prompt + given.canonical_solution,
            test=CallTest(cases=cases, count=len(cases), extra=len(given.plus_input), first_failure=False),
            counterfeit_rule="extra_inputs",
        )
