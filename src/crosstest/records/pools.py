"""The samples that selectors choose from."""

from crosstest.records.cells import Matrix


class SamplePool(Matrix):
    """The matrix of a task's samples for one seed. Samples whose replies are missing are not in it, only counted."""

    missing_programs: int = 0
    missing_suites: int = 0
