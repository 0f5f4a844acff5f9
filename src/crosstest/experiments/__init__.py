"""The questions that a study can ask, one folder each, and the table of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from crosstest.experiments import backprompting, counterfeits, diagnostics, pick, selection, theory
from crosstest.pipeline.experiment import Experiment

if TYPE_CHECKING:
    from crosstest.study.whole import Study

# In the order of the report.
EXPERIMENTS = (
    selection.EXPERIMENT,
    diagnostics.EXPERIMENT,
    backprompting.EXPERIMENT,
    counterfeits.EXPERIMENT,
    theory.EXPERIMENT,
    pick.EXPERIMENT,
)


def of(study: Study) -> list[Experiment]:
    """The experiments that a study runs."""
    return [experiment for experiment in EXPERIMENTS if experiment.is_on(study)]


def idle(study: Study) -> list[Experiment]:
    """Those that have nothing to work on without generated tests. Their tables are written with no rows."""
    return [experiment for experiment in of(study) if experiment.needs_tests and not study.tested]
