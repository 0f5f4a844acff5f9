"""A test that only asserts what calls with plain arguments return, as data. Any other test has to run as source."""

import ast
from dataclasses import replace
from functools import lru_cache

from crosstest.harness.python.discovery import functions_to_run, is_main_block
from crosstest.harness.python.failures import clip
from crosstest.harness.python.values import THROUGH
from crosstest.judge.attempts import Assertion, Assertions
from crosstest.records.cases import Acceptance, Call, Source, encoded
from crosstest.syntax.literals import CONVERSIONS, NotConstant, constant
from crosstest.syntax.names import names_in
from crosstest.syntax.outline import bound_names, top_level
from crosstest.syntax.parsing import entry_names, parse

_BUILTINS = {"abs", "print", *THROUGH, *CONVERSIONS}
_SHARED_MODULES = {"math", "sys", "typing"}
_HARMLESS_MODULES = {*_SHARED_MODULES, "pytest", "unittest"}
_MOST_DEPTH = 5  # of functions that call others
_EQUALITIES: dict[type, Acceptance] = {ast.Eq: "equal", ast.NotEq: "unequal"}
_DISTANCES: dict[type, Acceptance] = {ast.Lt: "less_apart", ast.LtE: "at_most_apart"}


@lru_cache(maxsize=64)
def assertions_in(test: str, entry_point: str, preamble: str = "") -> Assertions | None:
    tree, entry = parse(test), parse(entry_point.strip())
    if tree is None or entry is None or not _BUILTINS.isdisjoint(bound_names(preamble)):
        return None
    target = ast.unparse(entry)
    if target in _BUILTINS or ("math." in test and not _imports_math(f"{preamble}\n{test}")):
        return None
    try:
        statements, callee, in_function = _statements(tree, target)
        lines = test.split("\n")
        found = tuple(_assertion(node, callee or target, lines) for node in statements if not _does_nothing(node))
    except NotConstant:
        return None
    imports = [each.name for node in tree.body if isinstance(node, ast.Import) for each in node.names]
    shared = tuple(name for name in imports if name in _SHARED_MODULES)
    return Assertions(found, in_function, callee is not None, shared, Source(test)) if found else None


def _imports_math(source: str) -> bool:
    """Whether `math` is the standard module wherever it is used."""
    binders = [node for node in top_level(source) if "math" in names_in([node]).binds]
    return bool(binders) and all(isinstance(node, ast.Import) and " as " not in ast.unparse(node) for node in binders)


def _statements(tree: ast.Module, target: str) -> tuple[list[ast.stmt], str | None, bool]:
    """Those that run, in order; the name that `check` gives the entry point; and whether they stand in functions."""
    body = [node for node in tree.body if not _does_nothing(node) and not _is_spare(node, target)]
    match body:
        case [ast.FunctionDef("check", decorator_list=[]) as check, ast.Expr(call)] if target != "check":
            parameters = ast.unparse(check.args).partition(":")[0]
            if parameters.isidentifier() and parameters not in _BUILTINS and ast.unparse(call) == f"check({target})":
                return check.body, parameters, True
            if not parameters and ast.unparse(call) == "check()":
                return check.body, None, True
    plain = [node for node in body if isinstance(node, ast.FunctionDef) and _is_plain(node, target)]
    functions = {node.name: node for node in plain}
    tests = functions_to_run(tree.body)
    if len(functions) < len(plain) or not all(test in plain for test in tests):
        raise NotConstant
    called = {_called(node) for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    if any(node not in tests and node.name not in called for node in plain):
        raise NotConstant  # it is there for the program to call
    outside = [node for node in body if node not in plain]
    if any(_called(node) in functions and node.lineno < plain[-1].lineno for node in outside):
        raise NotConstant  # it may need a function that is not yet defined
    return _inlined(outside + [node for test in tests for node in test.body], functions), None, bool(plain)


def _inlined(nodes: list[ast.stmt], functions: dict[str, ast.FunctionDef], depth: int = 0) -> list[ast.stmt]:
    """With each call of one of the test's own functions replaced by its body."""
    if depth > _MOST_DEPTH:
        raise NotConstant
    found = []
    for node in nodes:
        function = functions.get(_called(node))
        found += _inlined(function.body, functions, depth + 1) if function else [node]
    return found


def _called(node: ast.stmt) -> str:
    match node:
        case ast.Expr(ast.Call(ast.Name(name), [], [])):
            return name
    return ""


def _is_plain(node: ast.FunctionDef, target: str) -> bool:
    """It takes nothing, and is neither a name that an assertion may use nor a hook of pytest's."""
    special = node.name in (entry_names(target)[0], *_BUILTINS) or node.name.lower().startswith(("setup", "teardown"))
    return not (special or node.decorator_list or ast.unparse(node.args))


def _is_spare(node: ast.stmt, target: str) -> bool:
    """What stands around the assertions of many tests, and has no bearing on them."""
    match node:
        case ast.Assign([ast.Name("METADATA")], ast.Dict()):  # HumanEval's note of a test's author
            return True
        case ast.If(orelse=[]):
            return is_main_block(node)
        case ast.Import(names):
            return all(each.name in _HARMLESS_MODULES - {target} and not each.asname for each in names)
    return False


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant() | ast.Name("print")):
            return True
        case ast.Assert(ast.Constant(value)):
            return bool(value)
        case ast.Expr(ast.Call(ast.Name("print"), arguments, [])):
            return all(isinstance(argument, ast.Constant) for argument in arguments)
    return False


