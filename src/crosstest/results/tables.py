"""Result tables as CSV that a spreadsheet cannot mistake for formulas."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from crosstest.records.tables import Table
from crosstest.system.files import write_text

_FORMULA = ("=", "+", "-", "@", "\t", "\r", "'")
_NAMES = ("dataset", "model", "generator", "judge", "task_id", "baseline_model", "column", "group", "line", "setting")


class TableRows:
    """The rows of a stage's tables, as they are gathered."""

    def __init__(self, *tables: Table) -> None:
        self._rows: dict[Table, list[list[object]]] = {table: [] for table in tables}

    def add(self, table: Table, /, **values: Any) -> None:
        """Add a row, by column name. A column with an interval takes an `Interval`."""
        if odd := values.keys() ^ {column.name for column in table.columns}:
            raise KeyError(f"A row of {table.name} lacks, or should not have: {', '.join(sorted(odd))}")
        row: list[object] = []
        for column in table.columns:
            row += tuple(values[column.name][:3]) if column.interval else [values[column.name]]
        self._rows[table].append(row)

    def frame(self, table: Table) -> pd.DataFrame:
        return pd.DataFrame(self._rows[table], columns=table.header)

    def write(self, paths: Mapping[str, Path]) -> None:
        """`paths` has each table's file, by the table's name."""
        for table in self._rows:
            write_table(paths[table.name], self.frame(table))


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a table. Text that starts as a formula does gets a leading apostrophe."""
    safe = table.map(lambda value: f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value)
    write_text(path, safe.to_csv(index=False, lineterminator="\n", float_format="%.12g"))


def read_table(path: Path) -> pd.DataFrame:
    """Read what `write_table` wrote. A model named `1` or `NA` stays text."""
    table = pd.read_csv(path, dtype=dict.fromkeys(_NAMES, str), keep_default_na=False, na_values=[""])
    return table.map(lambda value: value.removeprefix("'") if isinstance(value, str) else value)
