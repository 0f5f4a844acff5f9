from crosstest.experiments.selection.score import score
from crosstest.pipeline.job import run

run(score)
