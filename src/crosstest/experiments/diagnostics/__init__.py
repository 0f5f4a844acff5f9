"""Why selection works as well as it does."""

from crosstest.experiments.diagnostics.tables import TABLES
from crosstest.pipeline.experiment import Experiment

EXPERIMENT: Experiment[None] = Experiment(
    "diagnostics",
    "diagnose",
    TABLES,
    claims=True,
    needs_tests=True,
)
