from crosstest.experiments.fuzzing.fuzz import fuzz
from crosstest.pipeline.job import run

run(fuzz)
