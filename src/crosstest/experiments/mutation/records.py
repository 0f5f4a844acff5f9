"""What one task's suites reach."""

from typing import Literal, get_args

from crosstest.records.views import Record

Measure = Literal["mutation_score", "line_coverage", "branch_coverage"]
MEASURES: tuple[Measure, ...] = get_args(Measure)


class Target(Record):
    """A mutant to catch, or a statement or a branch to run."""

    measure: Measure
    line: int  # of the reference
    what: str
    suites: int  # how many of the suites reach it


class Strength(Record):
    task_id: str
    seed: int
    suites: int  # as sampled, empty ones included
    missing_suites: int
    targets: list[Target]
