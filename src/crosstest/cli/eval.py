"""crosstest eval"""

from pathlib import Path
from typing import Annotated, Any

import typer

from crosstest.cli.arguments import DryRun, Overrides, Profile
from crosstest.errors import InputError, suggest
from crosstest.results.folder import Folder


def evaluate(
    context: typer.Context,
    tasks: Annotated[
        str,
        typer.Option(metavar="NAME|FILE", help="A benchmark, or a path to tasks."),
    ],
    samples: Annotated[str, typer.Option(metavar="FILE", help="The programs.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The results folder.")],
    tests: Annotated[str | None, typer.Option(metavar="FILE", help="Generated test suites.")] = None,
    dataset: Annotated[
        str | None, typer.Option(help="The dataset's name. By default the benchmark's, or tasks.")
    ] = None,
    model: Annotated[str, typer.Option(help="The model's name in the tables.")] = "samples",
    overrides: Overrides = None,
    profile: Profile = "local",
    dry_run: DryRun = False,
) -> None:
    """Score samples that you already have."""
    from crosstest.cli.study_run import run_study
    from crosstest.datasets.benchmarks import BENCHMARKS
    from crosstest.datasets.sources import is_pattern
    from crosstest.records.section import HUB, PUBLIC
    from crosstest.study.file import build_study

    known = list(BENCHMARKS)
    for flag, source in (("--tasks", None if tasks in known else tasks), ("--samples", samples), ("--tests", tests)):
        if flag == "--tasks" and (tasks.startswith(HUB) or is_pattern(Path(tasks))):
            continue
        if source is not None and not source.startswith(PUBLIC) and not Path(source).expanduser().exists():
            remedy = f"It is no benchmark either. {suggest(tasks, known)}" if flag == "--tasks" else "Check the path."
            raise InputError(f"{flag} {source}: no such file. {remedy}")
    name, source_key = (tasks, "benchmark") if tasks in known else ("tasks", "path")
    settings: dict[str, Any] = {
        "name": "eval",
        "datasets": {dataset or name: {source_key: tasks}},
        "models": {model: {"engine": "files", "samples": samples, "tests": tests}},
    }
    study = build_study(settings, overrides or [], Path(), "crosstest eval")
    run_study(study, Folder(out), profile, context.obj or [], dry_run=dry_run, origin="crosstest eval")
