"""Programs and cases made ready to run. This parses and compiles, and runs nothing."""

import ast
import importlib.util
from collections.abc import Collection
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from .discovery import functions_to_run
from .orders import SourceCase, TaskSource
from .rewriting import Renaming, Watching, bound_by, without_main_blocks

PROGRAM, PREAMBLE, SETUP, CASE = "program.py", "preamble.py", "setup.py", "test.py"
LOOKUP = "__from_program__"  # among the builtins: one of the program's names, or with no name its module

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_UNCOMPILABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)
_MOST_KEPT = 4_000_000  # characters of one task's cases that stay compiled
_PYTEST_NAMES = {"setup_function", "teardown_function", "setup_module", "teardown_module"}


class Way(NamedTuple):
    """How a test is compiled for one program."""

    cheating: bool = False
    details: bool = False
    apart: frozenset[str] = frozenset()


class ReadyCode(NamedTuple):
    code: CodeType | Exception  # or why it does not compile
    words: frozenset[str] = frozenset()  # every name in it
    defines: tuple[tuple[str, str], ...] = ()  # each name that it imports, with from where, or defines and also uses
    tests: tuple[str, ...] = ()  # functions and classes that may be tests
    needs_pytest: bool = False
    only_defines: bool = False  # so it proves nothing unless a test is found


class TaskCode:
    """What a task adds to a program. The supervisor keeps it compiled, with the cases that it has met."""

    def __init__(self, given: TaskSource) -> None:
        self.given, self.guarded = given, given.guarded
        self.sources = {PREAMBLE: given.preamble, SETUP: given.setup}
        self.preamble = compiled(given.preamble, PREAMBLE)
        self.entry_point = compile(given.entry_point.strip(), CASE, "eval")
        entry = ast.parse(given.entry_point.strip(), mode="eval").body
        self.method = entry.attr if isinstance(entry, ast.Attribute) else None
        while isinstance(entry, (ast.Attribute, ast.Subscript, ast.Call)):
            entry = entry.func if isinstance(entry, ast.Call) else entry.value
        self.root = entry.id if isinstance(entry, ast.Name) else given.entry_point
        self.words = names_in(self.preamble)
        self._setup = SourceCase(given.setup, generated=False, outputs=False, seed=None)
        self._characters = 0
        self._prepared: dict[tuple[str, bool, bool, bool, Way], ReadyCode] = {}

    def case(self, case: SourceCase, way: Way) -> ReadyCode:
        key = case.source, case.generated, case.outputs, case is self._setup, way
        if (ready := self._prepared.get(key)) is None:
            if self._characters > _MOST_KEPT:
                self._prepared, self._characters = {}, 0
            self._characters += len(case.source)
            ready = self._prepared[key] = self._prepare(case, SETUP if case is self._setup else CASE, way)
        return ready

    def setup(self, way: Way) -> ReadyCode:
        return self.case(self._setup, way)

    def helpers(self, names: Collection[str], apart: frozenset[str]) -> CodeType | Exception:
        """Some of the preamble's functions, defined again for the test alone."""
        tree = ast.parse(self.given.preamble)
        tree.body = [node for node in tree.body if isinstance(node, _FUNCTIONS) and node.name in names]
        return compiled(ast.fix_missing_locations(Renaming(apart).visit(tree)), PREAMBLE)

    def _prepare(self, case: SourceCase, name: str, way: Way) -> ReadyCode:
        try:
            tree = _compile(case.source, name, ast.PyCF_ONLY_AST)
            only_asserts = bool(tree.body) and all(isinstance(node, ast.Assert) for node in tree.body)
            if not only_asserts:
                tree = _Rebinder(self.root, tree, case.generated).visit(without_main_blocks(tree))
            defines, only_defines = _defines(tree), not any(map(_acts, tree.body))
            if way.apart:
                tree = Renaming(way.apart).visit(tree)
            tests = [] if only_asserts else _tests(tree)
            needs_pytest = bool(tests) and _needs_pytest(tree, tests)
            # Of a hidden test, only the calls that name the program are watched, to show what a failing one returned.
            watched = None if case.outputs else {self.root, self.method, "candidate"} if name == CASE else set()
            if watched != set() or way.cheating or way.details:
                tree = Watching(self.root, watched, way.cheating, way.details).visit(tree)
            code = _compile(tree if only_asserts else ast.fix_missing_locations(tree), name)
        except _UNCOMPILABLE as error:
            return ReadyCode(error)
        names = tuple(dict.fromkeys(test.name for test in tests))
        return ReadyCode(code, names_in(code), defines, names, needs_pytest, only_defines)


@lru_cache(maxsize=4)
def task_code(given: TaskSource) -> TaskCode:
    return TaskCode(given)


@lru_cache(maxsize=1)
def compiled_program(source: str) -> CodeType | Exception:
    if "__main__" not in source:
        return compiled(source, PROGRAM)
    try:
        return compiled(without_main_blocks(_compile(source, PROGRAM, ast.PyCF_ONLY_AST)), PROGRAM)
    except _UNCOMPILABLE as error:
        return error


