"""The call and the expected value of an assertion, as text to show."""

import ast
from collections import Counter

from crosstest.syntax.parsing import parse


def call_and_expected(case: str) -> tuple[str, str] | None:
    """The two sides of a case that is one `assert CALL == EXPECTED`, or `is`."""
    match (tree := parse(case)) and tree.body:
        case [ast.Assert(ast.Compare(ast.Call() as call, [ast.Eq() | ast.Is()], [expected]))]:
            return ast.get_source_segment(case, call) or "", ast.get_source_segment(case, expected) or ""
    return None


def sides_by_line(test: str) -> dict[str, tuple[str, str]]:
    """The two sides of each such assertion in a test, under its first line, which is all that a message quotes."""
    found = {}
    for node in ast.walk(parse(test) or ast.Pass()):
        match node:
            case ast.Assert(ast.Compare(ast.Call() as call, [ast.Eq() | ast.Is()], [expected])):
                found[node.lineno] = ast.unparse(call), ast.unparse(expected)
    lines = test.split("\n")
    firsts = Counter(lines[number - 1].strip() for number in found)
    return {line: sides for number, sides in found.items() if firsts[line := lines[number - 1].strip()] == 1}
