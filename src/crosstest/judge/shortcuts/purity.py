"""Static checks that decide whether cells may share a process, and whether one run of a cell tells how another ends."""
# ruff: noqa: SIM905

import ast
import re
import sys
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from crosstest.syntax.parsing import parse

# Modules whose public functions keep no state that a later cell could see. `random` is seeded for each cell.
_PURE = frozenset(
    "__future__ array base64 binascii bisect cmath collections collections.abc copy dataclasses datetime enum "
    "fractions functools hashlib heapq itertools json math numbers operator random re statistics string struct "
    "textwrap typing unicodedata".split()
)
# Of these, only the named parts are pure. The harness resets the recursion limit for each cell.
_PARTLY_PURE = {
    "sys": {"maxsize", "float_info", "setrecursionlimit"},
    "pytest": {"raises", "approx", "fail"},
    "unittest": {"TestCase", "main"},
}
# Ways out of plain computation: to files, to other modules, to an object's insides, or to a registry.
_IMPURE_NAMES = frozenset(
    "attrgetter breakpoint compile copyright credits delattr dir eval exec exit get_type_hints getattr globals "
    "hasattr help license locals methodcaller open quit setattr vars".split()
) | set(_PARTLY_PURE)
_IMPURE_ATTRIBUTES = (_IMPURE_NAMES - {"compile"}) | frozenset(
    "addModuleCleanup ag_frame bltns builtins codecs contextlib copyreg cr_frame decimal f_back f_builtins f_globals "
    "get_field gi_frame inspect os register tb_frame types warnings "
    "dispatch_table encoder sre_compile sre_parse".split()
)
_HARMLESS_DUNDERS = {
    f"__{name}__"
    for name in "name doc init note len getitem contains iter next str repr hash eq ne lt le gt ge add sub mul truediv "
    "floordiv mod pow and or xor neg abs".split()
}
# NumPy and pandas count as pure, but for their parts that set an option, reach a file or run a string as code.
_ARRAYS = frozenset({"numpy", "numpy.linalg", "numpy.testing", "pandas", "pandas.testing"})
_ARRAY_STATE = re.compile(
    r"set(?!_index$|_axis$|diff1d$|xor1d$|default$)\w+|reset_option|options|typecodes|sctype\w+"
    r"|to_(?!(list|dict|numpy|frame|records|datetime|numeric|timedelta|period|timestamp|series|bytes)$)\w+"
    r"|(save|load|read|register|from[fr]|genfrom)\w*|tofile|dump|memmap|Excel\w+|HDFStore|DataSource|temp(dir|path)"
    r"|ctypes\w*|lib|core|api|io|util|f2py|test|query|plot\w*|hist|boxplot|style|run\w+|extbuild|measure"
)
# With these, pure code can still make an object with its own `==`, set an attribute, or read memory that was freed.
_NOT_INERT = frozenset(
    "make_dataclass update_wrapper wraps Enum EnumMeta EnumType ABCMeta approx empty empty_like ndarray".split()
)
_UNREPEATABLE = {"random", "samples", "datetime", "id"}
_ARRAY_MODULES = frozenset({"numpy", "pandas"})
_STEADY = _PURE - _UNREPEATABLE
_NO_LIBRARY = {"", "program", *sys.stdlib_module_names}


class Traits(NamedTuple):
    """What some code cannot do. By default it can do anything."""

    pure: bool = False  # it leaves nothing behind in its process
    inert: bool = False  # pure, and it has no means to rig a test
    seedless: bool = False  # pure, and it draws no random numbers
    repeatable: bool = False  # seedless, and it reads no clock or address either


class Import(NamedTuple):
    name: str  # that it binds
    module: str
    member: str

    def is_pure(self) -> bool:
        if self.module in _PARTLY_PURE:
            return self.member in _PARTLY_PURE[self.module] if self.member else self.name == self.module
        return self.module in _PURE or (self.module in _ARRAYS and self.name != "*")


