"""The questions that a study can ask, one folder each, and the table of them."""

from typing import Any

from crosstest.experiments import (
    backprompting,
    counterfeits,
    diagnostics,
    fuzzing,
    mutation,
    pick,
    questions,
    selection,
    theory,
)
from crosstest.pipeline.experiment import Experiment

# In the order of the report.
EXPERIMENTS: tuple[Experiment[Any], ...] = (
    selection.EXPERIMENT,
    fuzzing.EXPERIMENT,
    questions.EXPERIMENT,
    diagnostics.EXPERIMENT,
    mutation.EXPERIMENT,
    backprompting.EXPERIMENT,
    counterfeits.EXPERIMENT,
    theory.EXPERIMENT,
    pick.EXPERIMENT,
)

# The section and key of each list of models in the experiments' settings.
MODEL_LISTS = [(each.name, key) for each in EXPERIMENTS if each.settings for key in each.settings.model_lists]
