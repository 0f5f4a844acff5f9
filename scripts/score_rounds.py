from crosstest.experiments.backprompting.score_rounds import score_rounds
from crosstest.pipeline.job import run

run(score_rounds)
