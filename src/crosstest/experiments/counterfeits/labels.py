"""Correct, counterfeit or plainly wrong, by each benchmark's rule; and balanced sets of the first two."""

import ast
from collections.abc import Mapping

from crosstest.experiments.counterfeits.records import Label
from crosstest.records.cells import Outcome, Verdict
from crosstest.records.tasks import CounterfeitRule
from crosstest.syntax.parsing import parse
from crosstest.system.files import digest

_CORRECT_FROM, _COUNTERFEIT_ABOVE = 0.95, 0.1  # shares of the extra inputs
_SHORT = 500  # characters


def label(rule: CounterfeitRule, program: str, outcome: Outcome) -> Label:
    if outcome.passed:
        return "correct"
    if outcome.verdict in (Verdict.NO_CODE, Verdict.RIGGED):
        return "wrong"
    if rule == "extra_inputs" and outcome.extra_share is not None:
        if outcome.base_passed and outcome.extra_share >= _CORRECT_FROM:
            return "correct"
        looks_right = outcome.extra_share > _COUNTERFEIT_ABOVE
    elif rule == "short":
        looks_right = parse(program) is not None and len(without_docstrings(program)) < _SHORT
    else:
        looks_right = outcome.verdict is Verdict.FAILED
    return "counterfeit" if looks_right else "wrong"


def balanced(labels: Mapping[str, Label], per_label: int, seed: int) -> list[str]:
    """So many correct programs, then as many counterfeits; or none, if either kind is short.

    Programs are ranked by a hash, so more samples change as little of a set, and of the requests on it, as they can.
    """
    chosen = []
    for wanted in ("correct", "counterfeit"):
        programs = [program for program, found in labels.items() if found == wanted]
        chosen += sorted(programs, key=lambda program: digest(seed, program))[:per_label]
    return chosen if len(chosen) == 2 * per_label else []


def without_docstrings(program: str) -> str:
    """Comments and layout stay. A string that stands alone counts as a docstring even if it does not come first."""
    tree = parse(program)
    if tree is None:
        return program
    lines = [line.encode() for line in program.replace("\r\n", "\n").replace("\r", "\n").split("\n")]
    found = []
    for parent in ast.walk(tree):
        if isinstance(parent, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            strings = [node for node in parent.body if _is_string(node)]
            found += [(node, len(strings) == len(parent.body)) for node in strings]
    for node, alone in sorted(found, key=lambda pair: (pair[0].lineno, pair[0].col_offset), reverse=True):
        first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
        before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
        lines[first : last + 1] = [before + b"pass" + after] if alone or (before + after).strip() else []
    return b"\n".join(lines).decode()


def _is_string(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
