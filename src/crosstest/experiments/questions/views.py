"""Where the questions and their answers are kept."""

from pathlib import Path

from crosstest.results.folder import Folder


def dialogues_file(folder: Folder, dataset: str, model: str) -> Path:
    """A `Dialogue` for each matrix."""
    return folder.pair_view(dataset, model, "dialogues.jsonl")
