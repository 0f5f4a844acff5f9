"""A hidden test as separate checks, so that a failure can be put down to one input."""

import ast
import re
from typing import NamedTuple

from crosstest.experiments.counterfeits.answers import NOT_A_LITERAL, literal
from crosstest.extraction.suites import source_cases
from crosstest.records.case_text import call_text, expected_text
from crosstest.records.cases import InputOutput
from crosstest.records.tasks import Task
from crosstest.store.cases import listed_cases
from crosstest.syntax.parsing import entry_names, parse


class Check(NamedTuple):
    test: str | None  # a case that stands alone; None where the right result is too long to write down
    call: str | None  # its only call of the entry point, if that has literal arguments


def checks_of(task: Task) -> list[Check]:
    """One for each of the task's inputs, or else for each case that its test can be split into."""
    if not isinstance(task.test, str):
        calls = [(call_text(task.entry_point, case), expected_text(case)) for case in listed_cases(task)]
        return [Check(value and f"assert {call} == {value}", call) for call, value in calls]
    root, _ = entry_names(task.entry_point)
    cases = dict.fromkeys(source_cases(task, _unwrapped(task.test, task.entry_point), "solution"))
    return [Check(case, _only_call(task, case)) for case in cases if root in case]


def script_calls(task: Task) -> dict[str, InputOutput]:
    """For the `call` of each check of a script, a case that accepts any output, and so notes what was printed."""
    cases = (case for case in listed_cases(task) if isinstance(case, InputOutput))
    return {call_text(task.entry_point, case): InputOutput(case.input) for case in cases}


def _unwrapped(test: str, entry_point: str) -> str:
    """The test with the body of `check(candidate)` at the margin, calling the entry point by its name."""
    tree = parse(test)
    check = next((node for node in tree.body if getattr(node, "name", "") == "check"), None) if tree else None
    if tree is None or not isinstance(check, ast.FunctionDef) or len(check.args.args) != 1:
        return test
    for node in ast.walk(check):
        if isinstance(node, ast.Name) and node.id == check.args.args[0].arg:
            node.id = entry_point
        elif isinstance(node, ast.Assert):
            node.msg = None
    before = [node for node in tree.body if node is not check and not _calls_check(node)]
    try:
        return ast.unparse(ast.Module([*before, *check.body], []))
    except (RecursionError, ValueError):
        return test


def _calls_check(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and getattr(getattr(node.value, "func", None), "id", "") == "check"


def _only_call(task: Task, case: str) -> str | None:
    tree = parse(case)
    start = re.compile(rf"{re.escape(task.entry_point)}$")
    calls = [
        node
        for node in (ast.walk(tree) if tree else ())
        if isinstance(node, ast.Call) and start.match(ast.unparse(node.func))
    ]
    if len(calls) != 1 or "patch" in case:  # under a mock, the same call does something else
        return None
    arguments = [*calls[0].args, *(keyword.value for keyword in calls[0].keywords)]
    if any(literal(ast.unparse(argument)) is NOT_A_LITERAL for argument in arguments):
        return None
    return ast.unparse(calls[0])
