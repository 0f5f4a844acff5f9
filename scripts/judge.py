from crosstest.experiments.counterfeits.judge import judge
from crosstest.pipeline.job import run

run(judge)
