"""Running the cells of every trajectory again, for `crosstest verify --execute`."""

from collections.abc import Iterator

from crosstest.experiments.backprompting.arms import ArmName
from crosstest.experiments.backprompting.records import Trajectory
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.views import backprompted, trajectories_file
from crosstest.pipeline.rerun import Rerun
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.views import read_view
from crosstest.results.folder import Folder


def changes(study: SharedSettings, settings: Backprompting, folder: Folder, rerun: Rerun) -> Iterator[str]:
    for pair in backprompted(study, settings):
        played = read_view(trajectories_file(folder, *pair), Trajectory)
        named = [(f" arm {'/'.join(filter(None, ArmName.of(each.arm)))}", each.matrix) for each in played]
        yield from rerun.changed_cells(pair, named)
