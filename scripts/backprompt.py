from crosstest.experiments.backprompting.backprompt import backprompt
from crosstest.pipeline.job import run

run(backprompt)
