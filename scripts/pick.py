from crosstest.experiments.pick.pick import pick
from crosstest.pipeline.job import run

run(pick)
