"""The part of a reply that is its answer, and the blocks that fences cut it into."""

import ast
import re
from itertools import pairwise
from typing import NamedTuple

from crosstest.syntax.parsing import parse, shift, with_unix_line_ends

# Markers do not count inside a string on one line. An apostrophe within a word opens none.
_QUOTED = r"""(?<![\w"'])[rbf]{0,2}(?:"[^"\n]*"|'[^'\n]*')(?!\w)"""
_THOUGHT = r"(?:\w{1,12}:)?(?:think|thinking|thoughts?|reasoning|scratchpad|analysis)"
_SPECIAL_THOUGHT = r"(?:think|thinking|thought|reasoning)"
_MARKER = re.compile(
    rf"""{_QUOTED}|(?<!`)`<[^`\s]{{1,30}}>`
    |(?P<open><{_THOUGHT}>|\[THINK\]|◁think▷|<\|channel\|>(?:analysis|commentary)|<\|channel>|<unused94>
      |<\|(?:(?:begin|start)_(?:of_)?{_SPECIAL_THOUGHT}|{_SPECIAL_THOUGHT}_(?:begin|start)|inner_prefix)\|>)
    |(?P<close></{_THOUGHT}>|\[/THINK\]|◁/think▷|<channel\|>|<unused95>
      |<\|(?:end_(?:of_)?{_SPECIAL_THOUGHT}|{_SPECIAL_THOUGHT}_end|inner_suffix)\|>|\.\.\.done\ thinking\.)
    |(?P<final><\|channel\|>final(?:[^\n]{{0,40}}?<\|message\|>)?|assistantfinal
      |\[BEGIN\ FINAL\ RESPONSE\]|(?<![^\n])Here\ is\ my\ response:)
    |(?P<token><[|\uff5c][\w\u2581]{{1,30}}[|\uff5c]>|</s>|<(?:end_of_turn|end_of_utterance|bos|eos|eot|pad|seed:eos|file_sep|turn\|)>
      |\[\|endofturn\|\]|\[e~\[|\[END\ FINAL\ RESPONSE\])""",
    re.VERBOSE | re.IGNORECASE,
)
# A base model goes on to an unrelated text after these.
_ENDS = ("<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>", "<file_sep>", "<|file_separator|>", "<|file_sep|>")
_BEGIN = re.compile(r"^[ \t]*\[BEGIN\](?:[ \t]*\n)?", re.MULTILINE)
_DONE = re.compile(r"\[DONE\][ \t]*$", re.MULTILINE)
_IN_QUOTES = re.compile(r"""\s*(['"])(?!\1)(.*\b(?:def|import|lambda) .*)\1\s*""", re.DOTALL)
# gpt-oss's channel names stay glued to the text when a server drops the special tokens.
_BARE_CHANNEL = re.compile(r"\s*(?:(?P<analysis>analysis(?= ?[A-Z`\n]))|final(?=[A-Z`]|(?:def|class|import|from) ))")

_PYTHON = r"(?i:i?python[\d.]*|py3?)"
_FENCE = re.compile(
    rf"""{_QUOTED}|(?<!\S)\#\ [^\n]*
    |(?P<fence>```+|^[ \t]*~~~+(?=[ \t]*\w*[ \t]*$))
     (?:[ \t]*\{{?\.?(?P<python>{_PYTHON})\b(?:[ \t]+(?=(?:def|class|import|from|return|assert)\ )|[^\n`]*)
       |[ \t]*(?P<language>[\w+#-]+)[ \t]*$)?
    |(?P<tag></?(?:code|pre|answer|solution|python)>|\[/?PYTHON\])""",
    re.VERBOSE | re.MULTILINE,
)


class Block(NamedTuple):
    text: str
    foreign: bool  # its fence names a language other than Python


