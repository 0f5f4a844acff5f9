"""The `pick` section."""

from crosstest.records.section import Section

DEFAULT = "adaptive"


class Pick(Section):
    """Picking the best program for tasks that have no hidden test."""

    selector: str | None = None
    """The selector that picks. By default the first of `selection.selectors`, or else `adaptive`."""
    answers: str | None = None
    """A file of rows with `task_id`, `call` and `result`. Programs that contradict an answer are dropped."""
    in_prompts: bool | list[str] = False
    """Put the answers in the prompts as worked examples, for all tasks or those listed. They are then sampled anew."""
