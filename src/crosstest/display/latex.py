"""Tables for a paper. They need only booktabs, and fit the page of a plain `article`."""

import math
import re
import string
from collections.abc import Callable

import pandas as pd
from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder
from pylatexenc.latexencode import get_builtin_uni2latex_dict as known_escapes

from crosstest.display.listings import Entry, Layout, Listing, lay_out
from crosstest.display.paper_layout import PaperTable, for_a_paper

# In points. An article's text is 345 wide.
_PAGE_WIDTH, _KEYS_WIDTH, _NARROW, _GAP = 340.0, 190.0, 50.0, 6.0
_BOLD, _SMALL = 1.17, 0.95
_WIDTHS = {
    **dict.fromkeys(string.ascii_uppercase, 6.7),
    **dict.fromkeys(string.ascii_lowercase + string.digits + "/*?", 4.8),
    **dict.fromkeys("0123456789aceogsvxyz_\N{EN DASH}", 4.5),
    **dict.fromkeys("frt()- \N{NO-BREAK SPACE}", 3.4),
    **dict.fromkeys("ijl.,:;[]!'", 2.7),
    **dict.fromkeys("mwMW", 8.8),
}
_LINES_A_PAGE, _LINES_A_CELL = 54, 10
_LINES_OF_RULES = 3  # what a `tabular` takes besides its rows
# The library's other escapes need packages that a plain article does not load.
_PLAIN = {*range(0x180), *range(0x391, 0x3CA), *map(ord, "\N{EN DASH}\N{MINUS SIGN}")}
_PLAIN -= set(map(ord, "«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų"))
_OWN = {
    # After a line break, LaTeX would read the first three as its arguments. Two hyphens would join into a dash.
    **{character: f"{{{character}}}" for character in "[]*-"},
    **{"`": r"\textasciigrave", "|": r"\textbar", '"': r"\texttt{\char34}", "\n": " ", "\r": " ", "\t": " "},
}


def _spelled_out(character: str) -> str:
    code = f"(U+{ord(character):04X})"
    # XeTeX and LuaTeX take any character, but pdfTeX would stop with an error.
    return rf"\ifdefined\Umathchar {character}\else {code}\fi{{}}" if character.isprintable() else code


_ESCAPES = {code: text for code, text in known_escapes().items() if code in _PLAIN}
_ESCAPES |= {ord(character): text for character, text in _OWN.items()} | {0x7F: _spelled_out("\x7f")}
escape: Callable[[str], str] = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_DICT, _ESCAPES)],
    unknown_char_policy=_spelled_out,
    unknown_char_warning=False,
).unicode_to_latex


def paper_source(
    listing: Listing, rows: pd.DataFrame, without: tuple[str, ...] = (), notes: tuple[str, ...] = ()
) -> str | None:
    """The first of the table's excerpts that fits a page, with its caveats."""
    for excerpt in listing.excerpts:
        layout = lay_out(listing, rows, without, excerpt)
        entries = {entry for row in layout.rows for entry in row}
        caveats = (
            excerpt.note or listing.table.caption,
            "Brackets hold 95% intervals." * any(entry.interval for entry in entries),
            "`oracle` has seen the hidden test." * (Entry("oracle") in entries),
        )
        caption = " ".join(filter(None, caveats)).replace("`", "")
        if source := latex_table(listing.table.title, layout._replace(notes=(caption, *notes))):
            return source
    return None


def latex_table(title: str, layout: Layout) -> str | None:
    """One `tabular`, or several if it is too wide. Nothing if it is empty, or longer than an article's page."""
    table = for_a_paper(layout)
    if not 0 < len(table.rows) <= _LINES_A_PAGE:
        return None
    widths, stacked = _widths(table, table.rows)
    lines = [f"% {title}. Needs \\usepackage{{booktabs}}.", r"\begingroup\footnotesize\setlength{\tabcolsep}{3pt}"]
    height = sum(math.ceil(_width(note) / _PAGE_WIDTH) for note in layout.notes)
    for columns in _column_groups(table, widths):
        header = [_cell(Entry(table.header[at]), widths[at], at < table.keys) for at in columns]
        rows = [
            [_cell(row[at], widths[at], at < table.keys, (number, at) in table.bold, stacked) for at in columns]
            for number, row in enumerate(table.rows)
        ]
        height += _LINES_OF_RULES + sum(max(tall for _, tall in row) for row in (header, *rows))
        alignment = "".join("l" if at < table.keys else "r" for at in columns)
        lines += [rf"\par\medskip\noindent\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule"]
        if table.measure:
            lines.append(rf"\multicolumn{{{len(columns)}}}{{@{{}}r@{{}}}}{{{escape(table.measure)}}} \\")
        lines += [_row(header), r"\midrule", *map(_row, rows), r"\bottomrule", r"\end{tabular}"]
    if table.bold:
        layout = layout._replace(notes=(*layout.notes, "Bold marks the highest value, however small its lead."))
    lines += [rf"\par\smallskip{{\raggedright {escape(note)}\par}}" for note in layout.notes]
    return "\n".join([*lines, r"\par\endgroup"]) + "\n" if height <= _LINES_A_PAGE else None


