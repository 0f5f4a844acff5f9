"""Backprompting: rounds of sampling in which test results are fed back to the model. See docs/backprompting.md."""

from crosstest.errors import StudyError
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.tables import TABLES
from crosstest.experiments.backprompting.views import backprompted, trajectories_file
from crosstest.pipeline.experiment import Experiment, ExperimentSettings, Locate, Requests, ShowOption
from crosstest.pipeline.settings import SharedSettings


def _resolve(study: SharedSettings, settings: Backprompting, locate: Locate) -> Backprompting:
    if not backprompted(study, settings):
        raise StudyError(("backprompting",), "imported samples and base models take no feedback. Add a chat model.")
    if not study.scored and any(arm.feedback == "oracle" for arm in settings.arms):
        raise StudyError(
            ("backprompting", "arms"), "an `oracle` arm needs a hidden test, which `pick` does not use. Remove it."
        )
    arms = [
        arm.with_file(locate(("backprompting", "arms", index, "strategy"), arm.file)) if arm.file else arm
        for index, arm in enumerate(settings.arms)
    ]
    return settings.model_copy(update={"arms": arms})


EXPERIMENT: Experiment[Backprompting] = Experiment(
    "backprompting",
    "score_rounds",
    TABLES,
    settings=ExperimentSettings(
        Backprompting, "Switches backprompting on, for every chat model that has an engine.", may_be_blank=False
    ),
    resolve=_resolve,
    claims=True,
    requests=Requests("backprompt", "backprompting", "backprompted", backprompted, trajectories_file),
    writes_rounds=True,
    show_option=ShowOption("trajectory", "Read this backprompting trajectory round by round.", numbered=True),
)
