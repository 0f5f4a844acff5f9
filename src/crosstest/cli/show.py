"""crosstest show"""

import inspect
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from crosstest.cli.arguments import Results, finished_folder

if TYPE_CHECKING:
    from crosstest.pipeline.experiment import ShowOption


def show(
    results: Results,
    task: Annotated[str, typer.Argument(help="A task id.")],
    sample: Annotated[int | None, typer.Argument(help="A program's number within the task, from 0.")] = None,
    dataset: Annotated[str | None, typer.Option(help="Only this dataset.")] = None,
    model: Annotated[str | None, typer.Option(help="Only this model.")] = None,
    case: Annotated[int | None, typer.Option(help="Only this case, with all that the program returned.")] = None,
    **options: int | None,
) -> None:
    """Show a task's replies, extracted code, verdicts and tracebacks."""
    from crosstest.reading.audit import audit
    from crosstest.report.terminal import print_audit

    print_audit(audit(finished_folder(results), task, sample, dataset, model, case, **options))


def add_experiments_options() -> None:
    """Called only when `show` is the command, so that no other waits for the experiments to be imported."""
    from crosstest.experiments import EXPERIMENTS

    _declare(each.show_option for each in EXPERIMENTS if each.show_option)


def _declare(options: Iterable["ShowOption"]) -> None:
    """Typer reads a command's options from its signature, in which these take the place of `**options`."""
    parameters = list(_PARAMETERS)
    for option in options:
        kind = int | None if option.numbered else bool | None
        annotation = Annotated[kind, typer.Option(f"--{option.name}", help=option.help)]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        )
    show.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]


_PARAMETERS = [each for each in inspect.signature(show).parameters.values() if each.kind != each.VAR_KEYWORD]
_declare(())