@dataclass(eq=False)
class Survey:
    """What some code mentions."""

    names: set[str] = field(default_factory=set)  # all that it reads or binds
    attributes: set[str] = field(default_factory=set)
    imports: list[Import] = field(default_factory=list)
    changes_objects: bool = False  # it sets an attribute of something but `self`, or has a finaliser
    makes_classes: bool = False  # or sets any attribute
    needs_pytest: bool = False
    only_expressions: bool = False  # asserted or not
    only_defines: bool = False  # loading it imports and defines functions, and does nothing else
    imported_first: set[str] = field(default_factory=set)  # modules that loading it cannot get past without importing
    first_call: str | None = None  # the call of the entry point, with literal arguments, that it starts by making

    def traits(self, used_elsewhere: frozenset[str] | None = frozenset()) -> Traits:
        """An import counts only if this code uses it, or other code in its module does. None counts them all."""
        used = [
            each for each in self.imports if used_elsewhere is None or self._uses(each) or each.name in used_elsewhere
        ]
        modules = {each.module for each in used}
        attributes = self.attributes | {each.member for each in used if each.member}
        words = self.names | attributes | modules
        private = {word for word in attributes if word[0] == "_"} | {word for word in self.names if word[:2] == "__"}
        arrays = bool(modules & _ARRAYS)
        if (
            self.changes_objects
            or self.needs_pytest
            or self.names & _IMPURE_NAMES
            or attributes & _IMPURE_ATTRIBUTES
            or any(word.strip("_") for word in private - _HARMLESS_DUNDERS)  # `____` is a blank left to fill in
            or not all(each.is_pure() for each in used)
            or (arrays and any(map(_ARRAY_STATE.fullmatch, attributes)))
        ):
            return Traits()
        return Traits(
            pure=True,
            inert=not (self.makes_classes or words & _NOT_INERT),
            seedless=not (arrays or words & {"random", "samples"}),
            repeatable=not (arrays or words & _UNREPEATABLE),
        )

    @property
    def imports_arrays(self) -> bool:
        return any(each.module.partition(".")[0] in _ARRAY_MODULES for each in self.imports)

    @property
    def misuses_arrays(self) -> bool:
        """It would be impure if other code handed it an array or a data frame."""
        return any(map(_ARRAY_STATE.fullmatch, self.attributes))

    @property
    def spare_imports(self) -> set[str]:
        """The names that it imports and never uses, and that would make other code less pure."""
        return {each.name for each in self.imports if not self._uses(each) and each.module not in _STEADY}

    @property
    def borrowed_names(self) -> set[str]:
        return self.names - {each.name for each in self.imports}

    @property
    def libraries(self) -> list[str]:
        """Its imports from outside the standard library, as statements."""
        return [
            f"from {each.module} import {each.member}" if each.member else f"import {each.module}"
            for each in self.imports
            if each.module.partition(".")[0] not in _NO_LIBRARY and "__" not in each.module + each.member
        ]

    def _uses(self, imported: Import) -> bool:
        return imported.name == "*" or imported.name in self.names


def survey(source: str, root: str = "") -> Survey:
    """`root` is the entry point's name in a generated case, whose imports of that name never run."""
    return (_remembered if len(source) < 20_000 else _few_remembered)(source, root)


def _survey(source: str, root: str) -> Survey:
    if (tree := parse(source)) is None:  # the image's Python may still take it, so nothing is assumed
        return Survey(changes_objects=True)
    found = Survey(
        only_expressions=all(isinstance(node, ast.Assert | ast.Expr) for node in tree.body),
        only_defines=all(map(_only_defines, tree.body)),
        imported_first={module for node in tree.body for module in _modules_of(node)},
        first_call=_first_call(tree, root) if root else None,
    )
    waiting: list[Any] = list(tree.body)
    for node in waiting:
        kind = type(node)
        if kind is ast.Name:
            found.names.add(node.id)
            found.makes_classes |= node.id == "type"
        elif kind is not ast.Constant and isinstance(node, ast.AST):
            if kind in _NOTED and (children := _note(node, found, root)) is not None:
                waiting += children
                continue
            for name in kind._fields:
                if type(value := getattr(node, name, None)) is list:
                    waiting += value
                elif name != "ctx" and isinstance(value, ast.AST):
                    waiting.append(value)
    return found


