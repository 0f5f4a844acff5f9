"""The `pick` section."""

from crosstest.records.section import Section

DEFAULT = "adaptive"


class Pick(Section):
    """Picking the best program for tasks that have no hidden test."""

    selector: str | None = None
    """The selector that picks. By default the first of `selection.selectors`, or else `adaptive`."""
