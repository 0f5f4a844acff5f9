"""Turning a task's test, however it was written, into one case that runs and asserts something."""

import ast
import re

from crosstest.harness.python.discovery import functions_to_run, is_main_block
from crosstest.syntax.outline import DEFINITIONS, FUNCTIONS, top_level, used_names
from crosstest.syntax.parsing import entry_names

# unittest's, NumPy's and pandas' assertions, and pytest's ways to fail.
_ASSERTING_CALL = re.compile(r"assert.*|raises|warns|fail|exit")
_MODULE = "solution"  # what tests usually call the program
_WHAT_RUNS = (
    "Write top-level asserts, `def check(candidate)`, test_* functions or a unittest class, "
    "outside any `if __name__` block"
)


def hidden_test(source: str, entry_point: str, preamble: str = "") -> str:
    """The test as a case. Raises ValueError with the remedy when no program could fail it."""
    root, _ = entry_names(entry_point)
    source = _with_needed_main_block(_without_own_import(source, root))
    body = top_level(source)
    if any(isinstance(node, DEFINITIONS) and node.name == root for node in body):
        raise ValueError(f"it defines {root} itself, so it would not test the program. Remove that definition")

    helpers = top_level(preamble)
    running = _what_runs(body, helpers)
    check = next((node for node in body if isinstance(node, ast.FunctionDef) and node.name == "check"), None)
    if check and check not in running:
        argument = entry_point if check.args.args or check.args.posonlyargs else ""
        source = f"{source.rstrip()}\n\n\ncheck({argument})\n"
        body = top_level(source)
        running = _what_runs(body, helpers)

    if not _uses(running, root):
        raise ValueError(f"nothing in it that runs uses {root}. {_WHAT_RUNS}")
    for node in body:
        if node not in running and _uses(parts := list(ast.walk(node)), root) and any(map(_can_fail, parts)):
            raise ValueError(f"the assertions from its line {node.lineno} would never run. {_WHAT_RUNS}")
    for part in running:
        if isinstance(part, ast.Assert) and isinstance(part.test, ast.Tuple) and part.test.elts:
            raise ValueError(
                f"its line {part.lineno} asserts a tuple, which is always true. Remove the brackets after `assert`"
            )
    if not any(_is_called(node, running, root) for node in running):
        raise ValueError(
            f"it never calls {root}, so it cannot tell right from wrong. With no test, use `crosstest pick`"
        )
    if not any(map(_can_fail, running)):
        raise ValueError("it asserts nothing. Compare the result with `assert`")
    return source


def imported_from_solution(source: str) -> list[str]:
    """The names that a test imports from the program and uses."""
    imports = (node for node in top_level(source) if isinstance(node, ast.ImportFrom) and node.module == _MODULE)
    return [each.name for node in imports for each in node.names if each.name in used_names(source)]


def _without_own_import(source: str, root: str) -> str:
    """Drop `from solution import ...` and `solution.`: the test shares the program's module, and no other exists."""
    lines, body = source.split("\n"), top_level(source)
    nodes = [part for node in body for part in ast.walk(node)]
    whole = [node for node in nodes if isinstance(node, ast.Import) and ast.unparse(node) == f"import {_MODULE}"]
    changes: list[tuple[ast.stmt | ast.expr, str]] = [(node, "pass") for node in whole]
    for node in nodes:
        match node:
            case ast.ImportFrom(module, names) if module == _MODULE or (
                node in body and any(each.name == root and not each.asname for each in names)
            ):
                changes.append((node, "; ".join(f"{n.asname} = {n.name}" for n in names if n.asname) or "pass"))
            case ast.Attribute(ast.Name(module), name) if module == _MODULE and whole:
                changes.append((node, name))
    for node, text in sorted(changes, key=lambda change: (change[0].lineno, change[0].col_offset), reverse=True):
        assert node.end_lineno is not None
        before = lines[node.lineno - 1].encode()[: node.col_offset].decode()
        after = lines[node.end_lineno - 1].encode()[node.end_col_offset :].decode()
        lines[node.lineno - 1 : node.end_lineno] = [f"{before}{text}{after}"]
    return "\n".join(lines)


def _with_needed_main_block(source: str) -> str:
    """Let the main block run if a test would not run without it, because the block gives it its arguments."""
    body, lines = top_level(source), source.split("\n")
    found = functions_to_run(body)
    helpers = [node for node in body if isinstance(node, FUNCTIONS) and _is_test(node) and node not in found]
    running = _what_runs([node for node in body if node not in helpers], list(helpers))
    if all(helper in running or helper.decorator_list for helper in helpers):
        return source
    for node in reversed(body):
        if isinstance(node, ast.If) and is_main_block(node):
            lines[node.lineno - 1 : node.end_lineno] = map(ast.unparse, node.body)
    return "\n".join(lines)


def _what_runs(body: list[ast.stmt], helpers: list[ast.stmt]) -> list[ast.AST]:
    """Every node of the top-level code, the tests, and the functions that those name."""
    waiting: dict[str, ast.AST] = {node.name: node for node in helpers if isinstance(node, DEFINITIONS)}
    pending: list[ast.AST] = []
    for node in body:
        if isinstance(node, DEFINITIONS) and not _is_test(node):
            waiting[node.name] = node
        elif isinstance(node, ast.If) and is_main_block(node):
            pending += node.orelse
        else:
            pending.append(node)
    running: list[ast.AST] = []
    while pending:
        for part in ast.walk(pending.pop()):
            running.append(part)
            if isinstance(part, ast.Name) and part.id in waiting:
                pending.append(waiting.pop(part.id))
    return running


def _is_called(node: ast.AST, running: list[ast.AST], root: str) -> bool:
    """Any use of the name could lead to a call, unless it is only compared, or tested for truth."""
    return _uses([node], root) and not any(
        (isinstance(other, ast.Compare) and node in (other.left, *other.comparators) and _is_empty_check(other))
        or (isinstance(other, ast.Assert) and other.test is node)
        for other in running
    )


def _is_empty_check(comparison: ast.Compare) -> bool:
    return any(isinstance(side, ast.Constant) and side.value is None for side in comparison.comparators)


def _uses(nodes: list[ast.AST], name: str) -> bool:
    return any(isinstance(node, ast.Name) and node.id == name for node in nodes)


def _is_test(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    if isinstance(node, ast.ClassDef):
        collected = node.name.startswith("Test") or bool(node.bases)
        return collected and any(isinstance(part, DEFINITIONS) and _is_test(part) for part in node.body)
    return node.name.startswith("test") or any("fixture" in ast.unparse(mark) for mark in node.decorator_list)


def _can_fail(node: ast.AST) -> bool:
    match node:
        case ast.Assert(test=ast.Constant(value=value)):
            return not value
        case ast.Assert() | ast.Raise():
            return True
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return bool(_ASSERTING_CALL.fullmatch(name))
    return False
