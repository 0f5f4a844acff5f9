"""A task's set of counterfeits in the report's explorer. explorer.js draws what this gathers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from crosstest.experiments.counterfeits.judged_sets import JudgedSet, judged_sets
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.pipeline.experiment import ExplorerRun
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.tasks import Pair
from crosstest.results.folder import Folder


def pairs(study: SharedSettings, _: Counterfeits) -> list[Pair]:
    return study.pairs


def runs(study: SharedSettings, settings: Counterfeits, folder: Folder, pair: Pair) -> Iterator[ExplorerRun]:
    for task_id, found in judged_sets(study, settings, folder, pair).items():
        yield ExplorerRun(task_id, "counterfeits", partial(_specimens, found))


def _specimens(found: JudgedSet) -> dict[str, Any]:
    specimens = []
    for specimen, judged in found:
        judges = [{"name": name, **one.model_dump(include={"answers", "replies"})} for name, one in judged.items()]
        specimens.append(specimen.model_dump() | {"judges": judges})
    return {"specimens": specimens}
