from crosstest.experiments.counterfeits.mine import mine
from crosstest.pipeline.job import run

run(mine)
