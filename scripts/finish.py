from crosstest.pipeline.finish import finish
from crosstest.pipeline.job import run

run(finish)
