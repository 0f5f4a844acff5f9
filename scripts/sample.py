from crosstest.pipeline.job import run
from crosstest.pipeline.sample import sample

run(sample)
