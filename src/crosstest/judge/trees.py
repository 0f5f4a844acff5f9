"""Keys for source code. Code that differs only in layout and comments has one key, and so shares its verdicts."""

import ast
import hashlib
from functools import lru_cache
from typing import Any

from crosstest.syntax.parsing import parse

# Code that can read its own text is known by that text.
_READERS = ("inspect", "linecache", "traceback", "dis", "co_firstlineno", "f_lineno", "tb_lineno")
_READS_SOURCE = frozenset(
    part for word in _READERS for part in (word, *(f".{field}={word!r}" for field in ("attr", "name", "module")))
)
# A case's seed is made from its key, and prompts quote what a case drew. So the spelling of a key must never change.
_SPELT_AS_ONE = {
    "sys": {"maxsize", "float_info", "setrecursionlimit"},
    "pytest": {"raises", "approx", "fail"},
    "unittest": {"TestCase", "main"},
}


def text_key(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def tree_key(source: str) -> str:
    return (_remembered if len(source) < 20_000 else _few_remembered)(source)


def _tree_key(source: str) -> str:
    parts: list[str] = []
    try:
        if tree := parse(source):
            _spell(tree, parts, source)
    except RecursionError:
        parts.clear()
    return text_key(" ".join(parts) if parts and _READS_SOURCE.isdisjoint(parts) else f"text {source}")


_remembered = lru_cache(maxsize=4096)(_tree_key)
_few_remembered = lru_cache(maxsize=16)(_tree_key)


def _spell(node: Any, parts: list[str], source: str) -> None:
    """Empty fields are left out, so that the key is the same on later versions of Python."""
    kind, add = type(node), parts.append
    if kind is ast.Name:
        add(node.id)
        return
    if kind is ast.Constant:
        add(f"={hex(node.value) if type(node.value) is int else ascii(node.value)}")
        return
    add(f"({kind.__name__}")
    if kind is ast.Attribute and isinstance(node.ctx, ast.Load):
        if node.attr in _SPELT_AS_ONE.get(getattr(node.value, "id", ""), ()):
            add(f"{node.value.id} {node.attr})")
            return
    elif kind is ast.JoinedStr:
        # Python 3.12 takes quotes in an f-string that the images refuse, so there the spelling counts.
        parts += map(ascii, source.splitlines()[node.lineno - 1 : node.end_lineno])
    for field in kind._fields:
        value = getattr(node, field, None)
        if type(value) is list:
            if value:
                add(f"[{field}")
                for item in value:
                    _spell(item, parts, source) if isinstance(item, ast.AST) else add(f"={item!r}")
                add("]")
        elif isinstance(value, ast.AST):
            if field != "ctx":
                add(f".{field}")
                _spell(value, parts, source)
        elif value is not None:
            add(f".{field}={value!r}")
    add(")")


def reads_source(source: str) -> bool:
    return any(word in source for word in _READERS) and tree_key(source) == text_key(f"text {source}")
