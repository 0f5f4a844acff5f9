"""The program and the cases in a reply, for a task that reads standard input. docs/samples.md gives the rules."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from crosstest.extraction.answers import between_markers, blocks, final_answer
from crosstest.extraction.script_blocks import PRINTS, CodeBlock, script_in
from crosstest.extraction.statements import statements
from crosstest.records.case_text import RUN, case_text
from crosstest.records.cases import InputOutput
from crosstest.records.replies import Form
from crosstest.syntax.parsing import compiles, parse, shift

MOST_CHARACTERS = 250_000  # of a suite's cases together, as they are shown

_LABELLED = re.compile(
    r"^[-*# \d.]*(?:sample |example |expected |test )?(input|output)(?: ?#?\d+)?\**(?::\**[ \t]*\n?|[ \t]*\n)",
    re.IGNORECASE | re.MULTILINE,
)


def program(text: str, form: Form) -> str:
    """A whole script, main guard and all."""
    text = text.removeprefix("\ufeff")
    if (
        between_markers(text) is text
        and compiles(text)
        and PRINTS.search(text)
        and not text.lstrip().startswith("'''py")
    ):
        return text
    answer = between_markers(final_answer(text))
    found = blocks(answer)
    if len(found) == 1 and found[0].text == answer:
        return answer if form == "solution" or (compiles(answer) and PRINTS.search(answer)) else _without_prose(answer)
    code, prose = [], ""
    for block in found:
        python = "" if block.foreign else shift(block.text).strip("\n") + "\n"
        if statements_only := _without_prose(python):
            code.append(CodeBlock(python if compiles(python) else statements_only, prose))
        prose = "" if statements_only else block.text
    return script_in(code)


def _without_prose(text: str) -> str:
    """From the first statement to the last. A lone word or number is no statement."""
    found = statements(text)
    sound = [at for at, each in enumerate(found) if each.defines or any(map(_does_something, each.nodes))]
    if not sound:
        return ""
    code = [at for at, each in enumerate(found) if at in sound or (each.broken and at > sound[0])]
    return "\n".join(each.source.rstrip("\n") for each in found[code[0] : code[-1] + 1]).strip("\n") + "\n"


def _does_something(node: ast.stmt) -> bool:
    if isinstance(node, ast.AnnAssign):  # "Output: 3"
        return node.value is not None
    return not isinstance(node, ast.Expr) or isinstance(node.value, ast.Call | ast.ListComp)


def cases(text: str) -> list[InputOutput]:
    """Pairs of input and output, written as assertions, as JSON, or under the words Input and Output."""
    answer = final_answer(text)
    parts = [answer] if parse(answer) else [block.text for block in blocks(answer)]
    pairs = [pair for part in parts for pair in _asserted(part)] or list(_in_json(answer)) or list(_labelled(answer))
    kept, size = [], 0
    for pair in pairs:
        case = InputOutput(pair.input.removesuffix("\n") + "\n", pair.output).in_utf8()
        if (size := size + len(case_text(case))) <= MOST_CHARACTERS:
            kept.append(case)
    return kept


def _asserted(source: str) -> Iterator[InputOutput]:
    texts: dict[str, str] = {}

    def text_of(node: ast.expr) -> str | None:
        match node:
            case ast.Constant(str() | int() | float() as value):
                return str(value)
            case ast.Name(name):
                return texts.get(name)
            case ast.Call(ast.Attribute(inner, "strip" | "rstrip"), []):
                return text_of(inner)
        return None

    nodes = [node for statement in statements(source) for top in statement.nodes for node in _in_order(top)]
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if (text := text_of(value)) is not None:
                texts[name] = text
            case ast.Assert(ast.Compare(left, [ast.Eq()], [right])):
                calls = [each for each in ast.walk(left) if isinstance(each, ast.Call) and len(each.args) == 1]
                given = [text_of(call.args[0]) for call in calls if getattr(call.func, "id", "") == RUN]
                if len(given) == 1 and given[0] is not None and (printed := text_of(right)) is not None:
                    yield InputOutput(given[0], printed)


def _in_order(statement: ast.stmt) -> list[ast.stmt]:
    return sorted((node for node in ast.walk(statement) if isinstance(node, ast.stmt)), key=lambda node: node.lineno)


def _in_json(text: str) -> Iterator[InputOutput]:
    """Object by object, so that a list that was cut off still gives its whole ones."""
    decoder = json.JSONDecoder(strict=False)
    for start in re.finditer(r'\{\s*"(?:input|output|name|description)"', text):
        with suppress(ValueError, RecursionError):
            test, _ = decoder.raw_decode(text[start.start() : start.start() + MOST_CHARACTERS])
            if isinstance(given := test.get("input"), str):
                printed = test.get("output", test.get("expected_output", test.get("expected")))
                yield InputOutput(given, None if printed is None else str(printed))


def _labelled(text: str) -> Iterator[InputOutput]:
    def content(section: str) -> str:
        fenced = re.match(r"\s*```\w*\n(.*?)```", section, re.DOTALL)
        return fenced[1] if fenced else re.split(r"\n\s*\n|```", section.strip("\n"))[0].strip() + "\n"

    _, *parts = _LABELLED.split(text)
    sections = [(label.lower(), section) for label, section in zip(parts[::2], parts[1::2], strict=True)]
    for (first, given), (second, printed) in pairwise(sections):
        if (first, second) == ("input", "output"):
            yield InputOutput(content(given), content(printed))
