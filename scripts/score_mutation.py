from crosstest.experiments.mutation.score_mutation import score_mutation
from crosstest.pipeline.job import run

run(score_mutation)
