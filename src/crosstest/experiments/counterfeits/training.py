"""Counterfeits are the rejected programs of `export --training`, whether or not the study judged any."""

from crosstest.experiments.counterfeits.labels import label
from crosstest.records.cells import Outcome
from crosstest.records.tasks import Task


def is_worth_rejecting(task: Task, program: str, outcome: Outcome) -> bool:
    return label(task.counterfeit_rule, program, outcome) == "counterfeit"
