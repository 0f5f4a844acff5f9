"""How good the generated tests are."""

import ast
from typing import NamedTuple

import numpy as np

from crosstest.analysis.arrays import Flags
from crosstest.analysis.draws import Draws
from crosstest.records.cases import InputOutput, SuiteCase
from crosstest.records.cells import Matrix
from crosstest.syntax.parsing import entry_names, parse

_CHECKS = ("assert", "raises", "warns", "fail")  # how the names of checking functions start


class Rate(NamedTuple):
    """One task's part of a rate that is pooled over tasks."""

    part: float
    out_of: float


def suite_quality(matrix: Matrix, everything: Draws, correct: Flags, entry_point: str) -> dict[str, Rate]:
    """The measures of tables/test_quality.csv. A case counts as often as it was sampled."""
    weights = (everything.suites @ everything.evidence._suites)[0]
    cases, suites = weights.sum(), everything.suites.sum()
    passes = (everything.shares[:, : len(matrix.suites)] == 1).sum(
        axis=1
    )  # the suites that each program passes in full
    flaws = np.array([_flaws(case, entry_point) for case in matrix.cases], dtype=np.float64).reshape(-1, 2)
    return reference_rates(matrix, matrix.suites) | {
        "passes_suite_if_correct": Rate(passes[correct].sum(), suites * correct.sum()),
        "passes_suite_if_wrong": Rate(passes[~correct].sum(), suites * (~correct).sum()),
        "correct_if_passes_suite": Rate(passes[correct].sum(), passes.sum()),
        "empty_suites": Rate(len(matrix.suites) - suites, len(matrix.suites)),
        "no_assertion": Rate(weights @ flaws[:, 0], cases),
        "never_calls_entry_point": Rate(weights @ flaws[:, 1], cases),
        "cases_per_suite": Rate(cases, suites),
    }


def reference_rates(matrix: Matrix, suites: list[list[int]]) -> dict[str, Rate]:
    """The cases, and the whole suites, that the reference passes. With no reference both are 0 out of 0."""
    letters = matrix.reference or ""
    passed = [[letters[case] == "p" for case in suite] for suite in suites if suite and letters]
    return {
        "reference_passes_case": Rate(sum(map(sum, passed)), sum(map(len, passed))),
        "reference_passes_suite": Rate(sum(map(all, passed)), len(passed)),
    }


def distinct_programs(matrix: Matrix, everything: Draws) -> dict[str, int]:
    """Aliasing: how many texts, and how many behaviours, a task's programs come to."""
    return {
        "programs": len(matrix.programs),
        "texts": len(set(matrix.programs)),
        "output_behaviours": len(set(map(tuple, matrix.outputs))),
        "verdict_behaviours": len({row.tobytes() for row in everything.passed}),
    }


def _flaws(case: SuiteCase, entry_point: str) -> tuple[bool, bool]:
    """Whether the case checks nothing, and whether it never uses the entry point. If it does not parse, neither."""
    if isinstance(case, InputOutput):
        return case.output is None, False
    if case.startswith(f"assert {entry_point}("):  # most cases, without the cost of parsing
        return False, False
    if (tree := parse(case)) is None:
        return False, False
    nodes = list(ast.walk(tree))
    called = (_name(node.func).lower() for node in nodes if isinstance(node, ast.Call))
    checks = any(isinstance(node, ast.Assert | ast.Raise) for node in nodes) or any(
        name.startswith(_CHECKS) for name in called
    )
    return not checks, entry_names(entry_point)[1] not in map(_name, nodes)


def _name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
