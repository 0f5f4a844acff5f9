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
    training: Annotated[
        bool, typer.Option("--training", help="Also write verified programs, and pairs to prefer between, for TRL.")
    ] = False,
) -> None:
    """Write a study's programs, cases, cells and per-task scores as Parquet."""
    from crosstest.archive.load import load
    from crosstest.display.text import counted
    from crosstest.reading import exports
    from crosstest.reading.training import check_folder, write_training

    study = load(results)
    if training:
        check_folder(output)
    write = exports.parquet if form is ExportFormat.PARQUET else exports.livecodebench
    for path in write(study, output):
        print(f"Wrote {path}")
    for path, rows in write_training(study, output).items() if training else ():
        print(f"Wrote {path}, with {counted(rows, 'row')}")
