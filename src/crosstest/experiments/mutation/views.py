"""Where the measurements of each task's suites are kept."""

from pathlib import Path

from crosstest.results.folder import Folder


def strengths_file(folder: Folder, dataset: str, model: str) -> Path:
    """A `Strength` for each matrix whose task has a reference in Python."""
    return folder.pair_view(dataset, model, "strengths.jsonl")
