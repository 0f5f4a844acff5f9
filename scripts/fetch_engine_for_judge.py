from crosstest.experiments.counterfeits.judge import missing_judgements
from crosstest.pipeline.fetch_engine import fetch_engine
from crosstest.pipeline.job import run

run(missing_judgements, then=fetch_engine)
