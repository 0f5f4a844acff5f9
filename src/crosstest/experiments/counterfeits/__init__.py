"""The counterfeit study: mine wrong programs that look right, ask judges about them, and score the judges."""

from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.experiments.counterfeits.tables import LIMITS, TABLES
from crosstest.pipeline.experiment import Experiment, Settings

EXPERIMENT = Experiment(
    "counterfeits",
    "score_counterfeits",
    TABLES,
    settings=Settings(Counterfeits, "Switches the counterfeit study on."),
    claims=True,
    views=lambda study, folder: (
        *(folder.counterfeits(*pair) for pair in study.pairs),
        *(folder.judgements(*pair) for pair in study.judging),
    ),
    limits=LIMITS,
)
