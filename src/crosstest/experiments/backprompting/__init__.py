"""Backprompting: rounds of sampling in which test results are fed back to the model. See docs/backprompting.md."""

from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.tables import TABLES
from crosstest.pipeline.experiment import Experiment, Settings

EXPERIMENT = Experiment(
    "backprompting",
    "score_rounds",
    TABLES,
    settings=Settings(Backprompting, "Switches backprompting on, for every chat model that has an engine."),
    claims=True,
    views=lambda study, folder: (folder.trajectories(*pair) for pair in study.backprompted),
)
