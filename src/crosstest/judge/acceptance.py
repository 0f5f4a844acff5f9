"""Whether what a call returned is right. docs/sandbox.md and docs/benchmarks.md give each rule in words."""

import math
from collections.abc import Callable
from itertools import repeat
from typing import Any

from crosstest.harness.python.values import Summary, decode
from crosstest.records.cases import Acceptance, Call

_EVALPLUS_TOLERANCE = 1e-6  # for floats, where a task names none


def accepts(call: Call, result: Any, expected: Any) -> bool:
    """It raises what the comparison would raise in a test. A result too long to leave the container is wrong."""
    return not isinstance(result, Summary) and bool(_RULES[call.accept](result, expected, call))


def may_match(call: Call, result: Summary, expected: Summary) -> bool:
    """A first look at two long values whose digests differ."""
    if call.accept != "evalplus" or expected.digest is None:
        return True
    if result.kind in ("bool", "float", "NoneType") or result.kind == expected.kind in ("int", "str"):
        return False
    if result.length is not None and result.length != expected.length:
        return False
    known = result.start is not None and expected.start is not None
    return not known or _close(result.start, expected.start, call.tolerance or _EVALPLUS_TOLERANCE)


def _as_json(result: Any, expected: Any, call: Call) -> object:
    """The expected value was written in JSON, which has no tuples, and no keys but text."""
    if isinstance(expected, list) and isinstance(result, list | tuple):
        return len(result) == len(expected) and all(map(_as_json, result, expected, repeat(call)))
    if isinstance(expected, dict) and isinstance(result, dict):
        named = {str(key) if type(key) in (int, float) else key: item for key, item in result.items()}
        same_keys = len(named) == len(result) and named.keys() == expected.keys()
        return same_keys and all(_as_json(named[key], item, call) for key, item in expected.items())
    if call.tolerance and {type(result), type(expected)} in ({float}, {int, float}):
        return math.isclose(result, expected, rel_tol=call.tolerance, abs_tol=call.tolerance)
    return result == expected


def _livecodebench(result: Any, expected: Any, _: Call) -> object:
    return (list(result) if isinstance(result, tuple) else result) == expected


def _apps(result: Any, expected: Any, call: Call) -> object:
    """Some expected results are wrapped in a list, and JSON has turned their tuples into lists."""
    if _livecodebench(result, expected, call):
        return True
    if not (isinstance(expected, list) and expected):
        return False
    if isinstance(result, list | tuple):
        return [list(item) if isinstance(item, tuple) else item for item in result] == expected[0]
    return result == expected[0]


def _evalplus(result: Any, expected: Any, call: Call) -> object:
    if result == expected:
        return True
    items = expected if isinstance(expected, list | tuple) else [expected]
    if not call.tolerance and not all(isinstance(item, float) for item in items):
        return False
    return isinstance(result, type(expected)) and _close(result, expected, call.tolerance or _EVALPLUS_TOLERANCE)


def _close(result: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, list | tuple):
        if not isinstance(result, list | tuple) or len(result) != len(expected):
            return False
        return all(_close(one, other, tolerance) for one, other in zip(result, expected, strict=True))
    if result == expected or (result != result and expected != expected):
        return True
    try:
        return bool(abs(expected) < math.inf and abs(result - expected) <= tolerance + 1e-7 * abs(expected))
    except (TypeError, OverflowError):
        return False


def _same_match(result: Any, expected: Any, _: Call) -> object:
    """The reference returns a match or None. A program may also say True or False."""
    return (result if isinstance(result, bool) else result is not None) == (expected is not None)


def _any_root(result: Any, _: Any, call: Call) -> object:
    [factors, *_] = decode(call.arguments)
    return abs(sum(factor * math.pow(result, power) for power, factor in enumerate(factors))) <= call.tolerance


def _either_digit_distance(result: Any, expected: Any, call: Call) -> object:
    """The reference pairs digits from the left. Padding the shorter number with zeros is as good a reading."""
    if result == expected:
        return True
    numbers = list(map(str, decode(call.arguments)))
    first, second = ([int(digit) for digit in number.zfill(max(map(len, numbers)))] for number in numbers)
    return result == sum(abs(one - other) for one, other in zip(first, second, strict=True))


def _either_pyramid_area(result: Any, expected: Any, call: Call) -> object:
    """The reference takes the height along a face. The upright height is as good a reading."""
    edge, height = decode(call.arguments)
    upright = round(edge**2 + 2 * edge * math.sqrt(height**2 + (edge / 2) ** 2))
    return _evalplus(result, expected, call) or abs(result - upright) <= call.tolerance


_RULES: dict[Acceptance, Callable[[Any, Any, Call], object]] = {
    "equal": lambda result, expected, _: result == expected,
    "unequal": lambda result, expected, _: result != expected,
    "identical": lambda result, expected, _: result is expected,
    "less_apart": lambda result, expected, call: abs(result - expected) < call.tolerance,
    "at_most_apart": lambda result, expected, call: abs(result - expected) <= call.tolerance,
    "isclose": lambda result, expected, call: math.isclose(
        result, expected, rel_tol=call.relative_tolerance, abs_tol=call.tolerance
    ),
    "as_json": _as_json,
    "livecodebench": _livecodebench,
    "apps": _apps,
    "evalplus": _evalplus,
    "same_members": lambda result, expected, _: set(result) == set(expected),
    "same_match": _same_match,
    "any_root": _any_root,
    "either_digit_distance": _either_digit_distance,
    "either_pyramid_area": _either_pyramid_area,
}
