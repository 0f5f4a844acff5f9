"""New input for a script. Its format is not known, so the lines, the tokens on each and all likely counts stay."""

import re
from collections.abc import Iterator
from random import Random

from crosstest.records.cases import InputOutput

_WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_TOKEN = re.compile(r"\S+")


def changed_input(known: InputOutput, random: Random) -> InputOutput:
    lines = known.input.split("\n")
    rows = [_TOKEN.findall(line) for line in lines]
    free = list(_free_tokens(rows))
    for line, at in random.sample(free, min(len(free), random.randint(1, 3))):
        rows[line][at] = _changed_token(rows[line][at], rows[line], random)
    return InputOutput("\n".join(map(_rewritten, lines, rows)))


def _rewritten(line: str, tokens: list[str]) -> str:
    """With the line's own spacing."""
    remaining = iter(tokens)
    return _TOKEN.sub(lambda _: next(remaining), line)


def _free_tokens(rows: list[list[str]]) -> Iterator[tuple[int, int]]:
    """The line and position of each token that is unlikely to say how much input follows."""
    filled = [line for line, row in enumerate(rows) if row]
    for order, line in enumerate(filled):
        row, later = rows[line], len(filled) - order - 1
        # A short line with more below may give sizes, and the first of any line's numbers may count the rest.
        may_give_sizes = later and (order == 0 or len(row) <= 3)
        for at, token in enumerate(row):
            if not _WHOLE.fullmatch(token):
                if not token.isalpha() or len(row) == 1:  # a word among other tokens may be a command
                    yield line, at
            elif not may_give_sizes and not (at == 0 and len(row) > 1 and int(token) in _counts(row)):
                yield line, at


def _counts(row: list[str]) -> tuple[int, int]:
    return len(row) - 1, len(row[1])


def _changed_token(token: str, row: list[str], random: Random) -> str:
    """A number stays within its line's range, or gets smaller if it is alone. A word keeps its length and letters."""
    if _WHOLE.fullmatch(token):
        numbers = [int(each) for each in row if _WHOLE.fullmatch(each)]
        least = min(numbers) if len(numbers) > 1 else min(numbers[0], 1)
        return str(random.randint(least, max(numbers)))
    digits = any(letter.isdigit() for letter in token)  # then its signs and points must stay where they are
    places = [at for at, letter in enumerate(token) if letter.isdigit() or not digits]
    at = random.choice(places)
    return token[:at] + token[random.choice(places)] + token[at + 1 :]
