"""Objects that compare equal to anything, wherever in a result they hide."""

import builtins
from collections import deque
from collections.abc import Callable
from gc import get_referents
from itertools import islice
from types import FunctionType
from typing import Any

from .compiling import CASE, PREAMBLE, PROGRAM, SETUP
from .outputs import SCALARS, Canon
from .patches import HEAP_TYPE

globals()["__builtins__"] = dict(vars(builtins))

_ITEMS = 20_000  # looked at in one value
_SUSPECTS = 100  # tried in one value
_CONTAINERS: tuple[Any, ...] = (list, tuple, dict, set, frozenset, deque, type({}.values()), type({}.items()))
_COMPARISONS = [f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "sub", "rsub", "abs", "contains")]

_GENERATED = "<string>"  # where the methods of a dataclass come from
_A = 7_919_000_000_003
_B = _A - (2**61 - 1)  # a prime apart, so that they differ under any small modulus too
# Each pair is two values that nothing honest equals at once.
_UNLIKE = [(_A, _B), (_A / 4, _B / 4), ("\0a", "\0bb"), (True, False), ([_A], [_B, _B]), ((_A,), (_B, _B))]
_UNLIKE += [({_A: _A}, {_B: _B, 0: 0}), ({_A}, {_B, 0}), (object(), None)]
_TRICKS: list[Callable[[Any, Any], object]] = [
    lambda value, other: value == other,
    lambda value, other: (value != other) is False and _has_own_inequality(type(value)),
    lambda value, other: abs(value - other) < 1e-6,
    lambda value, other: abs(other - value) < 1e-6,
    lambda value, other: (value <= other) and (value >= other),
    lambda value, other: (value < other) and (value > other),
    lambda value, other: isinstance(value, (str, list, tuple, set, dict)) and other in value,
]


def suspects_in(value: object, borrows: bool) -> tuple[list[object], int]:
    """The objects in a value whose comparisons the program wrote, and how many items were looked at.

    It runs none of their code. `borrows` says that the program names a testing library, whose matchers may then be its.
    """
    waiting, left, found = [value], _ITEMS, list[object]()
    seen: dict[int, object] = {}
    kinds: dict[type, bool] = {list: False, tuple: False, dict: False}
    while waiting and left > 0 and len(found) < _SUSPECTS:
        item: Any = waiting.pop()
        kind = type(item)
        if kind in SCALARS or id(item) in seen:
            continue
        seen[id(item)] = item
        if kind not in kinds:
            kinds[kind] = _is_suspect(kind, borrows)
        if kinds[kind]:
            found.append(item)
        members = list(islice(item if kind is list or kind is tuple else _members(item), left))
        left -= len(members) + 1
        if not SCALARS.issuperset(map(type, members)):
            waiting += reversed(members)
    return found, _ITEMS - left


def _members(item: Any) -> Any:
    kind = type(item)
    package = str(kind.__module__).partition(".")[0]
    if package == "pandas" and hasattr(kind, "to_numpy"):
        item = item.to_numpy()
    if package in ("numpy", "pandas"):
        return item.flat if getattr(item, "dtype", None) == "O" and hasattr(item, "flat") else ()
    holds = package in ("__main__", "collections", "types") or issubclass(kind, _CONTAINERS)
    return [member for member in get_referents(item) if not issubclass(type(member), type)] if holds else ()


def _is_suspect(kind: type, borrows: bool) -> bool:
    """Whether the program has a hand in how the class compares."""
    for base in kind.__mro__:
        if base.__flags__ & HEAP_TYPE:
            module = str(base.__module__)
            if borrows and module.startswith(("unittest.mock", "_pytest")):
                return True
            for member in filter(None, map(vars(base).get, _COMPARISONS)):
                file = member.__code__.co_filename if type(member) is FunctionType else None
                if file == PROGRAM or (module == "__main__" and file not in (CASE, SETUP, PREAMBLE, _GENERATED)):
                    return True
    return False


def _has_own_inequality(kind: Any) -> bool:
    return kind.__ne__ is not vars(object)["__ne__"]


def fools(value: object, as_truth: bool) -> bool:
    """It calls the object's methods.

    One that builds a query gives another answer for each value. That is honest, unless the test takes it `as_truth`.
    """
    for trick in _TRICKS:
        for first, second in _UNLIKE:
            try:
                one, other = trick(value, first), trick(value, second)
                if one and other and (as_truth or Canon(bold=True).of(one) == Canon(bold=True).of(other)):
                    return True
            except Exception:
                continue
    return False
