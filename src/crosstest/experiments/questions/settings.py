"""The `questions` section."""

from crosstest.records.section import Count, Section


class Questions(Section):
    """Questions of what a call should return, which the reference answers."""

    count: Count = 3
    """The most questions for a task."""