def _width(text: str) -> float:
    """In points, at least what Computer Modern takes at 8 pt."""
    return sum(_WIDTHS.get(letter) or (46 if "(U+" in escape(letter) else 9) for letter in text)


def _widths(table: PaperTable, rows: list[list[Entry]]) -> tuple[list[float], bool]:
    """Each column's width, and whether intervals must go under their values to fit."""

    def natural(at: int, stacked: bool) -> float:
        if at < table.keys:
            return max(_width(text) for text in (table.header[at], *(row[at].text for row in rows)))
        sizes = ((_BOLD * _width(row[at].text), _SMALL * _width(row[at].interval)) for row in rows)
        cells = (max(size) if stacked else sum(size) + 3 for size in sizes)
        return max(min(_width(table.header[at]), _NARROW), *cells, 0)

    columns = range(len(table.header))
    stacked = sum(natural(at, False) + _GAP for at in columns) > _PAGE_WIDTH
    widths = [natural(at, stacked) for at in columns]
    values = sum(width + _GAP for width in widths[table.keys :])
    room = max(_PAGE_WIDTH - values, min(_KEYS_WIDTH, _PAGE_WIDTH - max(widths[table.keys :], default=0) - _GAP))
    while sum(widths[: table.keys]) + _GAP * table.keys > room:
        widths[widths.index(max(widths[: table.keys]))] *= 0.95
    spare = (_PAGE_WIDTH - sum(widths) - _GAP * len(widths)) / max(1, len(widths) - table.keys)
    return [width + max(0, spare) * (at >= table.keys) for at, width in enumerate(widths)], stacked


def _column_groups(table: PaperTable, widths: list[float]) -> list[list[int]]:
    """Each group has the key columns, and as many of the others as fit."""
    keys = list(range(table.keys))
    groups = [list(keys)]
    for at in range(table.keys, len(widths)):
        if len(groups[-1]) > len(keys) and sum(widths[each] + _GAP for each in (*groups[-1], at)) > _PAGE_WIDTH + 0.01:
            groups.append(list(keys))
        groups[-1].append(at)
    return groups


def _cell(entry: Entry, width: float, left: bool, bold: bool = False, stacked: bool = False) -> tuple[str, int]:
    """Its source, and its height in lines."""
    lines = [escape(line) for line in _wrapped(entry.text, width)]
    if bold:
        lines = [rf"\textbf{{{line}}}" for line in lines]
    if entry.interval:
        small = rf"{{\scriptsize {escape(entry.interval)}}}"
        lines = [*lines, small] if stacked else [f"{lines[0]} {small}"]
    if len(lines) == 1:
        return lines[0], 1
    body = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}{'l' if left else 'r'}@{{}}}}{body}\end{{tabular}}", len(lines)


def _wrapped(text: str, width: float) -> list[str]:
    """Broken after a space or a separator where there is one, and otherwise anywhere."""
    lines = [""]
    for word in re.findall(r"[^\s_/-]*[\s_/-]?", text):
        for piece in [word] if _width(word) <= width else word:
            if lines[-1] and _width((lines[-1] + piece).rstrip()) > width + 0.01:
                lines.append("")
            lines[-1] += piece
    lines = [line.strip() for line in lines]
    return lines if len(lines) <= _LINES_A_CELL else [*lines[: _LINES_A_CELL - 1], "..."]


def _row(cells: list[tuple[str, int]]) -> str:
    return " & ".join(text for text, _ in cells) + r" \\"
