from crosstest.pipeline.export_samples import export_samples
from crosstest.pipeline.job import run

run(export_samples)
