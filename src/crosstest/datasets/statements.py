"""What a contest's statement says about how an answer is judged. docs/benchmarks.md gives each rule in words."""

import re
from collections.abc import Iterator

from crosstest.records.cases import Leeway


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_ANSWERING = r"\b(?:print|output|return|display|report|write)(?:s|ed|ing|ted)?\b"
_ANSWERS = r"(?:answer|solution|output|result)s?\b"
_DIGITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")

_INTERACTIVE = _pattern(
    r"\bthis is an? interactive\b|\b(?:problem|task) is (?:an )?interactive\b"
    r"|^\W*interaction(?: protocol)?\W*$|^\W*interactive (?:problem|task)\W*$"
)
_ON_ERROR = _pattern(
    r"\berrors?\b|\bprecision\b|\baccura|\btolerance\b"
    r"|\b(?:absolute|relative) (?:or \w+ )?difference\b.*\b(?:answer|output)"
    rf"|\b{_ANSWERS}.*\b(?:within|differs?)\b|\bwithin\b.*\b(?:accepted|correct)\b"
)
# 10^{-6}, 1e-6 and 0.000001. Where a page's superscript was lost, the first is written 10-6.
_SMALL_NUMBER = _pattern(
    r"(?<![\d.])(?:(?:(?P<factor>\d(?:\.\d+)?) ?(?:\\cdot|\\times|[*x\u00b7\u00d7]) ?)?"
    r"10 ?(?:\^|\*\*|<sup>)?[{( ]*- ?(?P<power>\d\d?)\b|(?P<plain>\d(?:\.\d+)?e-\d\d?|0\.0\d+))"
)
_PLACES = _pattern(
    rf"(?:at least|accura\w+ (?:up )?(?:to|of)|correct (?:up )?to|precision of) (?:at least )?"
    rf"(\d\d?|{'|'.join(_DIGITS)}) "
    r"(?:correct )?(?:decimal (?:place|digit)s?|decimals|(?:digit|place)s? after)"
)
_FREE_ORDER = r"\bin (?:any|(?:an )?arbitrary) order\b"
_ANY_ORDER = _pattern(
    rf"{_ANSWERING}.*{_FREE_ORDER}|\b{_ANSWERS} (?:can|may) be \w* ?{_FREE_ORDER}"
    rf"|{_FREE_ORDER}.*\b(?:accepted|acceptable)\b"
    rf"|\bany order (?:is|will be) (?:accept|allowed|fine)"
    r"|^(?:the |their )?order (?:does not|doesn't|is not) (?:matter|important)"
    rf"|\border\b.*(?:{_ANSWERING}|\b{_ANSWERS}).*(?:not|n't) (?:matter|important)"
    rf"|(?:{_ANSWERING}|\b{_ANSWERS}).*\border (?:\w+ ){{0,4}}(?:does not|doesn't|is not) (?:matter|important)"
)
# "Print the least cost, if the jobs can be done in any order" is about the jobs.
_ORDER_OF_STEPS = _pattern(
    rf"\b(?:if|when|by|after|given|where|whether|such that|that (?:can|may))\b"
    rf"(?:(?!{_ANSWERING}).){{0,80}}{_FREE_ORDER}"
    rf"|\bnot {_FREE_ORDER}"
)
_WHOLE_LINES = _pattern(rf"(?<!of )(?<!of the )\b(?:lines|rows|pairs|triples)\b[^,]{{0,30}}{_FREE_ORDER}")
_ANY_CASE = _pattern(
    rf"{_ANSWERING}.*\bin (?:any|arbitrary|either) (?:letter )?(?:case|register)\b"
    r"|\b(?:judge|checker|output|answer)s? (?:is|are) (?:case.insensitive|not case.sensitive)"
    r"|(?-i:\b(?:yEs|yES|YeS|nO)\b).*\b(?:accepted|recognized|correct|treated)"
)
_TRAILING_ZEROS = _pattern(r"\b(?:without|no|not have|not contain) (?:\w+ ){0,3}trailing [`$]?(?:zero|0)")
_SEVERAL = _pattern(
    rf"\b(?:multiple|several|many|more than one)\b.*(?:{_ANSWERING}|\b(?:find|choose|give)\b) "
    r"(?:\w+ )?(?:any|whichever)\b(?! (?:order|case|number of))"
    r"|\b(?:multiple|several|many|more than one)\b.*\bany\b.*\b(?:accepted|acceptable|correct|will do)\b"
    rf"|{_ANSWERING} any (?:one|of (?:them|these|those)"
    rf"|such|valid|correct|possible|suitable|optimal|example|{_ANSWERS})\b"
    rf"|{_ANSWERING}.*\bany (?:valid|correct|suitable)\b(?<!for any valid)"
    r"|\bany (?:valid|correct|such) \w+ (?:will be|is) accepted"
)


def is_interactive(statement: str) -> bool:
    return any(map(_INTERACTIVE.search, _sentences(statement)))


def on_several_answers(statement: str) -> str | None:
    """The sentence that allows more than one answer."""
    found = (each for each in _sentences(statement) if _SEVERAL.search(each) and not _ANY_CASE.search(each))
    return next(found, None)


def leeway_in(statement: str) -> Leeway:
    sentences = list(_sentences(statement))
    absolute, relative = next(filter(None, map(_errors, sentences)), None) or _from_places(sentences)
    orders = [each for each in sentences if _ANY_ORDER.search(each) and not _ORDER_OF_STEPS.search(each)]
    return Leeway(
        absolute_error=absolute,
        relative_error=relative,
        any_order=None if not orders else "lines" if all(map(_WHOLE_LINES.search, orders)) else "items",
        any_case=any(map(_ANY_CASE.search, sentences)),
        trailing_zeros=not any(map(_TRAILING_ZEROS.search, sentences)),
    )


def _sentences(statement: str) -> Iterator[str]:
    """A line that goes on in lower case was wrapped. The cut keeps the patterns quick on an example's long line."""
    unwrapped = re.sub(r"(?<=[\w,]) ?\r?\n(?=[a-z]{2}|\$?10 ?\^)", " ", statement)
    for sentence in re.split(r"(?<=[.!?])\s+(?![a-z])|\n", unwrapped.replace("\u2212", "-")):
        yield " ".join(sentence.replace("$", "").split())[:500]


def _errors(sentence: str) -> tuple[float, float] | None:
    """The absolute and the relative error that it allows. One that is not named is absolute."""
    if not (_ON_ERROR.search(sentence) and (found := _SMALL_NUMBER.search(sentence))):
        return None
    error, words = float(found["plain"] or f"{found['factor'] or 1}e-{found['power']}"), sentence.lower()
    relative = "relative" in words
    return error * ("absolute" in words or not relative), error * relative


def _from_places(sentences: list[str]) -> tuple[float, float]:
    """As in "print at least 6 digits after the point"."""
    for sentence in sentences:
        if (found := _PLACES.search(sentence)) and re.search(f"{_ANSWERING}|{_ANSWERS}", sentence, re.IGNORECASE):
            count = found[1].lower()
            return float(f"1e-{count if count.isdecimal() else _DIGITS.index(count) + 1}"), 0.0
    return 0.0, 0.0
