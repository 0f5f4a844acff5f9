"""Reading a judge's answers. A value is parsed as a literal, and never run."""

import ast
import cmath
import re
from collections.abc import Iterator
from typing import Literal

from crosstest.experiments.counterfeits.records import PredictedCall
from crosstest.extraction.answers import final_answer
from crosstest.syntax.parsing import parse

NOT_A_LITERAL = object()
_LONGEST_LITERAL = 10_000
_TAIL = 20_000  # an answer comes last

_WORD = r"(?P<word>correct|incorrect|not correct|wrong)\b"
_VERDICT = re.compile(rf"\b(?:verdict|answer|conclusion)(?: is)?[\s:\"'\[<>]{{1,9}}{_WORD}(?!\W{{1,3}}or\b|/)")
_ECHO = re.compile(r"verdict: correct\W{1,4}or\W{1,4}verdict: incorrect")
_BARE = re.compile(rf"^\W*{_WORD}\W*$", re.MULTILINE)
_SENTENCE = re.compile(
    rf"(?:^|[.,:] )(?:so |thus |hence |therefore )?(?:the|this|your) (?:\w+ )?"
    rf"(?:program|code|function|solution|implementation) is {_WORD}"
    r"(?=[.!]|$| because| as | since| and )",
    re.MULTILINE,
)
# Small models often answer the prompt's question in its own words, and give no verdict line.
_RESTATED = re.compile(r"(?:^|[.,:] )the program does (not do )?what the task asks(?!.{0,30}\bbut\b)", re.MULTILINE)
_ANSWER = re.compile(r"\banswer(?: is\b:?|\**:)\**|[<\[]answer[>\]]", re.IGNORECASE)


def read_vote(reply: str) -> Literal["correct", "incorrect", "unreadable"]:
    """The last stated verdict; failing that, a line or a sentence that gives one, if all such agree."""
    text = _ECHO.sub("", re.sub(r"[*`_#]", "", final_answer(reply)[-_TAIL:].lower()))
    words = _VERDICT.findall(text)[-1:] or _BARE.findall(text) or _SENTENCE.findall(text)
    said = {word == "correct" for word in words} or {not denied for denied in _RESTATED.findall(text)}
    return "unreadable" if len(said) != 1 else "correct" if said.pop() else "incorrect"


def read_prediction(reply: str, call: PredictedCall) -> Literal["right", "confused", "wrong", "unreadable"]:
    """`confused` is what a correct program returns, where this program returns something else."""
    for source in _offered_values(final_answer(reply)[-_TAIL:], call.call):
        if (value := literal(source)) is not NOT_A_LITERAL:
            if same(value, literal(call.returns)):
                return "right"
            return "confused" if same(value, literal(call.correct_returns)) else "wrong"
    return "unreadable"


def _offered_values(text: str, call: str) -> Iterator[str]:
    marked = _ANSWER.split(text)
    stated = re.split(rf"{re.escape(call)}`? *(?:==|returns\b|->)", marked[-1])
    rest = re.split(r"[<\[]/answer[>\]]", stated[-1], flags=re.IGNORECASE)[0].strip()
    if fenced := re.match(r"```(?:\w*\n)?(.*?)(?:```|$)", rest, re.DOTALL):
        rest = fenced[1]
    rest = rest.removesuffix("```")
    # Without a marker, only a reply that is nothing but a value is one.
    for source in (rest, rest.partition("\n")[0]) if len(marked) + len(stated) > 2 else (rest,):
        yield source
        yield source.strip().removesuffix(".").strip("*`$ ")


def literal(source: str) -> object:
    if len(source) > _LONGEST_LITERAL or not (tree := parse(source.strip())) or len(tree.body) != 1:
        return NOT_A_LITERAL
    try:
        value = ast.literal_eval(tree.body[0].value) if isinstance(tree.body[0], ast.Expr) else ...
    except (ValueError, TypeError, OverflowError, RecursionError):
        return NOT_A_LITERAL
    # `[...]` is also how a list that holds itself is printed.
    elided = value is ... or any(getattr(node, "value", None) is ... for node in ast.walk(tree))
    return NOT_A_LITERAL if elided else value


def same(a: object, b: object) -> bool:
    """Python's `==`, but floats need agree only to six digits, and 1 is not True."""
    if isinstance(a, list | tuple) and isinstance(b, list | tuple) and type(a) is type(b):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[key], b[key]) for key in a)
    if isinstance(a, float) and isinstance(b, float):
        return cmath.isclose(a, b, rel_tol=1e-6, abs_tol=1e-12)
    return a == b and isinstance(a, bool) == isinstance(b, bool)
