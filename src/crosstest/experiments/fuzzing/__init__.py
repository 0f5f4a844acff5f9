"""New inputs, made from those of the generated cases, on which programs can agree or differ. See docs/questions.md."""

from crosstest.experiments.fuzzing.settings import Fuzzing
from crosstest.experiments.fuzzing.tables import TABLES
from crosstest.experiments.fuzzing.views import fuzzed_shard
from crosstest.pipeline.experiment import Experiment, ExperimentSettings

EXPERIMENT: Experiment[Fuzzing] = Experiment(
    "fuzzing",
    "score_fuzzing",
    TABLES,
    settings=ExperimentSettings(Fuzzing, "Makes new inputs, which count towards the programs' agreement on outputs."),
    extended_shard=fuzzed_shard,
)
