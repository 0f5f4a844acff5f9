from crosstest.experiments.questions.ask_questions import ask_questions
from crosstest.pipeline.job import run

run(ask_questions)
