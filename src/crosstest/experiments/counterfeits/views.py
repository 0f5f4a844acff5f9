"""Which models judge, and where the sets and the judgements are kept."""

from pathlib import Path

from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.tasks import Pair
from crosstest.results.folder import Folder


def judging(study: SharedSettings, settings: Counterfeits | None) -> list[Pair]:
    """Each dataset with each judge of its counterfeits."""
    if settings is None:
        return []
    return [(dataset, name) for dataset, name in study.asked if settings.judges is None or name in settings.judges]


def sets_file(folder: Folder, dataset: str, model: str) -> Path:
    """The balanced sets mined from one generator's programs."""
    return folder.view(folder.root / "counterfeits" / dataset / f"{model}.jsonl")


def judgements_file(folder: Folder, dataset: str, model: str) -> Path:
    """One judge's answers on every generator's sets."""
    return folder.pair_view(dataset, model, "judgements.jsonl")
