from crosstest.pipeline.check_references import check_references
from crosstest.pipeline.job import run

run(check_references)
