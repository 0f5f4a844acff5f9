"""crosstest compare"""

from typing import Annotated

import typer

from crosstest.cli.arguments import ResultsOrArchive


def compare(
    results: ResultsOrArchive,
    first: Annotated[str, typer.Argument(metavar="A", help="A model, a point of a sweep, or a dataset.")],
    second: Annotated[str, typer.Argument(metavar="B", help="The one to compare it with.")],
    selector: Annotated[str, typer.Option(help="How each model's program is picked.")] = "random",
    k: Annotated[int, typer.Option("--k", "-k", min=1, help="The programs that each may submit.")] = 1,
    dataset: Annotated[str | None, typer.Option(help="Compare two models only on this dataset.")] = None,
    model: Annotated[str | None, typer.Option(help="Compare two datasets only with this model.")] = None,
) -> None:
    """Give A's score less B's, paired by task, with the tasks won and lost."""
    from crosstest.archive.load import load
    from crosstest.reading import compare as comparing

    print("\n".join(comparing.compare(load(results), first, second, selector, k, dataset, model)))
