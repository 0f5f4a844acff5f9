"""A program's statements and branches as coverage.py counts them. It reads the source, and runs nothing."""

import ast
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from coverage import Coverage
from coverage.python import PythonFileReporter

from crosstest.harness.python.reports import Arc
from crosstest.records.tasks import Kind


class ControlFlow:
    """It uses Python's parser, so no other thread may be parsing meanwhile."""

    def __init__(self, program: str, kind: Kind) -> None:
        with TemporaryDirectory() as folder:
            path = Path(folder, "reference.py")
            path.write_text(program, "utf-8")
            self._reporter = PythonFileReporter(str(path), Coverage(data_file=None, config_file=False))
            statements = self._reporter.lines()
        # Merely loading a function runs its `def` and the imports, which is no test's merit.
        self.statements = sorted(statements if kind == "script" else statements & _inside_functions(program))
        exits, excluded = self._reporter.exit_counts(), self._reporter.excluded_lines()
        forks = {line for line in self.statements if exits.get(line, 0) > 1} - self._reporter.no_branch_lines()
        self.branches = sorted(arc for arc in self._reporter.arcs() if arc[0] in forks and arc[1] not in excluded)

    def statements_run(self, arcs: Collection[Arc]) -> set[int]:
        return self._reporter.translate_lines(end for _, end in arcs if end > 0)

    def branches_taken(self, arcs: Collection[Arc]) -> set[Arc]:
        return self._reporter.translate_arcs(arcs)


def _inside_functions(program: str) -> set[int]:
    return {
        line
        for node in ast.walk(ast.parse(program))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        for line in range(node.body[0].lineno, (node.end_lineno or 0) + 1)
    }
