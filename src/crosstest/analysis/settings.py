"""The `selection` section."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from crosstest.analysis.selectors import FORMULAS
from crosstest.errors import suggest
from crosstest.records.section import Count, Section

# `oracle` has seen the hidden test, and `last` is the latest round of feedback, so neither is a formula.
NAMES = ("random", "oracle", *list(FORMULAS)[1:], "last")
_OWN = re.compile(r"(.+\.py):([^\W\d]\w*)")


def own_selector(entry: str) -> tuple[str, str] | None:
    """The file and the name in `mine.py:name`."""
    return (found[1], found[2]) if (found := _OWN.fullmatch(entry)) else None


def _known(entry: str) -> str:
    if (own := own_selector(entry)) and own[1] in NAMES:
        raise ValueError(f"{own[1]} is the name of a built-in selector. Rename your function.")
    if not own and entry not in NAMES:
        raise ValueError(f"unknown value {entry!r}. {suggest(entry, NAMES)} Your own is written FILE.py:FUNCTION.")
    return entry


Selector = Annotated[str, AfterValidator(_known), Field(examples=list(NAMES))]


class Selection(Section):
    """Which selection rules are scored."""

    k: list[Count] = Field([1, 2, 10], min_length=1)
    """The numbers of programs that a selector may submit."""
    selectors: list[Selector] | None = Field(None, min_length=1)
    """By default all that are built in. A function of your own is written `FILE.py:FUNCTION`."""

    @property
    def own(self) -> list[tuple[str, str]]:
        return [own for own in map(own_selector, self.selectors or ()) if own]

    @property
    def built_in(self) -> list[str]:
        """In the tables' order, with `oracle` last. `last` belongs to tables of rounds alone."""
        return [name for name in (*FORMULAS, "oracle") if self.selectors is None or name in self.selectors]
