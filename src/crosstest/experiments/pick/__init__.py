"""The best program for each task, where there is no hidden test to score it by. See docs/pick.md."""

from crosstest.experiments.pick.settings import Pick
from crosstest.pipeline.experiment import Experiment, Settings

EXPERIMENT = Experiment(
    "pick", "pick", (), Settings(Pick, "Write `picks.jsonl` in place of scores. `crosstest pick` switches it on.")
)
