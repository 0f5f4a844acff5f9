"""Running a shard's programs on new inputs."""

from pathlib import Path

from crosstest.experiments.fuzzing.inputs import new_inputs
from crosstest.experiments.fuzzing.settings import Fuzzing
from crosstest.judge.runner import Runner
from crosstest.pipeline.trying import several_at_once, try_inputs
from crosstest.records.pools import SamplePool
from crosstest.records.tasks import Task, read_outlines
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution

# An input is taken for invalid unless it gets this share of the outputs that the case it was made from got.
LEAST_ANSWERED = 0.25


def fuzz(
    tasks: Path,
    matrices: Path,
    fuzzed: Path,
    store: Path,
    dataset: str,
    model: str,
    settings: Fuzzing,
    execution: Execution,
) -> None:
    by_id = {task.task_id: task for task in read_outlines(tasks)}
    with Runner(store, execution) as runner:
        extended = several_at_once(
            f"Fuzzing {dataset}/{model}",
            lambda matrix: with_new_inputs(runner, by_id[matrix.task_id], matrix, settings.inputs),
            read_view(matrices, SamplePool),
        )
        write_view(fuzzed, extended)


def with_new_inputs(runner: Runner, task: Task, matrix: SamplePool, count: int) -> SamplePool:
    answered = [sum(map(bool, column)) for column in zip(*matrix.outputs, strict=True)]
    inputs = new_inputs(matrix.cases, answered, task.entry_point, count, f"{task.task_id} {matrix.seed}")
    valid = [
        each
        for each in try_inputs(runner, task, matrix.programs, inputs)
        if sum(map(bool, each.outputs)) >= max(1, LEAST_ANSWERED * answered[each.parent])
    ]
    return matrix.model_copy(update={"new_inputs": valid})
