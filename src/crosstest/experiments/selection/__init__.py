"""How often each selector picks a correct program."""

from crosstest.analysis.settings import Selection
from crosstest.experiments.selection.tables import TABLES
from crosstest.pipeline.experiment import Experiment, Settings

EXPERIMENT = Experiment(
    "selection",
    "score",
    TABLES,
    settings=Settings(Selection, "Which selection rules are scored.", optional=False),
)
