from crosstest.pipeline.fetch_engine import fetch_engine
from crosstest.pipeline.job import run
from crosstest.pipeline.sample import missing_samples

run(missing_samples, then=fetch_engine)
