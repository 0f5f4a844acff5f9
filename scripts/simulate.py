from crosstest.experiments.theory.simulate import simulate
from crosstest.pipeline.job import run

run(simulate)