def _assertion(node: ast.stmt, callee: str, lines: list[str]) -> Assertion:
    if not isinstance(node, ast.Assert):
        raise NotConstant
    if isinstance(node.msg, ast.Constant):
        said = " ".join(str(node.msg.value).split())
    else:
        said = lines[node.lineno - 1].strip() if len(lines) > 1 else ""
    message = clip(f"AssertionError: {said}") if said else "AssertionError"
    return Assertion(_expectation(node.test, callee), message)


def _expectation(node: ast.expr, callee: str) -> Call:
    match node:
        case ast.Compare(ast.Call(ast.Name("abs"), [ast.BinOp(one, ast.Sub(), other)], []), [sign], [most]):
            if type(sign) in _DISTANCES and type(tolerance := constant(most)) in (int, float):
                return replace(_sides(one, other, callee), accept=_DISTANCES[type(sign)], tolerance=tolerance)
        case ast.Compare(left, [sign], [right]) if type(sign) in _EQUALITIES:
            return replace(_sides(left, right, callee), accept=_EQUALITIES[type(sign)])
        case ast.Compare(left, [ast.Is()], [ast.Constant(None | True | False as value)]):
            return replace(_bare(left, callee), expected=encoded(value), accept="identical", through="singleton")
        case ast.UnaryOp(ast.Not(), operand):
            return replace(_bare(operand, callee), expected=encoded(False), through="bool")
        case ast.Call(ast.Attribute(ast.Name("math"), "isclose"), [one, other], keywords):
            limits = {"rel_tol": 1e-9, "abs_tol": 0.0} | {each.arg or "": constant(each.value) for each in keywords}
            if len(limits) == 2 and all(type(limit) in (int, float) for limit in limits.values()):
                within = replace(_sides(one, other, callee), accept="isclose", tolerance=limits["abs_tol"])
                return replace(within, relative_tolerance=limits["rel_tol"])
        case ast.Call():
            return replace(_bare(node, callee), expected=encoded(True), through="bool")
    raise NotConstant


def _sides(one: ast.expr, other: ast.expr, callee: str) -> Call:
    """Either may be the call."""
    try:
        call, expected = _call(one, callee), other
    except NotConstant:
        call, expected = _call(other, callee), one
    return replace(call, expected=encoded(constant(expected)))


def _call(node: ast.expr, callee: str) -> Call:
    match node:
        case ast.Call(ast.Name(name), [inner], []) if name in THROUGH and name not in (callee, "members", "singleton"):
            return replace(_bare(inner, callee), through=name)
    return _bare(node, callee)


def _bare(node: ast.expr, callee: str) -> Call:
    if not isinstance(node, ast.Call) or ast.unparse(node.func) != callee:
        raise NotConstant
    keywords = {each.arg: constant(each.value) for each in node.keywords}
    if None in keywords or len(keywords) < len(node.keywords):
        raise NotConstant
    return Call(encoded([constant(each) for each in node.args]), keywords=encoded(keywords) if keywords else "")
