"""The rounds that each selector would choose from a finished trajectory."""

from crosstest.analysis.choices import top_scorers
from crosstest.analysis.settings import Selection
from crosstest.experiments.backprompting.records import Trajectory


def chosen_rounds(trajectory: Trajectory, selection: Selection) -> dict[str, list[int]]:
    """An oracle arm has no suites to select by."""
    selectors = ["oracle"] if trajectory.arm.feedback == "oracle" else selection.built_in
    return {"last": [len(trajectory.matrix.programs) - 1]} | top_scorers(trajectory.matrix, selectors)
