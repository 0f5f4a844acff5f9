"""One task's audit in a terminal."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from crosstest.display.audits import block, closeup, heading, listed_cases, overview
from crosstest.display.console import plain
from crosstest.display.text import counted
from crosstest.records.audits import Audit, ModelAudit


def print_audit(audit: Audit) -> None:
    console = Console(highlight=False, soft_wrap=True)  # code must keep its own line breaks
    for one in audit.models:
        console.print(heading(f"{one.task.task_id}: {one.model} on {one.dataset}", "="))
        for part in _model(one, audit.overview):
            console.print(part, soft_wrap=not isinstance(part, Table))
    for notice in audit.notices:
        console.print(plain(f"\n{notice}", "yellow"))


def _model(audit: ModelAudit, is_overview: bool) -> Iterator[RenderableType]:
    task = audit.task
    yield from block("Task", task.prompt)
    if any(example.overlaps_hidden_test for example in task.examples):
        yield Text("The model has seen part of the hidden test: an example in this prompt overlaps it.", "yellow")
    if task.left_out:
        yield plain(f"This task was left out: {task.left_out}", "yellow")
    elif not audit.runs and not audit.parts:
        yield Text("This model has no samples for the task.", "yellow")
    for run in audit.runs if is_overview else ():
        yield heading(f"Samples, seed {run.matrix.seed}")
        yield from overview(run)
        yield from listed_cases(run.matrix)
    for run in audit.runs:
        for program in run.closeups:
            yield from closeup(run, program)
    if is_overview and (total := sum(len(run.matrix.programs) for run in audit.runs)):
        shown = sum(len(run.closeups) for run in audit.runs)
        yield Text(
            f"\nShown in full: {shown} of {counted(total, 'sample')}. Add a sample's number to the command to see "
            "it with the traceback of every case.",
            "dim",
        )
    yield from audit.parts
