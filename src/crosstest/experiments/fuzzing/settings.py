"""The `fuzzing` section."""

from crosstest.records.section import Count, Section


class Fuzzing(Section):
    """New inputs, made from the arguments of the generated cases and the public examples."""

    inputs: Count = 25
    """The most new inputs for a task."""
