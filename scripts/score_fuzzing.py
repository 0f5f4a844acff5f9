from crosstest.experiments.fuzzing.score_fuzzing import score_fuzzing
from crosstest.pipeline.job import run

run(score_fuzzing)
