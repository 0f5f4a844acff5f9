"""Which folders can be read as a finished study."""

from pathlib import Path

from pydantic import ValidationError

from crosstest.errors import InputError
from crosstest.results.folder import Folder
from crosstest.study.whole import Study


def read_study(folder: Folder) -> Study:
    """The study that a folder was last run with."""
    try:
        return Study.model_validate_json(folder.study.read_bytes())
    except (OSError, ValidationError):
        raise InputError(
            f"{folder.root} holds no study that this version reads. Name a run's results folder."
        ) from None


def finished_folder(results: Path) -> Folder:
    folder = Folder(results)
    if not read_study(folder).last_file(folder).exists():
        raise InputError(f"{results} holds a study that has not finished. Run it again first.")
    return folder
