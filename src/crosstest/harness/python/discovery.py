"""Which of a case's functions are tests to be run, and which are helpers. It is used outside the sandbox too."""

import ast
from collections.abc import Iterable

Function = ast.FunctionDef | ast.AsyncFunctionDef


def is_main_block(node: ast.stmt) -> bool:
    """`if __name__ == "__main__":`, however it is spelt. Its body is never run."""
    if not isinstance(node, ast.If):
        return False
    return any(
        isinstance(part, ast.Compare)
        and isinstance(part.ops[0], (ast.Eq, ast.In))
        and any(getattr(leaf, "value", None) == "__main__" for leaf in ast.walk(part))
        for part in (node.test.values if isinstance(getattr(node.test, "op", None), ast.And) else [node.test])  # type: ignore[attr-defined]
    )


def needs_arguments(function: Function) -> bool:
    given = function.args
    return len(given.posonlyargs) + len(given.args) > len(given.defaults) or None in given.kw_defaults


def functions_to_run(body: list[ast.stmt]) -> list[Function]:
    """Those named test*, but for the helpers: one that running code uses, or that any code gives its arguments."""
    named = [node for node in body if isinstance(node, Function) and node.name.startswith("test")]
    if not named:
        return []
    anywhere = _loaded(body)
    tests = [node for node in named if node.decorator_list or not needs_arguments(node) or node.name not in anywhere]
    waiting: dict[str, list[ast.stmt]] = {}
    used = {name for test in tests for name in _loaded([test]) - {test.name}}
    for node in body:
        if names := _only_names(node):
            for name in names:
                waiting.setdefault(name, []).append(node)
        else:
            used |= _loaded(node.orelse if isinstance(node, ast.If) and is_main_block(node) else [node])
    while reached := used & waiting.keys():
        used |= _loaded(node for name in reached for node in waiting.pop(name))
    return [test for test in tests if test.name not in used]


def _only_names(node: ast.stmt) -> list[str]:
    """What a statement gives a name to, if it runs none of the case's functions, as `TESTS = [test_one]`."""
    if isinstance(node, Function):
        return [] if node.decorator_list else [node.name]
    if isinstance(node, ast.ClassDef):
        return [] if node.bases or node.name.startswith("Test") else [node.name]
    if isinstance(node, (ast.Assign, ast.AnnAssign)) and not any(isinstance(part, ast.Call) for part in ast.walk(node)):
        return [part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]
    return []


def _loaded(nodes: Iterable[ast.AST]) -> set[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)}
