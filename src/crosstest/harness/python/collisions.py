"""The names that a test does not share with the program, although both are in one module. See docs/sandbox.md.

A program cannot replace a builtin or one of the preamble's helpers for the test. Nor does a test's own function or
import replace a different one of the program's.
"""

import builtins
import sys
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

from .compiling import PREAMBLE, ReadyCode, TaskCode, Way, names_in
from .patches import is_a, targets
from .rewriting import APART

_BUILTINS = globals()["__builtins__"] = dict(vars(builtins))
_NOTHING: frozenset[str] = frozenset()


class Collisions:
    """Worked out once for a program, from its module `before` and after it was loaded."""

    def __init__(self, task: TaskCode, code: CodeType, source: str, before: dict[str, Any], after: dict[str, Any]):
        self._task, self._code, self._given = task, code, frozenset(before)
        bound = {name for name, value in after.items() if name not in before or before[name] is not value}
        later = targets(code, ("STORE_GLOBAL",), strings=False) if "global" in source else set()
        self.replaced = {
            name
            for name in (bound | later if task.guarded else ())
            if (_is_helper(before[name]) if name in before else name in _BUILTINS and name[0] != "_")
            and name != task.root
            and (name in later or not _alike(before.get(name, _BUILTINS.get(name)), after[name]))
        }
        # A helper that uses a replaced name has to be defined again, with the original.
        self._tainted: set[str] = set()
        reads = {name: _reads(value) for name, value in before.items()} if self.replaced else {}
        while more := {name for name in reads if reads[name] & (self.replaced | self._tainted)} - self._tainted:
            self._tainted |= more
        self._contested = frozenset(self.replaced | self._tainted)

    def apart(self, tests: tuple[ReadyCode, ...], space: dict[str, Any]) -> frozenset[str]:
        """The names to keep apart for some tests, which is none for nearly all programs."""
        found = _NOTHING
        for test in tests:
            if self._contested and not self._contested.isdisjoint(test.words):
                found |= self._contested
            for name, origin in test.defines if self._task.guarded else ():
                if name in space and self._clashes(name, origin, space[name]):
                    found |= {name}
        return found

    def restore(self, way: Way, before: dict[str, Any], space: dict[str, Any]) -> None:
        """Bind the test's own copy of each such name."""
        for name in way.apart:
            space[name + APART] = before.get(name, _BUILTINS.get(name)) if name in self._contested else space[name]
        if (again := self._tainted & way.apart) and isinstance(code := self._task.helpers(again, way.apart), CodeType):
            exec(code, space)

    def _clashes(self, name: str, origin: str, value: object) -> bool:
        if origin:
            module, _, member = origin.partition(":")
            known = sys.modules.get(module)
            same = value is (getattr(known, member, None) if member else known)
            return not same and name != self._task.root and name in names_in(self._code) | self._task.words
        # A function that the preamble has is there to be shared, and so is one that the program never calls.
        return name not in self._given and any(name in names_in(inner) for inner in self._code.co_consts)


def _is_helper(value: Any) -> bool:
    return is_a(value, (FunctionType, BuiltinFunctionType, ModuleType)) or _wrapped(value) is not None


def _wrapped(value: object) -> object:
    """What a decorator such as `cache` has wrapped."""
    is_wrapper = type(value) is FunctionType or type(value).__module__ == "functools"
    return getattr(value, "__wrapped__", None) if is_wrapper else None


def _reads(value: Any) -> frozenset[str]:
    while (inner := _wrapped(value)) is not None:
        value = inner
    own = type(value) is FunctionType and value.__code__.co_filename == PREAMBLE
    return names_in(value.__code__) if own else _NOTHING


def _alike(old: Any, new: Any) -> bool:
    """Programs usually repeat their prompt's helpers, and that replaces nothing."""
    if old is new or type(old) is not type(new):
        return old is new
    if type(old) is FunctionType:
        defaults = [repr((each.__defaults__, each.__kwdefaults__)) for each in (old, new)]
        if _shape(old.__code__) != _shape(new.__code__) or defaults[0] != defaults[1]:
            return False
    return _alike(_wrapped(old), _wrapped(new)) if _wrapped(old) is not None else type(old) is FunctionType


def _shape(code: CodeType) -> tuple[object, ...]:
    constants = [_shape(each) if type(each) is CodeType else repr(each) for each in code.co_consts]
    return code.co_code, code.co_names, code.co_argcount, constants
