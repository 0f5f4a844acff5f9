"""The best program for each task, where there is no hidden test to score it by. See docs/pick.md."""

from crosstest.errors import StudyError
from crosstest.experiments.pick.answers import worked_examples
from crosstest.experiments.pick.settings import Pick
from crosstest.experiments.pick.views import picks_file, questions_file
from crosstest.pipeline.experiment import Experiment, ExperimentSettings, Locate
from crosstest.pipeline.settings import SharedSettings


def _resolve(_: SharedSettings, settings: Pick, locate: Locate) -> Pick:
    if settings.answers is not None:
        return settings.model_copy(update={"answers": locate(("pick", "answers"), settings.answers)})
    if settings.in_prompts:
        raise StudyError(
            ("pick", "in_prompts"), "there are no answers to put there. Name their file in `pick.answers`."
        )
    return settings


EXPERIMENT: Experiment[Pick] = Experiment(
    "pick",
    "pick",
    (),
    settings=ExperimentSettings(Pick, "Write `picks.jsonl` in place of scores. `crosstest pick` switches it on."),
    resolve=_resolve,
    views=lambda study, settings, folder: [questions_file(folder)],
    examples=worked_examples,
    result=picks_file,
)
