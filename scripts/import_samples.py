from crosstest.pipeline.import_samples import import_samples
from crosstest.pipeline.job import run

run(import_samples)
