from crosstest.pipeline.job import run
from crosstest.pipeline.load_tasks import load_tasks

run(load_tasks)
