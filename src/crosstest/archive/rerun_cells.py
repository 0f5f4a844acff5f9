"""Running a study's cells again, to see whether its verdicts hold on this machine."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from crosstest.datasets.tasks import read_tasks
from crosstest.experiments.counterfeits.judge import mark_of
from crosstest.judge.runner import Runner
from crosstest.records.cells import BY_LETTER, Matrix, Verdict
from crosstest.records.counterfeits import Judgement
from crosstest.records.section import PUBLIC
from crosstest.records.tasks import Task
from crosstest.records.trajectories import Trajectory
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.store.cases import has_cases
from crosstest.study.whole import Study
from crosstest.system.progress import progress


def changed_cells(folder: Folder, study: Study, here: Execution) -> Iterator[str]:
    """Describe each cell whose verdict is now another. The limits are the study's, but the sandbox is `here`'s.

    An archive may come from anyone, so it does not get to choose `sandbox: none`. Every cell gets a process of its
    own, and no shortcut is taken.
    """
    choices = {"sandbox": here.sandbox, "image_format": here.image_format, "isolation": "case"}
    execution = study.execution.model_copy(update=choices)
    with tempfile.TemporaryDirectory() as store:
        if (folder.store / "images").exists():
            shutil.copytree(folder.store / "images", Path(store) / "images")
        with Runner(Path(store), execution) as runner:
            for dataset, model in study.pairs:
                tasks = _tasks(folder, study, dataset)
                matrices = [("", matrix) for matrix in read_view(folder.matrices(dataset, model), Matrix)]
                if (dataset, model) in study.backprompted:
                    for trajectory in read_view(folder.trajectories(dataset, model), Trajectory):
                        matrices.append((f" arm {'/'.join(trajectory.arm.model_dump().values())}", trajectory.matrix))
                futures = [
                    runner.matrix(
                        tasks[m.task_id], m.seed, m.programs, [[m.cases[c] for c in suite] for suite in m.suites]
                    )
                    for _, m in matrices
                ]
                with progress(f"Running {dataset}/{model} again", len(futures)) as advance:
                    for (arm, old), future in zip(matrices, futures, strict=True):
                        for change in _changes(old, future.result()):
                            yield f"{dataset}/{model} {old.task_id} seed {old.seed}{arm}, {change}"
                        advance(1)
            for dataset, judge in study.judging:
                yield from _changed_answers(runner, folder, _tasks(folder, study, dataset), dataset, judge)


def _tasks(folder: Folder, study: Study, dataset: str) -> dict[str, Task]:
    tasks, settings = list(read_view(folder.tasks(dataset), Task)), study.datasets[dataset]
    if not all(map(has_cases, tasks)):  # reading the benchmark puts its tests in this machine's cache
        own = settings.path and not settings.path.startswith(PUBLIC)
        source = settings.model_copy(update={"path": str(folder.root / str(settings.path))}) if own else settings
        files = {task.task_id: getattr(task.test, "file", None) for task in read_tasks(source)}
        tasks = [task if has_cases(task) else task.with_test(file=files[task.task_id]) for task in tasks]
    return {task.task_id: task for task in tasks}


def _changed_answers(runner: Runner, folder: Folder, tasks: dict[str, Task], dataset: str, judge: str) -> Iterator[str]:
    """The programs that a judge wrote, as repairs or afresh."""
    marks: dict[tuple[str, str], str] = {}
    for judgement in read_view(folder.judgements(dataset, judge), Judgement):
        marks |= {(judgement.task_id, program): mark for program, mark in judgement.programs.items()}
    runs = {key: runner.hidden(tasks[key[0]], key[1]) for key in marks}
    with progress(f"Running the repairs of {judge} on {dataset} again", len(runs)) as advance:
        for (task_id, program), run in runs.items():
            now = mark_of(tasks[task_id], program, run.result())
            if now != marks[task_id, program]:
                yield f"{dataset}/{judge} {task_id}, a repair: {marks[task_id, program]}, now {now}"
            advance(1)


def _changes(old: Matrix, new: Matrix) -> Iterator[str]:
    for program, (was, now) in enumerate(zip(old.hidden, new.hidden, strict=True)):
        if was.verdict != now.verdict:
            yield f"program {program}, hidden test: {was.verdict}, now {now.verdict}"
        for case, letters in enumerate(zip(old.verdicts[program], new.verdicts[program], strict=True)):
            before, after = (BY_LETTER[letter] for letter in letters)
            if before != after and Verdict.SKIPPED not in (before, after):
                yield f"program {program}, case {case}: {before}, now {after}"
