"""Text that people will read, with the standard library alone."""

import csv
import re
from pathlib import Path

# Control codes, the marks that reorder text, and halves of surrogate pairs.
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Spell out the characters that a terminal or browser would obey instead of showing."""
    return _UNSEEN.sub(lambda match: escaped(match[0]), text.replace("\r\n", "\n"))


def escaped(character: str) -> str:
    return character.encode("unicode_escape").decode()


def clipped(text: str, limit: int) -> str:
    """The start and end of a long text, with a note of what is missing."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[... {len(text) - 2 * half:,} characters cut ...]\n{text[-half:]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows of a result table, for code that cannot wait for pandas."""
    with path.open(newline="", encoding="utf-8") as file:
        return [{name: value.removeprefix("'") for name, value in row.items()} for row in csv.DictReader(file)]
