from crosstest.experiments.diagnostics.diagnose import diagnose
from crosstest.pipeline.job import run

run(diagnose)
