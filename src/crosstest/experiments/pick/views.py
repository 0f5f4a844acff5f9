"""Where the picks and the questions are kept."""

from pathlib import Path

from crosstest.results.folder import Folder


def picks_file(folder: Folder) -> Path:
    return folder.root / "picks.jsonl"


def questions_file(folder: Folder) -> Path:
    return folder.root / "questions.jsonl"
