"""A table as a paper would set it: models across, and the best in bold."""

from collections import defaultdict
from typing import NamedTuple

from crosstest.display.listings import Entry, Layout

_NOTHING = Entry("\N{EN DASH}")
_NOT_RIVALS = ("oracle",)  # it has seen the hidden test


class PaperTable(NamedTuple):
    header: list[str]
    keys: int  # the first so many columns name a row
    rows: list[list[Entry]]
    bold: set[tuple[int, int]]  # rows and columns
    measure: str = ""  # what the numbers and the columns are, if the header has only the models' names


def for_a_paper(layout: Layout) -> PaperTable:
    keys = [at for at, is_key in enumerate(layout.keys) if is_key]
    filled = {at for row in layout.rows for at, entry in enumerate(row) if entry != _NOTHING}
    values = [at for at, is_key in enumerate(layout.keys) if not is_key and at in filled]
    models = next((at for name in ("judge", "model", "generator") for at in keys if layout.header[at] == name), None)
    distinct = len({tuple(row[at] for at in keys) for row in layout.rows}) == len(layout.rows)
    if models is None or not values or not distinct or not layout.rows:
        rows = [[row[at] for at in (*keys, *values)] for row in layout.rows]
        table = PaperTable([layout.header[at] for at in (*keys, *values)], len(keys), rows, set())
        ranked = {(r, len(keys) + c) for r in range(len(rows)) for c, at in enumerate(values) if layout.ranked[at]}
        return table._replace(bold=_best(table, ranked, across=False))

    keys.remove(models)
    names = list(dict.fromkeys(row[models].text for row in layout.rows))
    found: defaultdict[tuple[int, tuple[Entry, ...]], dict[str, Entry]] = defaultdict(dict)
    for value, row in ((value, row) for value in values for row in layout.rows):
        found[value, tuple(row[at] for at in keys)][row[models].text] = row[value]
    several = len(values) > 1 or not keys
    rows = [
        [*[Entry(layout.header[value])] * several, *key, *(entries.get(name, _NOTHING) for name in names)]
        for (value, key), entries in found.items()
    ]
    header = [*[""] * several, *(layout.header[at] for at in keys), *names]
    measure = f"{'' if several else layout.header[values[0]] + ', '}by {layout.header[models]}"
    table = PaperTable(
        header, len(header) - len(names), rows, set(), measure[0].upper() + measure[1:] if several else measure
    )
    ranked = {(r, c) for r, (at, _) in enumerate(found) if layout.ranked[at] for c in range(table.keys, len(header))}
    return table._replace(bold=_best(table, ranked, across=True))


def _best(table: PaperTable, ranked: set[tuple[int, int]], across: bool) -> set[tuple[int, int]]:
    """The best selector of each model, or in a table without selectors the best model. A tie of all has no best."""
    selector = table.header.index("selector") if "selector" in table.header[: table.keys] else None
    rivals: defaultdict[object, dict[tuple[int, int], float]] = defaultdict(dict)
    for row, column in ranked if across or selector is not None else ():
        cells = table.rows[row]
        if cells[column] != _NOTHING and (selector is None or cells[selector].text not in _NOT_RIVALS):
            others = tuple(cell for at, cell in enumerate(cells[: table.keys]) if at != selector)
            number = cells[column].text.replace("\N{MINUS SIGN}", "-").replace(",", "").replace("<0.1", "0.01")
            rivals[row if selector is None else (others, column)][row, column] = float(number)
    return {
        place
        for group in rivals.values()
        for place, value in group.items()
        if value == max(group.values()) > min(group.values())
    }
