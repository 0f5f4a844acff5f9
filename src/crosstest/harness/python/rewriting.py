"""The few changes that are made to a program's or a test's syntax tree before it is compiled."""

import ast
import builtins
from collections.abc import Collection
from typing import Any

# The harness's functions, which it adds to the builtins. Each returns its last argument as it is.
SEEN, CHECKED, DESCRIBED = "__seen__", "__checked__", "__described__"
APART = "\N{PRIME}"  # ends a name that the test does not share with the program

_LITERALS = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp, ast.unaryop, ast.expr_context)


def without_main_blocks(tree: ast.Module) -> ast.Module:
    """The module is `__main__`, but a comparison of `__name__` with that finds it imported."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and any(getattr(part, "value", "") == "__main__" for part in ast.walk(node)):
            sides = [node.left, *node.comparators]
            node.left, *node.comparators = (
                ast.copy_location(ast.Constant("program"), side) if getattr(side, "id", "") == "__name__" else side
                for side in sides
            )
    return tree


def _through(function: str, *arguments: ast.expr) -> ast.expr:
    place = arguments[-1]
    call = ast.Call(ast.copy_location(ast.Name(function, ast.Load()), place), list(arguments), [])
    return ast.copy_location(call, place)


class Watching(ast.NodeTransformer):
    """Shows values to the harness after they are made, so the test gets the program's own objects and frames.

    For the names `watched`, or all if None, `f(x)` becomes `__seen__(f, f(x))` and `a.f(x)` `__seen__("f", a.f(x))`.
    With `cheating`, what is compared, subtracted or passed to a function goes through `__checked__`.
    With `details`, which never decides a verdict, the function that is called goes through `__described__`.
    """

    def __init__(self, root: str, watched: Collection[str | None] | None, cheating: bool, details: bool) -> None:
        self._root, self._watched, self._cheating, self._details = root, watched, cheating, details
        self._asserted: set[ast.AST] = set()

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        self._asserted.update(getattr(node.test, "values", [node.test]))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.expr:
        callee = node.func.value if getattr(node.func, "attr", "") == "__call__" else node.func  # type: ignore[attr-defined]
        self.generic_visit(node)
        as_truth = getattr(callee, "attr", "") == "assertEqual"
        node.args = [self._checked(argument, as_truth) for argument in node.args]
        for keyword in node.keywords:
            keyword.value = self._checked(keyword.value)
        if isinstance(callee, ast.Attribute):
            callee = ast.copy_location(ast.Constant(callee.attr), callee)
        elif not isinstance(callee, ast.Name) or (callee.id != self._root and hasattr(builtins, callee.id)):
            return node
        if self._details:
            node.func = _through(DESCRIBED, callee, node.func)
        name = callee.id if isinstance(callee, ast.Name) else getattr(callee, "value", None)
        return _through(SEEN, callee, node) if self._watched is None or name in self._watched else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if not all(isinstance(operator, (ast.Is, ast.IsNot)) for operator in node.ops):
            node.left, *node.comparators = (
                self._checked(side, node in self._asserted) for side in [node.left, *node.comparators]
            )
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Sub):
            node.left, node.right = self._checked(node.left), self._checked(node.right)
        return node

    def _checked(self, node: ast.expr, as_truth: bool = False) -> ast.expr:
        if not self._cheating or all(isinstance(part, _LITERALS) for part in ast.walk(node)):
            return node
        if isinstance(node, ast.Starred):
            node.value = self._checked(node.value)
            return node
        return _through(CHECKED, ast.copy_location(ast.Constant(as_truth), node), node)


class Renaming(ast.NodeTransformer):
    """Gives some global names of a test the suffix `APART`."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = set(names)

    def _name(self, name: str) -> str:
        return name + APART if name in self._names else name

    def visit_Name(self, node: ast.Name) -> ast.AST:
        node.id = self._name(node.id)
        return node

    def visit_Global(self, node: ast.Global) -> ast.AST:
        node.names = [self._name(name) for name in node.names]
        return node

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        more: list[ast.stmt] = []
        for alias in node.names:
            if (name := bound_by(alias)) in self._names:
                if "." in alias.name and not alias.asname:  # `import a.b` loads a.b, and binds a
                    more.append(ast.copy_location(ast.Import([ast.alias(name, name + APART)]), node))
                alias.asname = name + APART
        return [node, *more]

    visit_ImportFrom = visit_Import

    def visit_FunctionDef(self, node: Any) -> ast.AST:
        """A name that is bound anywhere inside is local there, unless it is declared global."""
        if not isinstance(node, ast.Lambda):
            node.name = self._name(node.name)
        parts = [part for child in ast.iter_child_nodes(node) for part in ast.walk(child)]
        declared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
        if isinstance(node, ast.ClassDef):
            methods = {member: member.name for member in node.body if hasattr(member, "name")}
            local = {bound_by(part) for member in node.body if member not in methods for part in ast.walk(member)}
            Renaming(self._names - local).generic_visit(node)
            for member, name in methods.items():
                member.name = name
            return node
        return Renaming(self._names - (set(map(bound_by, parts)) - declared)).generic_visit(node)

    visit_AsyncFunctionDef = visit_Lambda = visit_ClassDef = visit_FunctionDef


def bound_by(node: ast.AST) -> str:
    """The name that a node binds, if any."""
    if isinstance(node, ast.Name):
        return "" if isinstance(node.ctx, ast.Load) else node.id
    if isinstance(node, ast.alias):
        return node.asname or node.name.partition(".")[0]
    return node.arg if isinstance(node, ast.arg) else getattr(node, "name", None) or ""
