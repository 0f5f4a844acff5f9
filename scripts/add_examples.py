from crosstest.pipeline.add_examples import add_examples
from crosstest.pipeline.job import run

run(add_examples)
