"""A case that is impure only after its first assertion is settled by that assertion, if it does not hold."""

import ast
import io
from typing import NamedTuple

from crosstest.records.cells import Cell
from crosstest.syntax.parsing import parse

_GOES_ON = "crosstest: the case goes on"


class Opening(NamedTuple):
    assertion: str
    # The whole case, with a barrier after that assertion. The rest stays, so that it is compiled as it would be.
    barred: str


def opening_of(source: str) -> Opening | None:
    if not (tree := parse(source)) or not tree.body or not isinstance(first := tree.body[0], ast.Assert):
        return None
    lines = io.StringIO(source, newline="").readlines()
    start, rest = "".join(lines[: first.end_lineno]), "".join(lines[first.end_lineno :])
    return Opening(start, f"{start}assert False, {_GOES_ON!r}\n{rest}") if rest else None


def met_the_barrier(cell: Cell) -> bool:
    return _GOES_ON in cell.reason
