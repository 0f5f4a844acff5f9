"""The arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from crosstest.results.folder import Folder

Results = Annotated[Path, typer.Argument(metavar="DIR", help="A study's results folder.")]
ResultsOrArchive = Annotated[Path, typer.Argument(metavar="DIR", help="A study's results folder, or its archive.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The results folder. By default results/NAME.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY.PATH=VALUE", help="Change a setting. Repeat it for more.")
]
Profile = Annotated[str, typer.Option(metavar="slurm|DIR", help="Where jobs run: a shipped profile, or a folder.")]
SameModel = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="This model's server has changed, but the model has not: keep its replies."),
]
NewModel = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="This model's server now serves another model: buy new replies."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", "-n", help="Only show the jobs and the requests still to make.")]


def finished_folder(results: Path) -> Folder:
    from crosstest.reading import opening

    return opening.finished_folder(results)
