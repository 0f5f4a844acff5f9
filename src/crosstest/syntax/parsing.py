"""The one way to parse Python outside the sandbox, and indenting that leaves strings alone."""

import ast
import gc
import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# Null bytes and lone surrogates raise ValueError; the rest come from text that overflows the parser.
_REFUSALS = (SyntaxError, ValueError, MemoryError, RecursionError, OverflowError, SystemError)
_STRING_OR_COMMENT = re.compile(
    r"""\#[^\n]*
    |\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\")?
    |'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?
    |"(?:[^"\\\n]++|\\.)*+"?
    |'(?:[^'\\\n]++|\\.)*+'?""",
    re.VERBOSE | re.DOTALL,
)
_BRACKET = re.compile(r"[][(){}]")
# CPython takes quadratic time to compile a call's keywords and to parse an f-string's fields.
_LONG, _MOST_FIELDS = 20_000, 1000
_F_STRING = re.compile(rf"\b(?i:r?fr?)(?=['\"])(?:{_STRING_OR_COMMENT.pattern})", re.VERBOSE | re.DOTALL)

_FILE = "<source>"
warnings.filterwarnings("ignore", module=_FILE)
_one_at_a_time = threading.Lock()  # before Python 3.12, threads share the parser's depth counter
os.register_at_fork(
    before=_one_at_a_time.acquire, after_in_parent=_one_at_a_time.release, after_in_child=_one_at_a_time.release
)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Syntax trees hold no cycles, and searching a long reply's for some takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def parse_or_error(source: str) -> ast.Module | SyntaxError:
    """The syntax tree, or the parser's complaint. No text makes it raise, warn or take long."""
    if len(source) > _LONG and any(found[0].count("{") > _MOST_FIELDS for found in _F_STRING.finditer(source)):
        return SyntaxError("an f-string has too many fields")
    try:
        with _one_at_a_time:
            return ast.parse(source, _FILE)
    except _REFUSALS as error:
        return error if isinstance(error, SyntaxError) else SyntaxError(str(error) or "nested too deeply")


def parse(source: str) -> ast.Module | None:
    tree = parse_or_error(source)
    return None if isinstance(tree, SyntaxError) else tree


def compiles(source: str) -> bool:
    """Stricter than parsing: a `return` outside a function, for one, does not compile."""
    if len(source) > _LONG:
        tree = parse(source)
        return tree is not None and not any(isinstance(node, ast.Return) for node in tree.body)
    try:
        compile(source, _FILE, "exec", dont_inherit=True)
    except _REFUSALS:
        return False
    return True


def with_unix_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def is_code(line: str) -> bool:
    """False for a blank line or a comment."""
    return line.lstrip()[:1] not in ("", "#")


def bare_lines(source: str) -> list[str]:
    """The lines without comments, and with each string as `0`. A line that starts inside a string starts with \\0."""

    def blank(found: re.Match[str]) -> str:
        return "" if found[0][0] == "#" else "0" + "\n\0" * found[0].count("\n")

    return _STRING_OR_COMMENT.sub(blank, source).split("\n")


def shift(source: str, margin: str = "") -> str:
    """Replace the margin that the statements share. Lines inside a string stay as they are."""
    lines, bare = source.split("\n"), bare_lines(source)
    if not margin and bare[0][:1].strip():
        return source
    margins, depth = set(), 0
    for line in bare:
        if depth <= 0 and line.strip() and line[0] != "\0":
            margins.add(margin_of(line))
        depth = max(0, depth + sum(1 if bracket in "([{" else -1 for bracket in _BRACKET.findall(line)))
    old = os.path.commonprefix(list(margins))  # noqa: RUF071 (margins, not paths)
    if old == margin:
        return source
    return "\n".join(
        line if code.startswith("\0") else margin + line.removeprefix(old) if line.strip() else ""
        for line, code in zip(lines, bare, strict=True)
    )


def entry_names(entry_point: str) -> tuple[str, str]:
    """The name that a program defines and the name that is called: `Solution` and `solve` for `Solution().solve`."""
    names = re.findall(r"[^\W\d]\w*", entry_point) or [entry_point]
    return names[0], names[-1]
