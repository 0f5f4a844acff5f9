"""Asking what a call should return, with the reference in the place of a user. See docs/questions.md."""

from crosstest.experiments.questions.settings import Questions
from crosstest.experiments.questions.tables import TABLES
from crosstest.experiments.questions.views import dialogues_file
from crosstest.pipeline.experiment import Experiment, ExperimentSettings

EXPERIMENT: Experiment[Questions] = Experiment(
    "questions",
    "score_questions",
    TABLES,
    settings=ExperimentSettings(Questions, "Asks the reference what calls should return, and picks again."),
    views=lambda study, settings, folder: (dialogues_file(folder, *pair) for pair in study.pairs),
)
