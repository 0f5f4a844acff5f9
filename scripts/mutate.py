from crosstest.experiments.mutation.mutate import mutate
from crosstest.pipeline.job import run

run(mutate)
