"""Which models are backprompted, and where their trajectories are kept."""

from pathlib import Path

from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.tasks import Pair
from crosstest.results.folder import Folder


def backprompted(study: SharedSettings, settings: Backprompting | None) -> list[Pair]:
    """A base model takes no feedback, so it is only sampled."""
    return [(dataset, name) for dataset, name in study.asked if settings and study.models[name].chat]


def trajectories_file(folder: Folder, dataset: str, model: str) -> Path:
    """A `Trajectory` for each task, seed and arm."""
    return folder.pair_view(dataset, model, "trajectories.jsonl")
