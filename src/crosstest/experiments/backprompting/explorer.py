"""Trajectories in the report's explorer. explorer.js draws what this gathers."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any

from crosstest.experiments.backprompting.arms import ArmName
from crosstest.experiments.backprompting.choices import chosen_rounds
from crosstest.experiments.backprompting.records import Trajectory
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.views import backprompted, trajectories_file
from crosstest.pipeline.experiment import ExplorerRun
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.tasks import Pair
from crosstest.records.views import read_view
from crosstest.results.folder import Folder

_ORACLE_NOTE = "This arm has seen the hidden test: it gave the feedback."


def pairs(study: SharedSettings, settings: Backprompting) -> list[Pair]:
    return backprompted(study, settings)


def runs(study: SharedSettings, _: Backprompting, folder: Folder, pair: Pair) -> Iterator[ExplorerRun]:
    numbers: Counter[str] = Counter()
    for trajectory in read_view(trajectories_file(folder, *pair), Trajectory):
        task_id = trajectory.matrix.task_id
        yield ExplorerRun(
            task_id,
            label=ArmName.of(trajectory.arm).label,
            data=partial(_rounds, trajectory, numbers[task_id]),
            matrix=trajectory.matrix,
            choices=partial(chosen_rounds, trajectory, study.selection),
            notes=(_ORACLE_NOTE,) if trajectory.arm.feedback == "oracle" else (),
        )
        numbers[task_id] += 1


def _rounds(trajectory: Trajectory, number: int) -> dict[str, Any]:
    shown = {"suite_reply", "feedback", "memory", "unreadable", "steps"}
    return {
        "rounds": [played.model_dump(include=shown) for played in trajectory.rounds],
        "replies": [played.program_reply for played in trajectory.rounds],
        "trajectory": number,
    }
