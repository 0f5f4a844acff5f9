from crosstest.experiments.counterfeits.score_counterfeits import score_counterfeits
from crosstest.pipeline.job import run

run(score_counterfeits)
