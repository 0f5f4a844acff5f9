"""Whether what a script printed is the right output. docs/tasks.md gives each rule in words."""

import math
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation

from crosstest.records.cases import Comparison

WHOLE = re.compile(r"[+-]?[0-9]+")
NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def same_output(printed: str, expected: str, comparison: Comparison, tolerance: float | None = None) -> bool:
    if printed == expected:
        return True
    if tolerance is not None:
        return _each(printed.split(), expected.split(), lambda a, b: _close(a, b, tolerance, tolerance))
    return _RULES[comparison](printed, expected)


def grader_accepts(printed: str, expected: str, comparison: Comparison) -> bool:
    """As the benchmark's own grader decides. Two of them compare whole numbers as floats."""
    if same_output(printed, expected, comparison):
        return True
    if comparison == "apps":
        first, second = (list(filter(None, _stripped_lines(text))) for text in (printed, expected))
        return _each(first, second, lambda a, b: _close_as_floats(a, b, 1e-8 + 1e-5 * abs(_float(b))))
    first, second = printed.lower().split(), expected.lower().split()
    return comparison == "codecontests" and _each(first, second, lambda a, b: _close_as_floats(a, b, 1e-5))


def canonical(printed: str) -> str:
    """Equal for two outputs that agree: the same tokens, with fractions to six significant digits."""
    tokens = printed.split()
    if "." in printed:
        tokens = [_rounded(token) if "." in token and NUMBER.fullmatch(token) else token for token in tokens]
    return " ".join(tokens)


def _rounded(token: str) -> str:
    value = float(token)
    return f"{value + 0.0:.0f}" if value.is_integer() else f"{value:.6g}"


def _each(printed: list[str], expected: list[str], same: Callable[[str, str], bool]) -> bool:
    return len(printed) == len(expected) and all(a == b or same(a, b) for a, b in zip(printed, expected, strict=True))


def _close(printed: str, expected: str, absolute: float, relative: float = 0.0) -> bool:
    """Two whole numbers must be equal. As floats, two large ones could differ and still seem the same."""
    if not (NUMBER.fullmatch(printed) and NUMBER.fullmatch(expected)):
        return False
    if WHOLE.fullmatch(printed) and WHOLE.fullmatch(expected):
        return Decimal(printed) == Decimal(expected)
    right = float(expected)
    return math.isfinite(right) and abs(float(printed) - right) <= max(absolute, relative * abs(right))


def _close_as_floats(printed: str, expected: str, allowed: float) -> bool:
    return _float(printed) == _float(expected) or abs(_float(printed) - _float(expected)) <= allowed < math.inf


def _float(word: str) -> float:
    return float(word) if NUMBER.fullmatch(word) else math.nan


def _stripped_lines(text: str) -> list[str]:
    return [line.strip() for line in text.strip().split("\n")]


def _lines(printed: str, expected: str) -> bool:
    first, second = ([line.rstrip() for line in text.rstrip().split("\n")] for text in (printed, expected))
    return first == second


def _tokens(printed: str, expected: str) -> bool:
    return printed.split() == expected.split()


def _livecodebench(printed: str, expected: str) -> bool:
    def same_numbers(a: str, b: str) -> bool:
        try:
            return list(map(Decimal, a.split())) == list(map(Decimal, b.split()))
        except InvalidOperation:
            return False

    return _each(_stripped_lines(printed), _stripped_lines(expected), same_numbers)


def _apps(printed: str, expected: str) -> bool:
    def token_sets(lines: list[str]) -> set[frozenset[object]]:
        return {frozenset(map(to_three_places, line.split())) for line in lines}

    def to_three_places(token: str) -> object:
        return (
            Decimal(token) if WHOLE.fullmatch(token) else round(float(token), 3) if NUMBER.fullmatch(token) else token
        )

    first, second = (list(filter(None, _stripped_lines(text))) for text in (printed, expected))
    return _each(first, second, lambda a, b: _close(a, b, 1e-8, 1e-5)) or token_sets(first) == token_sets(second)


def _codecontests(printed: str, expected: str) -> bool:
    return _each(printed.lower().split(), expected.lower().split(), lambda a, b: _close(a, b, 1e-5))


_RULES: dict[Comparison, Callable[[str, str], bool]] = {
    "lines": _lines,
    "tokens": _tokens,
    "livecodebench": _livecodebench,
    "apps": _apps,
    "codecontests": _codecontests,
}
