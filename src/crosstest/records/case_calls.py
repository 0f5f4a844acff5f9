"""The inputs that a case gives a program, without what it expects of them. Nothing is executed."""

import ast
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from crosstest.records.case_text import RUN, call_text
from crosstest.records.cases import Call, InputOutput, SuiteCase, encoded
from crosstest.records.tasks import Task
from crosstest.syntax.literals import NotConstant, constant
from crosstest.syntax.parsing import entry_names, parse

Input = Call | InputOutput  # one that expects nothing


class CaseInputs(NamedTuple):
    plain: tuple[Input, ...]  # the calls whose arguments are plain data
    calls: int  # all calls of the entry point that are written in the case

    @property
    def only(self) -> Input | None:
        """The case's one call. What a program returned during the case is then its result for that call."""
        return self.plain[0] if self.calls == len(self.plain) == 1 else None


def input_text(task: Task, given: Input) -> str:
    return call_text(RUN if task.kind == "script" else task.entry_point.strip(), given)


def inputs_of(case: SuiteCase, entry_point: str) -> CaseInputs:
    if isinstance(case, InputOutput):
        return CaseInputs((InputOutput(case.input),), 1)
    return _inputs_in_source(case, entry_names(entry_point)[1])


@lru_cache(maxsize=4096)
def _inputs_in_source(source: str, name: str) -> CaseInputs:
    nodes = list(ast.walk(parse(source) or ast.Pass()))
    calls = [node for node in nodes if isinstance(node, ast.Call) and _last_name(node.func) == name]
    variables, plain = _variables_read_once(nodes), []
    for call in calls:
        try:
            plain.append(plain_call(call, variables))
        except NotConstant:
            continue
    return CaseInputs(tuple(plain), len(calls))


def plain_call(node: ast.Call, variables: dict[str, ast.expr] | None = None) -> Call:
    """Raises `NotConstant` unless every argument is plain data, or one of `variables` that holds some."""

    def value(argument: ast.expr) -> object:
        return constant((variables or {}).get(argument.id, argument) if isinstance(argument, ast.Name) else argument)

    keywords = {each.arg: value(each.value) for each in node.keywords}
    if None in keywords:
        raise NotConstant
    return Call(encoded(list(map(value, node.args))), keywords=encoded(keywords) if keywords else "")


def _last_name(callee: ast.expr) -> str | None:
    match callee:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return None


def _variables_read_once(nodes: list[ast.AST]) -> dict[str, ast.expr]:
    """A variable that is named only where it is set and where it is passed cannot have changed in between."""
    uses = Counter(node.id for node in nodes if isinstance(node, ast.Name))
    found = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if uses[name] == 2:
                found[name] = value
    return found
