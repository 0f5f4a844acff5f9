from crosstest.pipeline.extract import extract
from crosstest.pipeline.job import run

run(extract)