_remembered = lru_cache(maxsize=1024)(_survey)
_few_remembered = lru_cache(maxsize=16)(_survey)
_NOTED = {ast.Attribute, ast.Call, ast.Import, ast.ImportFrom, ast.ClassDef, ast.FunctionDef}


def _note(node: ast.AST, found: Survey, root: str) -> list[ast.expr] | None:
    """Returns the node's children that are still to be looked at, unless that is all of them."""
    match node:
        case ast.Attribute(ast.Name(owner), name, ast.Load()) if name in _PARTLY_PURE.get(owner, ()):
            found.makes_classes |= name in _NOT_INERT
            return []
        case ast.Attribute(value, name, context):
            of_self = getattr(value, "id", None) == "self"
            if not of_self or name.startswith("__"):
                found.attributes.add(name)
            if not isinstance(context, ast.Load):
                found.makes_classes = True
                found.changes_objects |= not of_self
        case ast.Call(ast.Name("type"), [argument], []) if not isinstance(argument, ast.Starred):
            return [argument]
        case ast.Call(ast.Call(), [_, _, _]):
            found.makes_classes = True
        case ast.Import(aliases):
            found.imports += [Import(each.asname or each.name.split(".")[0], each.name, "") for each in aliases]
        case ast.ImportFrom(module, aliases, level):
            imports = [Import(each.asname or each.name, "." * level + (module or ""), each.name) for each in aliases]
            found.imports += [each for each in imports if each.name != root]
        case ast.ClassDef(name, bases):
            found.makes_classes = True
            found.needs_pytest |= name.startswith("Test") and not any("TestCase" in ast.dump(base) for base in bases)
        case ast.FunctionDef(name, arguments, decorator_list=decorators):
            found.changes_objects |= name == "__del__"
            given = [each.arg for each in (*arguments.args, *arguments.kwonlyargs) if each.arg != "self"]
            found.needs_pytest |= name in _PYTEST_HOOKS or (name.startswith("test") and bool(given or decorators))
    return None


_PYTEST_HOOKS = {"setup_function", "teardown_function", "setup_module", "teardown_module"}


def _modules_of(node: ast.stmt) -> list[str]:
    """A relative import is given as a dot."""
    if isinstance(node, ast.ImportFrom):
        return ["." if node.level else (node.module or "").partition(".")[0]]
    return [each.name.partition(".")[0] for each in node.names] if isinstance(node, ast.Import) else []


def _only_defines(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef):
        heading = [node.args, *filter(None, [node.returns])]
        return not node.decorator_list and not any(
            isinstance(part, ast.Call) for each in heading for part in ast.walk(each)
        )
    return isinstance(node, ast.Import | ast.ImportFrom) or isinstance(getattr(node, "value", None), ast.Constant)


def _first_call(tree: ast.Module, root: str) -> str | None:
    """Follows what Python evaluates first, through comparisons, `not`, and calls of a name."""
    node: Any = tree.body[0].test if tree.body and isinstance(tree.body[0], ast.Assert) else None
    while isinstance(node, (ast.Compare, ast.BinOp, ast.UnaryOp, ast.Call)):
        if not isinstance(node, ast.Call):
            node = node.operand if isinstance(node, ast.UnaryOp) else node.left
        elif getattr(node.func, "id", None) == root:
            inner = [each for argument in (*node.args, *node.keywords) for each in ast.walk(argument)]
            if any(isinstance(each, (ast.Name, ast.Call, ast.BinOp, ast.Starred)) for each in inner):
                return None
            try:
                return ast.dump(node)
            except (ValueError, RecursionError):
                return None
        else:
            node = node.args[0] if node.args and getattr(node.func, "id", None) in _WRAPPERS else None
    return None


_WRAPPERS = {"abs", "len", "list", "round", "set", "sorted", "str", "tuple"}
