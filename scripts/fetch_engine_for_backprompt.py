from crosstest.experiments.backprompting.backprompt import missing_rounds
from crosstest.pipeline.fetch_engine import fetch_engine
from crosstest.pipeline.job import run

run(missing_rounds, then=fetch_engine)
