"""crosstest diff"""

from pathlib import Path
from typing import Annotated

import typer

from crosstest.cli.arguments import Results, finished_folder


def diff(results: Results, file: Annotated[Path, typer.Argument(help="A file with another tool's verdicts.")]) -> None:
    """List the samples whose verdict differs from another tool's."""
    from crosstest.reading.diff import describe

    print(describe(finished_folder(results), file))
