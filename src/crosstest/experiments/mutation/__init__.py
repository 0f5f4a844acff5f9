"""How strong the generated tests are: the reference's mutants, lines and branches. See docs/test-strength.md."""

from crosstest.experiments.mutation.settings import Mutation
from crosstest.experiments.mutation.tables import TABLES
from crosstest.experiments.mutation.views import strengths_file
from crosstest.pipeline.experiment import Experiment, ExperimentSettings

EXPERIMENT: Experiment[Mutation] = Experiment(
    "mutation",
    "score_mutation",
    TABLES,
    settings=ExperimentSettings(Mutation, "Measures the generated tests' mutation score and coverage."),
    needs_tests=True,
    views=lambda study, settings, folder: (strengths_file(folder, *pair) for pair in study.pairs),
)
