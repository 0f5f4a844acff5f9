"""How often each selector picks a correct program. Other experiments use `selection` too, so it is a shared setting."""

from crosstest.experiments.selection.tables import TABLES
from crosstest.pipeline.experiment import Experiment

EXPERIMENT: Experiment[None] = Experiment("selection", "score", TABLES)
