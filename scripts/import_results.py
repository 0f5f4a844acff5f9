from crosstest.archive.import_results import import_results
from crosstest.pipeline.job import run

run(import_results)
