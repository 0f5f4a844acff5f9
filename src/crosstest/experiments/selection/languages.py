"""Which datasets hold the same tasks in different languages."""

from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from crosstest.records.tasks import read_outlines


class LanguagePair(NamedTuple):
    dataset: str
    language: str
    baseline_dataset: str
    baseline_language: str


def shared_tasks(tasks: dict[str, Path]) -> dict[LanguagePair, list[str]]:
    """Tasks are the same if their ids and prompts are. The baseline is Python, or else first in the alphabet."""
    versions = defaultdict[tuple[str, str], list[tuple[str, str]]](list)
    for dataset, path in tasks.items() if len(tasks) > 1 else ():
        for task in read_outlines(path):
            versions[task.task_id, task.prompt].append((task.language, dataset))
    shared = defaultdict[LanguagePair, list[str]](list)
    for (task_id, _), found in versions.items():
        ordered = sorted(found, key=lambda version: (version[0] != "python", version))
        for (baseline_language, baseline), (language, dataset) in combinations(ordered, 2):
            if language != baseline_language:
                shared[LanguagePair(dataset, language, baseline, baseline_language)].append(task_id)
    return dict(sorted(shared.items()))
