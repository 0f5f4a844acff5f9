"""The program in a reply, for a compiled language. docs/languages.md gives the rules."""

import re
import textwrap
from typing import NamedTuple

from crosstest.extraction.answers import final_answer
from crosstest.languages import LANGUAGES, language_called
from crosstest.languages.language import Compiled, bare
from crosstest.records.replies import Form
from crosstest.syntax.parsing import with_unix_line_ends

_FENCE = re.compile(
    r"(?P<quoted>^[ \t]*>[ \t>]*)?(?:```+|^[ \t]*~~~+(?=[ \t]*[\w+]*$))"
    r"(?:[ \t]*\{?\.?(?P<label>[A-Za-z][\w+#-]*)(?:[ :}][^\n`#;]*)?(?=$|[ \t]*#))?"
    r"|^[ \t]*(?:<(?:code|answer|solution)>|\[(?:BEGIN|CODE)\])"
    r"|(?:</(?:code|answer|solution)>|\[(?:DONE|/CODE)\])[ \t]*$",
    re.MULTILINE,
)


class _Block(NamedTuple):
    text: str
    label: str | None  # the language that its fence names
    fenced: bool


def program(text: str, form: Form, name: str) -> str:
    """The last block with a `main`, and one that reads its input before one that does not."""
    language = LANGUAGES[name].compiled
    assert language
    text = with_unix_line_ends(text).removeprefix("\ufeff")
    if _is_only_code(text, language):
        return _first_program(text, language) if form == "completion" else text
    answer = final_answer(text)
    blocks = _blocks(answer)
    codes = [_code(block, language) for block in blocks]
    whole = [code for code in codes if language.has_main(code)]
    reading = [code for code in whole if language.reads.search(bare(code))]
    # Code with no `main` is still what the model offered, and the compiler will say what it lacks.
    named = [code for code, block in zip(codes, blocks, strict=True) if code and language_called(block.label) == name]
    if found := reading or whole or named:
        return _first_program(found[-1], language) if form == "completion" and whole else found[-1]
    if len(blocks) > 1 or "```" in answer or not answer.strip():
        return ""
    return answer if form == "solution" else codes[0] * ("{" in codes[0])


def _is_only_code(text: str, language: Compiled) -> bool:
    """A fence or a marker inside its strings and comments is then part of the program."""
    code = bare(text).strip()
    return (
        bool(language.first_line.match(text.strip().partition("\n")[0]))
        and code.endswith(("}", ";"))
        and not re.search("`|</?think", code)
        and language.has_main(text)
    )


def _blocks(answer: str) -> list[_Block]:
    """Cut at every fence, since models leave them out and leave them open."""
    blocks, start, label, inside, quoted = [], 0, None, False, False
    for fence in [*_FENCE.finditer(answer), None]:
        text = answer[start : fence.start() if fence else None]
        if text.strip():
            blocks.append(_Block(re.sub(r"(?m)^[ \t]*> ?", "", text) if quoted else text, label, inside))
        if fence:
            start, label, quoted = fence.end(), fence["label"], bool(fence["quoted"])
            inside = bool(label) or not inside
    return blocks


def _code(block: _Block, language: Compiled) -> str:
    """Prose is taken off what stands outside fences, and off the end of a block whose fence was left open."""
    text = textwrap.dedent(block.text).strip("\n")
    if not block.fenced:
        text = _from_first_line(text, language)
    ends = _top_level_ends(text)
    if ends and not re.search(r"[{#]|;[ \t]*$", bare(text)[ends[-1] :], re.MULTILINE):
        rest = text[ends[-1] :]
        text = text[: ends[-1]] if bare(rest).strip() else text
    return text.rstrip() + "\n" if text.strip() else ""


def _first_program(text: str, language: Compiled) -> str:
    """A base model may go on to another program, which starts afresh after the first one's `main`."""
    code = bare(text)
    first, *later = (found.start() for found in language.main.finditer(code))
    if not later or not (end := next((end for end in _top_level_ends(text) if first < end < later[0]), None)):
        return text
    starts_afresh = re.search(r"(?m)^(?:#[ \t]*include|import) ?", code[end : later[0]]) and "#if" not in code
    return text[:end] + "\n" if starts_afresh else text


def _from_first_line(text: str, language: Compiled) -> str:
    lines = text.split("\n")
    first = next((at for at, line in enumerate(lines) if language.first_line.match(line.lstrip())), len(lines))
    return "\n".join(lines[first:])


def _top_level_ends(text: str) -> list[int]:
    """The places after each outermost closing brace."""
    depth, ends = 0, []
    for brace in re.finditer(r"\{|\};?", bare(text)):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            ends.append(brace.end())
    return ends
