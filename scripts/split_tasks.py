from crosstest.pipeline.job import run
from crosstest.pipeline.split_tasks import split_tasks

run(split_tasks)