def compiled(source: str | ast.Module, name: str) -> CodeType | Exception:
    try:
        return _compile(source, name)  # type: ignore[no-any-return]
    except _UNCOMPILABLE as error:
        return error


def _compile(source: str | ast.Module, name: str, flags: int = 0) -> Any:
    return compile(source, name, "exec", flags, dont_inherit=True)


def names_in(code: object) -> frozenset[str]:
    """The globals, attributes and modules that some code names."""
    if not isinstance(code, CodeType):
        return frozenset()
    inner = [names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return frozenset(part for name in code.co_names for part in (name, *name.split("."))).union(*inner)


def _defines(tree: ast.Module) -> tuple[tuple[str, str], ...]:
    found = [(node.name, "") for node in tree.body if isinstance(node, _FUNCTIONS)]
    if found:
        used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
        found = [each for each in found if each[0] in used]
    for node in tree.body:
        if isinstance(node, ast.Import):
            found += [(bound_by(alias), alias.name if alias.asname else bound_by(alias)) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            found += [(bound_by(alias), f"{node.module}:{alias.name}") for alias in node.names]
    return tuple(found)


def _tests(tree: ast.Module) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    functions = functions_to_run(tree.body)
    return [node for node in tree.body if isinstance(node, ast.ClassDef) or node in functions]


def _needs_pytest(tree: ast.Module, tests: list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]) -> bool:
    for test in tests:
        if isinstance(test, ast.ClassDef):
            if test.name.startswith("Test") and not any("TestCase" in ast.dump(base) for base in test.bases):
                return True
        elif test.decorator_list or test.args.kwonlyargs or len(test.args.args) > len(test.args.defaults):
            return True
    words = {getattr(node, field, None) for node in ast.walk(tree) for field in ("id", "attr", "name")}
    return bool(tests) and bool(words & _PYTEST_NAMES or ("pytest" in words and words & {"fixture", "mark"}))


def _acts(node: ast.stmt) -> bool:
    if isinstance(node, (ast.Import, ast.ImportFrom, ast.ClassDef, ast.Pass, *_FUNCTIONS)):
        return False
    if isinstance(node, ast.If) and "'__main__'" in ast.dump(node.test):
        return False
    calls = (inner for inner in ast.walk(node) if isinstance(inner, ast.Call))
    return any(isinstance(inner, (ast.Assert, ast.Raise)) for inner in ast.walk(node)) or any(
        getattr(call.func, "id", None) != LOOKUP for call in calls
    )


class _Rebinder(ast.NodeTransformer):
    """Makes a generated case test the program, not a copy that it defines or imports. Drops calls of test runners."""

    def __init__(self, root: str, tree: ast.Module, generated: bool) -> None:
        self._root, self._generated = root, generated
        self._holders = {
            node.value.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Attribute) and node.attr == root and isinstance(node.value, ast.Name)
        }

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if isinstance(node.value, ast.Call) and ast.unparse(node.value.func) in ("unittest.main", "pytest.main"):
            return ast.copy_location(ast.Pass(), node)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> ast.AST:
        if self._generated and node.name == self._root:
            return self._bind(self._root, self._root, node)
        return self.generic_visit(node)

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        if self._generated and node.name == self._root:
            return self._bind(self._root, self._root, node)
        for member in node.body:  # a method may have the entry point's name
            if isinstance(member, _FUNCTIONS):
                self.generic_visit(member)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        names = [getattr(target, "id", None) for target in node.targets]
        is_copy = isinstance(node.value, (ast.Lambda, ast.Constant)) or node.col_offset == 0
        if self._generated and names == [self._root] and is_copy:
            return self._bind(self._root, self._root, node)
        return node

    def visit_Import(self, node: ast.Import) -> ast.AST | list[ast.stmt]:
        if not self._generated:
            return node
        statements: list[ast.stmt] = []
        for alias in node.names:
            name = alias.asname or alias.name
            if name in self._holders and not _is_installed(alias.name):
                statements.append(self._bind(name, None, node))
            else:
                statements.append(ast.copy_location(ast.Import([alias]), node))
        return statements

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | list[ast.stmt]:
        if node.module == "__future__" or not (self._generated or node.names[0].name == "*"):
            return node
        installed = not node.level and (not self._generated or _is_installed(node.module or ""))
        statements: list[ast.stmt] = []
        for alias in node.names:
            name = alias.asname or alias.name
            if installed and name != self._root:
                statements.append(ast.copy_location(ast.ImportFrom(node.module, [alias], 0), node))
            if self._root == name or name == "*":
                statements.append(self._bind(self._root, self._root, node))
            elif not installed:
                statements.append(self._bind(name, None if name in self._holders else alias.name, node))
        return statements

    def _bind(self, target: str, name: str | None, place: ast.stmt) -> ast.stmt:
        call = ast.Call(ast.Name(LOOKUP, ast.Load()), [ast.Constant(name)], [])
        return ast.copy_location(ast.Assign([ast.Name(target, ast.Store())], call), place)


def _is_installed(module: str) -> bool:
    top = module.partition(".")[0]
    return top != "__main__" and importlib.util.find_spec(top) is not None
