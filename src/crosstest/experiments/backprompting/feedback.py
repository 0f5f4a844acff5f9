"""What a model is told about a round: its program, the cases that failed, and the lines that never ran."""

import ast
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from crosstest.experiments.backprompting.cutting import cut
from crosstest.generation.prompts import render
from crosstest.records.case_text import arguments_text, case_text, expected_text
from crosstest.records.cases import Call, InputOutput, SuiteCase
from crosstest.records.cells import Cell, Verdict
from crosstest.records.tasks import Task
from crosstest.store.cases import listed_cases
from crosstest.syntax.parsing import parse

_MOST_FAILURES = 10
_MOST_LINES = 10
_LINES_OF_CONTEXT = 6


class FailedCase(NamedTuple):
    case: str
    message: str


def own_feedback(
    program: str,
    cases: Sequence[SuiteCase],
    cells: Sequence[Cell],
    prompts: Mapping[str, str],
    room: int,
    language: str = "python",
) -> str:
    """It is not given the task, so it cannot show the hidden test or the reference."""
    failures = [
        FailedCase(case.strip(), cell.message if "\n" in case.strip() else cell.message_without("test"))
        for case, cell in zip(map(case_text, cases), cells, strict=True)
        if cell.verdict not in (Verdict.PASSED, Verdict.SKIPPED)
    ]
    return _report(program, cells, failures, prompts, room, language, own_tests=True)


def oracle_feedback(task: Task, program: str, cells: Sequence[Cell], prompts: Mapping[str, str], room: int) -> str:
    if not isinstance(task.test, str):
        failures = [
            FailedCase(_as_assertion(task, case), cell.message)
            for case, cell in zip(listed_cases(task), cells, strict=True)
            if cell.verdict not in (Verdict.PASSED, Verdict.SKIPPED)
        ]
    else:
        failures = [
            FailedCase(_lines_before_failure(task.test, cell), cell.message_without("test"))
            for cell in cells
            if cell.verdict is not Verdict.PASSED
        ]
    return _report(program, cells, failures, prompts, room, task.language, own_tests=False)


def as_one_file(cases: Sequence[SuiteCase]) -> str:
    """A suite as it is shown. Each case carries its imports and helpers, which are needed only once."""
    pieces: list[str] = []
    seen: set[str] = set()
    for case in map(case_text, cases):
        lines, tree = case.split("\n"), parse(case)
        for statement in reversed(tree.body if tree else []):
            if isinstance(statement, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
                first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
                place = slice(first - 1, statement.end_lineno)
                if (text := "\n".join(lines[place])) in seen:
                    del lines[place]
                seen.add(text)
        pieces.append("\n".join(lines).strip("\n"))
    return "\n".join(piece for piece in pieces if piece)


def coverage(program: str, cells: Sequence[Cell]) -> tuple[int, list[int]]:
    """How many lines in the program's functions begin a statement, and which of them no case reached."""
    tree, ran = parse(program), {line for cell in cells for line in cell.lines}
    functions = (
        [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)] if tree else []
    )
    statements = (node for function in functions for top in function.body for node in ast.walk(top))
    reached: dict[int, bool] = {}
    for node in statements:
        if isinstance(node, ast.stmt) and not _runs_no_code(node):
            # A statement of several lines may report any of them.
            span = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            reached[node.lineno] = reached.get(node.lineno, False) or not ran.isdisjoint(span)
    return len(reached), sorted(line for line, hit in reached.items() if not hit)


def _report(
    program: str,
    cells: Sequence[Cell],
    failures: list[FailedCase],
    prompts: Mapping[str, str],
    room: int,
    language: str,
    *,
    own_tests: bool,
) -> str:
    # A case that was stopped from outside reports no lines, so the rest would give a false picture.
    traced = all(cell.verdict in (Verdict.PASSED, Verdict.FAILED, Verdict.ERROR) for cell in cells)
    lines, missed = coverage(program, cells) if cells and traced else (0, [])
    source = program.split("\n")
    passed = sum(cell.verdict is Verdict.PASSED for cell in cells)
    # A program that does not load fails every case alike; suites repeat cases too.
    different = list(dict.fromkeys(failures))
    shown = [FailedCase(cut(case, room // 6), cut(message, room // 6)) for case, message in different[:_MOST_FAILURES]]
    while True:
        text = render(
            "feedback",
            prompts,
            program=cut(program.strip("\n"), room // 2),
            fence=language,
            own_tests=own_tests,
            cases=len(cells),
            passed=passed,
            failures=shown,
            more_failures=len(different) - len(shown),
            lines=lines,
            lines_run=lines - len(missed),
            lines_missed=[(number, source[number - 1].strip()[:80]) for number in missed[:_MOST_LINES]],
        ).strip()
        if len(text) <= room or len(shown) <= 1:
            return cut(text, room)
        shown.pop()


def _runs_no_code(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    return isinstance(node, ast.Global | ast.Nonlocal) or (isinstance(node, ast.AnnAssign) and node.value is None)


def _as_assertion(task: Task, case: Call | InputOutput) -> str:
    call, expected = f"{task.entry_point}({cut(arguments_text(case), 400)})", expected_text(case)
    return call if expected is None else f"{call}  # expected: {cut(expected, 400)}"


def _lines_before_failure(test: str, cell: Cell) -> str:
    """The failing statement and what leads up to it, since `assert result == expected` says little alone."""
    numbers = [frame.line for frame in cell.frames if frame.source == "test"]
    if not numbers:
        return ""
    line, tree = numbers[-1], parse(test)
    statements = [node for node in ast.walk(tree) if isinstance(node, ast.stmt)] if tree else []
    around = [
        node for node in statements if node.lineno <= line <= (node.end_lineno or 0) and not hasattr(node, "body")
    ]
    first, last = (around[0].lineno, around[0].end_lineno) if around else (line, line)
    lines = test.split("\n")
    # Earlier assertions passed, and would give away more of the test than the failure does.
    checks = [node for node in statements if isinstance(node, ast.Assert) or "self.assert" in lines[node.lineno - 1]]
    starts = [node.lineno for node in statements if isinstance(node, ast.FunctionDef) and node.lineno < first]
    ends = [node.end_lineno or 0 for node in checks if node.lineno < first]
    begin = max(first - 1 - _LINES_OF_CONTEXT, 0, *starts, *(end for end in ends if end < first))
    return textwrap.dedent("\n".join(lines[begin:last])).strip("\n")
