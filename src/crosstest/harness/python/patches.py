"""Programs that replace something the test relies on."""

import builtins
import sys
from opcode import opname
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .compiling import PROGRAM

globals()["__builtins__"] = dict(vars(builtins))

HEAP_TYPE = 1 << 9  # a class without this flag is written in C, and cannot be changed
# A test that names one of these may rely on any builtin, and on all of that library.
_WHOLE = {"random": "random", "unittest": "unittest.case", "pytest": "pytest", "testing": "builtins"}
_HARMLESS = {"print", "input"}  # no assertion rests on them
_CONSTANTS = (str, int, float, tuple, ModuleType)


class Guard:
    """Remembers what a test relies on: the builtins and the parts of libraries that it names, and its frameworks."""

    def __init__(self, words: frozenset[str], program: CodeType, tests: list[CodeType | Exception]) -> None:
        self._words, self._program, self._tests = words, program, tests
        self._classes = words | {"Random", "TestCase"}
        self._whole = {name for word in words & _WHOLE.keys() for name in (_WHOLE[word], "builtins")}
        self._bindings: dict[str, object] = {}
        self._modules: dict[str, object] = {}
        self._watched: dict[int, tuple[Any, dict[str, Any], list[tuple[str, object]]]] = {}
        self.changed = False
        self.extend()

    def extend(self) -> None:
        """Take in the modules that were imported meanwhile."""
        for name in ("builtins", *self._whole, *self._words):
            if name not in self._modules and name != "__main__" and (module := sys.modules.get(name)) is not None:
                self._modules[name] = module
                self._watch(module, name in self._whole)

    def _watch(self, owner: Any, whole: bool) -> None:
        if id(owner) in self._watched or not hasattr(owner, "__dict__"):
            return
        members = dict(vars(owner))
        named = members.keys() if whole else self._words & members.keys()
        self._watched[id(owner)] = (
            owner,
            members,
            [(name, _code(members[name])) for name in named if _code(members[name])],
        )
        for name in named:
            member = members[name]
            if is_a(member, ModuleType) and name in self._words:
                self._watch(member, False)
            elif is_a(member, type) and member.__flags__ & HEAP_TYPE and name in self._classes:
                self._watch(member, True)

    def finding(self, *, tests_ran: bool) -> str | None:
        """What the program has replaced, if anything. Libraries and tests may patch as they like."""
        for name, module in self._modules.items():
            if sys.modules.get(name) is not module and self._is_to_blame(name, None, tests_ran):
                return f"the module {name}"
        for owner, before, codes in list(self._watched.values()):
            now = dict(vars(owner))
            whole = isinstance(owner, type) or getattr(owner, "__name__", "") in self._whole
            changed = [name for name, code in codes if _code(now.get(name)) is not code]
            for name in before.keys() | now.keys() if whole else self._words & before.keys():
                old = before.get(name)
                if old is not now.get(name) and (callable(old) or self._matters(owner, name, old)):
                    changed.append(name)
            for name in sorted(changed):
                harmless = owner is builtins and name in _HARMLESS
                if self._is_to_blame(name, now.get(name), tests_ran) and not harmless:
                    return f"{owner.__name__}.{name}"
        return None

    def remember(self, space: dict[str, object]) -> None:
        """The module as the test finds it."""
        self._bindings = {name: space.get(name) for name in self._words}

    def planted(self, space: dict[str, object], root: str) -> str | None:
        """A builtin or a helper that the program has replaced in the module while the test ran."""
        if not self._bindings:
            return None
        defined = {name for test in self._tests[:-1] for name in targets(test, ("STORE_NAME", "STORE_GLOBAL"))}
        declared = targets(self._program, ("STORE_GLOBAL",), strings=False)
        for name, old in self._bindings.items():
            relied_on = _code(old) or (old is None and hasattr(builtins, name))
            changed = space.get(name) is not old and name != root and name not in defined | declared
            if relied_on and changed and self._is_to_blame(name, space.get(name), True):
                return f"the test's {name}"
        return None

    def _matters(self, owner: object, name: str, old: object) -> bool:
        if isinstance(owner, type) and old is None:  # a new member can hide an inherited one
            return any(name in vars(base) for base in owner.__mro__[1:])
        return name in self._words and (is_a(old, _CONSTANTS) or hasattr(type(old), "__get__"))

    def _is_to_blame(self, name: str, value: object, tests_ran: bool) -> bool:
        self.changed = True
        if _is_programs(value):
            return True
        return name in targets(self._program) and not (tests_ran and any(name in targets(t) for t in self._tests))


def is_a(value: object, kinds: Any) -> bool:
    """`isinstance` would ask for the value's `__class__`, which wakes a lazy object such as Django's settings."""
    return issubclass(type(value), kinds)


def _code(value: object) -> CodeType | None:
    return value.__code__ if type(value) is FunctionType else None


def _is_programs(value: object) -> bool:
    """Whether it is a function of the program's, or an object whose class has one."""
    parts = [value.fget if type(value) is property else value, *vars(type(value)).values()]
    return any(code.co_filename == PROGRAM for code in filter(None, map(_code, parts)))


def targets(
    code: CodeType | Exception, steps: tuple[str, ...] = ("STORE_ATTR", "DELETE_ATTR"), strings: bool = True
) -> set[str]:
    """The attributes that some code could set: by assignment, or by a name in a string."""
    if not isinstance(code, CodeType):
        return set()
    found, extended = set(), 0
    for step, argument in zip(code.co_code[::2], code.co_code[1::2], strict=True):  # `dis` would use patched builtins
        if opname[step] in steps:
            found.add(code.co_names[extended | argument])
        extended = (extended | argument) << 8 if opname[step] == "EXTENDED_ARG" else 0
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found |= targets(constant, steps, strings)
        for text in constant if isinstance(constant, tuple) else [constant]:
            if strings and isinstance(text, str):
                found.add(text.rpartition(".")[2])
    return found
