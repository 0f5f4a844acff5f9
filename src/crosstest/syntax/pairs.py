"""The call and the expected value of an assertion, as text to show."""

import ast
from collections import defaultdict
from typing import NamedTuple

from crosstest.syntax.parsing import entry_names, parse


class Sides(NamedTuple):
    call: str
    expected: str


def call_and_expected(case: str, entry_point: str) -> Sides | None:
    """Of a case that is one assertion of what the entry point returns, with `==` or `is`."""
    match (tree := parse(case)) and tree.body:
        case [ast.Assert() as node] if sides := _sides(node, {entry_names(entry_point)[1]}):
            return Sides(*(ast.get_source_segment(case, side) or "" for side in sides))
    return None


def sides_by_message(test: str, entry_point: str) -> dict[str, Sides]:
    """Of each such assertion in a test, under what it says when it fails: its own words, or else its first line."""
    lines, names = test.split("\n"), {entry_names(entry_point)[1], "candidate"}
    found: defaultdict[str, list[tuple[ast.expr, ast.expr] | None]] = defaultdict(list)
    for node in ast.walk(parse(test) or ast.Pass()):
        if isinstance(node, ast.Assert):
            said = str(node.msg.value) if isinstance(node.msg, ast.Constant) else lines[node.lineno - 1]
            found[said.strip()].append(_sides(node, names))
    if len(lines) == 1 and len(found) == 1:  # a test of one line is not quoted
        found[""] = next(iter(found.values()))
    return {said: Sides(*map(ast.unparse, each[0])) for said, each in found.items() if len(each) == 1 and each[0]}


def _sides(node: ast.Assert, names: set[str]) -> tuple[ast.expr, ast.expr] | None:
    """A cell keeps the entry point's last result, so the compared call has to be the last that is made."""

    def is_entry(part: ast.AST) -> bool:
        return isinstance(part, ast.Call) and getattr(part.func, "attr", getattr(part.func, "id", None)) in names

    match node.test:
        case ast.Compare(left, [ast.Eq() | ast.Is()], [right]):
            call, expected = (left, right) if is_entry(left) else (right, left)
            later = [*ast.walk(expected), *ast.walk(node.msg or ast.Pass())]
            if is_entry(call) and not any(map(is_entry, later)):
                return call, expected
    return None
