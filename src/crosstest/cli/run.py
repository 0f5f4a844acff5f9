"""crosstest run"""

from typing import Annotated

import typer

from crosstest.cli.arguments import DryRun, NewModel, Out, Overrides, Profile, SameModel
from crosstest.results.folder import Folder


def run(
    context: typer.Context,
    study: Annotated[
        str, typer.Argument(help="A study file, or starter, starter-full, codet, contests, paper or counterfeits.")
    ] = "starter",
    out: Out = None,
    overrides: Overrides = None,
    profile: Profile = "local",
    dry_run: DryRun = False,
    same_model: SameModel = None,
    new_model: NewModel = None,
) -> None:
    """Run a study, computing only what is new. Arguments after -- go to Snakemake."""
    from crosstest.cli.study_run import run_study
    from crosstest.plan.identify import Declared
    from crosstest.plan.launch import default_folder
    from crosstest.study.file import find_study, load_study

    source = find_study(study)
    settings = load_study(source, overrides or [])
    folder = Folder(out or default_folder(settings, source))
    declared = Declared(same_model or (), new_model or ())
    run_study(settings, folder, profile, context.obj or [], dry_run=dry_run, origin=str(source), declared=declared)
