"""Trajectories in `crosstest show`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from crosstest.display import audits
from crosstest.display.console import text_table
from crosstest.experiments.backprompting.arms import ArmName
from crosstest.experiments.backprompting.choices import chosen_rounds
from crosstest.experiments.backprompting.records import Round, Trajectory
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.views import backprompted, trajectories_file
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.audits import Closeup, Run
from crosstest.records.replies import Reply
from crosstest.results.task_records import TaskRecords


def count(study: SharedSettings, settings: Backprompting, records: TaskRecords) -> int:
    return len(_trajectories(study, settings, records))


def overview(study: SharedSettings, settings: Backprompting, records: TaskRecords) -> Iterator[RenderableType]:
    if trajectories := _trajectories(study, settings, records):
        table = text_table("trajectory", "arm", "hidden test by round")
        for number, trajectory in enumerate(trajectories):
            letters = "".join(outcome.verdict[0] for outcome in trajectory.matrix.hidden)
            table.add_row(str(number), _arm(trajectory), audits.coloured(letters))
        yield audits.heading("Backprompting")
        yield table
        yield Text("Add --trajectory NUMBER to read one round by round.", "dim")


def in_full(
    study: SharedSettings, settings: Backprompting, records: TaskRecords, number: int
) -> Iterator[RenderableType]:
    trajectory = _trajectories(study, settings, records)[number]
    run = Run(1, trajectory.matrix, chosen_rounds(trajectory, study.selection), [], noun="round")
    yield audits.heading(f"Trajectory {number}: {_arm(trajectory)}")
    yield from audits.overview(run)
    for row, played in enumerate(trajectory.rounds):
        # The feedback already holds the messages of each round's own cases.
        failures = records.failures(trajectory.matrix, row, cases=False)
        yield from audits.closeup(run, Closeup(row, Reply(text=played.program_reply), failures))
        yield from _told(played)


def _trajectories(study: SharedSettings, settings: Backprompting, records: TaskRecords) -> list[Trajectory]:
    if records.pair not in backprompted(study, settings):
        return []
    mentions = records.mentions(trajectories_file(records.folder, *records.pair), Trajectory)
    return [trajectory for trajectory in mentions if trajectory.matrix.task_id == records.task.task_id]


def _told(played: Round) -> Iterator[RenderableType]:
    yield Text()
    if played.suite_reply:
        yield from audits.block("Suite reply", played.suite_reply)
    for step in played.steps:
        yield from audits.block(step.title, step.text)
    if played.feedback:
        yield from audits.block("Feedback", played.feedback)
    if played.memory:
        yield from audits.block("Memory for the next round", played.memory)
    if played.unreadable:
        yield Text("The memory reply was unreadable, so the old memory is kept.", "yellow")


def _arm(trajectory: Trajectory) -> str:
    return f"{ArmName.of(trajectory.arm).label}, seed {trajectory.matrix.seed}"
