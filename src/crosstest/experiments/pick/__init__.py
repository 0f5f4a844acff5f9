"""The best program for each task, where there is no hidden test to score it by. See docs/pick.md."""

from crosstest.experiments.pick.settings import Pick
from crosstest.experiments.pick.views import picks_file
from crosstest.pipeline.experiment import Experiment, ExperimentSettings

EXPERIMENT: Experiment[Pick] = Experiment(
    "pick",
    "pick",
    (),
    settings=ExperimentSettings(Pick, "Write `picks.jsonl` in place of scores. `crosstest pick` switches it on."),
    result=picks_file,
)
