"""Theory, put to the test in simulations."""

from crosstest.display.listings import Listing
from crosstest.display.sections import Plot, ReportSection, where
from crosstest.experiments.theory import figures as theory
from crosstest.experiments.theory import tables

THEORY = ReportSection(
    "theory",
    "Theory",
    "These simulations use no model, and are the same in every study. Δ is the ambiguity of a task's "
    "description: the chance that two programs that fit all that can be observed still behave differently.",
    (
        Plot(
            "theory_snr",
            "Soft estimates gain on hard ones with every suite",
            "Two programs agree on each of m suites with probability u. Lines are crosstest's derived closed form, "
            "and marks are simulated. The paper's bound says that none lies under the dashed line.",
            tables.SNR,
            where("closed_form", estimate="ratio"),
            theory.snr,
            split=(),
        ),
        Listing(tables.SNR, keys=("agreement", "suites")),
        Plot(
            "theory_regret",
            "Regret of a Thompson sampler",
            "A curve that flattens has learnt the task. One that keeps its slope pays for a hidden part of the "
            "reward, which no feedback reveals. Bands are 95% intervals.",
            tables.REGRET,
            where("regret"),
            theory.regret,
            split=(),
        ),
        Listing(tables.REGRET, keys=("delta", "round")),
        Plot(
            "theory_delta",
            "Recovering a planted Δ",
            "On the left, an estimate on the dotted diagonal is exact. On the right, the regret that is still paid "
            "each round once learning has ended. Bars are 95% intervals.",
            tables.DELTA,
            where("value"),
            theory.delta,
            split=(),
        ),
        Listing(tables.DELTA, keys=("delta",)),
    ),
    # They are what the measured regret and ambiguity are held against.
    needed=lambda tables: any("feedback" in table for table in tables.values()),  # it explains rounds of feedback
    stages=(),
)
SECTIONS = (THEORY,)
