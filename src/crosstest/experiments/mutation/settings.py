"""The `mutation` section."""

from crosstest.records.section import Count, Section


class Mutation(Section):
    """The generated tests' mutation score, and their line and branch coverage of the reference."""

    mutants: Count = 20
    """The most mutants that count for a task."""
