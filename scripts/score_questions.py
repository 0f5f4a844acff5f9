from crosstest.experiments.questions.score_questions import score_questions
from crosstest.pipeline.job import run

run(score_questions)
