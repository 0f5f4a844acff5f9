"""Trajectories as rows, for `crosstest.load`."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from crosstest.experiments.backprompting.arms import ArmName
from crosstest.experiments.backprompting.records import Trajectory
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.views import backprompted, trajectories_file
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.views import read_view
from crosstest.results.folder import Folder


def rounds(study: SharedSettings, settings: Backprompting, folder: Folder) -> Iterator[dict[str, Any]]:
    for dataset, model in backprompted(study, settings):
        for trajectory in read_view(trajectories_file(folder, dataset, model), Trajectory):
            matrix = trajectory.matrix
            place = {"dataset": dataset, "model": model, "task_id": matrix.task_id, "seed": matrix.seed}
            spent = accumulate(played.tokens for played in trajectory.rounds)
            played = zip(matrix.programs, matrix.hidden, spent, strict=True)
            for number, (program, outcome, tokens) in enumerate(played, 1):
                yield {
                    **place,
                    **ArmName.of(trajectory.arm)._asdict(),
                    "round": number,
                    "solution": program,
                    "passed": outcome.passed,
                    "verdict": outcome.verdict.value,
                    "message": outcome.message,
                    "tokens": tokens,
                }
