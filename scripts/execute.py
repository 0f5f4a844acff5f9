from crosstest.pipeline.execute import execute
from crosstest.pipeline.job import run

run(execute)
