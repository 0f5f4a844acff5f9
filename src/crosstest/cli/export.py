"""crosstest export"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from crosstest.cli.arguments import ResultsOrArchive


class ExportFormat(StrEnum):
    PARQUET = "parquet"
    LIVECODEBENCH = "livecodebench"


def export(
    results: ResultsOrArchive,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where to write the files.")],
    form: Annotated[
        ExportFormat, typer.Option("--format", help="livecodebench writes the programs for its own evaluator.")
    ] = ExportFormat.PARQUET,
) -> None:
    """Write a study's programs, cases, cells and per-task scores as Parquet."""
    from crosstest.archive.load import load
    from crosstest.reading import exports

    write = exports.parquet if form is ExportFormat.PARQUET else exports.livecodebench
    for path in write(load(results), output):
        print(f"Wrote {path}")