def final_answer(text: str) -> str:
    """A reply without its reasoning and special tokens. Reasoning that never ends leaves no answer."""
    text = with_unix_line_ends(text).removeprefix("\ufeff")
    text = re.sub(r"(?m)^[ \xa0]+", lambda margin: " " * len(margin[0]), text) if "\xa0" in text else text
    channel = _BARE_CHANNEL.match(text)
    start = channel.end() if channel else 0
    thinking, closed = bool(channel and channel["analysis"]), False
    parts: list[str] = []
    for marker in _MARKER.finditer(text, start):
        if not marker.lastgroup:
            continue
        if not thinking:
            parts.append(text[start : marker.start()])
        start = marker.end()
        if marker[0].lower() in _ENDS and not thinking:
            return "\n".join(part for part in parts if part)
        if marker["open"]:
            thinking = True
        elif marker["final"]:
            parts, thinking = [], False
        elif marker["close"]:
            # Some chat templates put the opening tag in the prompt.
            if not thinking and not closed:
                parts = []
            thinking, closed = False, True
    if not thinking:
        parts.append(text[start:])
    return "\n".join(part for part in parts if part)


def reasoning_markers(text: str) -> list[str]:
    """The kinds of marker that a reply has, in order: `open`, `close` and `final`."""
    channel = _BARE_CHANNEL.match(text)
    first = ["open" if channel["analysis"] else "final"] if channel else []
    kinds = (marker.lastgroup for marker in _MARKER.finditer(text))
    return first + [kind for kind in kinds if kind and kind != "token"]


def between_markers(text: str) -> str:
    """The code between the [BEGIN] and [DONE] of MBPP's prompt, without the quotes that may be round it."""
    begin, done = _BEGIN.search(text), _DONE.search(text)
    if not (begin or done) or re.search(r"(?<!\[)\b(BEGIN|DONE) *[=,]", text):  # they may be the program's own names
        return text
    if (tree := parse(text)) and not any(getattr(node, "id", "") in ("BEGIN", "DONE") for node in ast.walk(tree)):
        return text
    end = done.start() if done else len(text)
    text = text[begin.end() if begin and begin.end() <= end else 0 : end]
    if not (quoted := _IN_QUOTES.fullmatch(text)):
        return text
    match (tree := parse(text.strip())) and tree.body:
        case [ast.Expr(ast.Constant(str(code)))]:  # on one line, with its line breaks escaped
            return code
    return quoted[2]


def blocks(answer: str) -> list[Block]:
    """Cut an answer at every fence. Fences are not paired, since models leave them out and leave them open."""
    fences = [found for found in _FENCE.finditer(answer) if found["fence"] or found["tag"]]
    starts = [0, *(fence.end() for fence in fences)]
    ends = [*(fence.start() for fence in fences), len(answer)]
    margins = ["", *(_margin(answer, fence) for fence in fences)]
    # A fence between two pieces that each hold half a triple-quoted string may be part of that string.
    halves = [piece for piece, span in enumerate(zip(starts, ends, strict=True)) if _has_half_a_string(answer, *span)]
    other_half = dict(pairwise(halves))
    found, piece = [], 0
    while piece < len(starts):
        margin, last = margins[piece], other_half.get(piece, piece)
        text = _without(margin, answer[starts[piece] : ends[last]])
        if last > piece and len(margins[piece + 1]) <= len(margin) and parse(shift(text)) is None:
            text, last = _without(margin, answer[starts[piece] : ends[piece]]), piece
        if text.strip():
            found.append(Block(text, foreign=bool(piece and fences[piece - 1]["language"])))
        piece = last + 1
    return found


def _has_half_a_string(text: str, start: int, end: int) -> bool:
    return bool(text.count('"""', start, end) % 2 or text.count("'''", start, end) % 2)


def _margin(answer: str, fence: re.Match[str]) -> str:
    """What a list or a quotation puts before a fence, and so before each line of its block."""
    before = answer[max(0, fence.start() - 40) : fence.start()].rpartition("\n")[2]
    before += (fence["fence"] or "").rstrip("`~")
    return "" if before.strip(" \t>") else before


def _without(margin: str, text: str) -> str:
    lines = text.split("\n")
    if margin and all(line.startswith(margin) or not line.strip(" \t>") for line in lines):
        return "\n".join(line[len(margin) :] for line in lines)
    return text
