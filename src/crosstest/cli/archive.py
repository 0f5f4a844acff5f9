"""crosstest archive"""

from pathlib import Path
from typing import Annotated

import typer

from crosstest.cli.arguments import Results, finished_folder


def archive(
    results: Results, output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The archive.")]
) -> None:
    """Pack a finished study into one ZIP file."""
    from crosstest.archive.write import write_archive

    for file in write_archive(finished_folder(results), output):
        print(f"Included {file}")
    print(f"Wrote {output}")
