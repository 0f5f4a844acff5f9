"""Whether an answer to a contest task is right, with the leeway that its statement gives and no more."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from itertools import groupby
from numbers import Real
from typing import Any

from crosstest.judge.comparisons import NUMBER, WHOLE
from crosstest.records.cases import Comparison, Leeway

# Where a statement names no error. These benchmarks' expected fractions are often rounded, to no stated length.
_UNSTATED_ERROR: dict[Comparison, Leeway] = {
    "apps": Leeway(absolute_error=1e-6, relative_error=1e-6),
    "codecontests": Leeway(absolute_error=1e-5),
}
_LEADING_ZERO = re.compile(r"[+-]?0[0-9]")
_ROUNDING = 1 + 1e-9  # so that an answer that is off by exactly the stated error passes


def right_output(printed: str, expected: str, comparison: Comparison, leeway: Leeway) -> bool:
    if printed == expected:
        return True
    if leeway.any_case:
        printed, expected = printed.lower(), expected.lower()
    unstated = _UNSTATED_ERROR.get(comparison, leeway)

    def same_word(word: str, right: str) -> bool:
        errors = leeway if leeway.allows_error or WHOLE.fullmatch(right) else unstated
        return word == right or (leeway.trailing_zeros and _same_number(word, right, errors))

    def same_line(words: list[str], right: list[str]) -> bool:
        return words == right or _pairwise(words, right, same_word)

    if comparison == "codecontests" and same_line(printed.split(), expected.split()):
        return True
    lines, right_lines = (_lines(text, keep_blank=comparison == "livecodebench") for text in (printed, expected))
    return any(
        _pairwise(arranged(lines), arranged(right_lines), same_line) for arranged in _ARRANGEMENTS[leeway.any_order]
    )


def right_result(result: Any, expected: Any, leeway: Leeway) -> bool:
    """The expected value was JSON, so a tuple stands for a list. It raises what `==` would raise in a test."""
    if leeway.any_order and isinstance(result, list | tuple) and isinstance(expected, list):
        result, expected = sorted(result, key=_rank), sorted(expected, key=_rank)
    return _same_value(result, expected, leeway)


def _same_value(result: Any, expected: Any, leeway: Leeway) -> bool:
    if isinstance(expected, list) and isinstance(result, list | tuple):
        return _pairwise(result, expected, lambda item, right: _same_value(item, right, leeway))
    if isinstance(expected, dict) and isinstance(result, dict):
        return result.keys() == expected.keys() and all(_same_value(result[k], expected[k], leeway) for k in expected)
    if result == expected:
        return True
    # Two whole numbers must be equal.
    if not (isinstance(expected, float) or isinstance(result, float)) or not leeway.allows_error:
        return False
    try:
        return all(map(_is_number, (result, expected))) and _within(float(result), float(expected), leeway)
    except OverflowError:
        return False


def _is_number(value: object) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _same_number(word: str, right: str, errors: Leeway) -> bool:
    """A word with a leading zero, such as a string of bits, is text. Two whole numbers must be equal."""
    if not all(NUMBER.fullmatch(each) and not _LEADING_ZERO.match(each) for each in (word, right)):
        return False
    if errors.allows_error and not (WHOLE.fullmatch(word) and WHOLE.fullmatch(right)):
        return _within(float(word), float(right), errors)
    try:
        return Decimal(word) == Decimal(right)
    except InvalidOperation:
        return False


def _within(value: float, right: float, errors: Leeway) -> bool:
    allowed = max(errors.absolute_error, errors.relative_error * abs(right))
    return math.isfinite(right) and abs(value - right) <= allowed * _ROUNDING


def _pairwise(items: Sequence[Any], right: Sequence[Any], same: Callable[[Any, Any], bool]) -> bool:
    return len(items) == len(right) and all(map(same, items, right))


def _lines(text: str, keep_blank: bool) -> list[list[str]]:
    return [words for line in text.strip().split("\n") if (words := line.split()) or keep_blank]


def _rank(value: Any) -> tuple[int, Any]:
    """An order for values of any types, in which close numbers are neighbours."""
    if isinstance(value, list | tuple):
        return 0, [_rank(item) for item in value]
    if isinstance(value, dict):
        return 1, sorted(map(_rank, value.items()))
    if isinstance(value, Real):
        return 2, value
    return 3, str(value)


def _word_rank(word: str) -> tuple[float, str]:
    return float(word) if NUMBER.fullmatch(word) else math.inf, word


def _sorted_lines(lines: list[list[str]]) -> list[list[str]]:
    """A line changes places only with its neighbours of as many words, so a count stays above what it counts."""
    return [
        line for _, run in groupby(lines, len) for line in sorted(run, key=lambda words: list(map(_word_rank, words)))
    ]


def _sorted_words(lines: list[list[str]]) -> list[list[str]]:
    return [sorted(words, key=_word_rank) for words in lines]


_ARRANGEMENTS: dict[str | None, list[Callable[[list[list[str]]], list[list[str]]]]] = {
    None: [list],
    "lines": [list, _sorted_lines],
    "items": [list, _sorted_lines, _sorted_words],
}
