"""Running the cells of a finished study again, and describing each whose verdict is now another."""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass

from crosstest.datasets.tasks import read_tasks
from crosstest.judge.runner import Runner
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.cells import BY_LETTER, Matrix, Verdict
from crosstest.records.section import HUB, PUBLIC
from crosstest.records.tasks import Pair, Task
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.store.cases import has_cases
from crosstest.system.progress import progress


@dataclass(frozen=True)
class Rerun:
    runner: Runner
    folder: Folder
    study: SharedSettings

    def changed_cells(self, pair: Pair, matrices: list[tuple[str, Matrix]]) -> Iterator[str]:
        """Each matrix comes with the words that tell it from others of its task and seed."""
        tasks, name = self.tasks(pair[0]), "/".join(pair)
        futures = [self._again(tasks[matrix.task_id], matrix) for _, matrix in matrices]
        with progress(f"Running {name} again", len(futures)) as advance:
            for (words, old), future in zip(matrices, futures, strict=True):
                for change in _changes(old, future.result()):
                    yield f"{name} {old.task_id} seed {old.seed}{words}, {change}"
                advance(1)

    def _again(self, task: Task, matrix: Matrix) -> Future[Matrix]:
        cases = matrix.cases_to_run(task)
        suites = [[cases[column] for column in suite] for suite in matrix.suites]
        return self.runner.matrix(task, matrix.seed, matrix.programs, suites)

    def tasks(self, dataset: str) -> dict[str, Task]:
        tasks, settings = list(read_view(self.folder.tasks(dataset), Task)), self.study.datasets[dataset]
        if not all(map(has_cases, tasks)):  # reading the benchmark puts its tests in this machine's cache
            own = settings.path and not settings.path.startswith((PUBLIC, HUB))
            source = (
                settings.model_copy(update={"path": str(self.folder.root / str(settings.path))}) if own else settings
            )
            files = {task.task_id: getattr(task.test, "file", None) for task in read_tasks(source)}
            tasks = [task if has_cases(task) else task.with_test(file=files[task.task_id]) for task in tasks]
        return {task.task_id: task for task in tasks}


def _changes(old: Matrix, new: Matrix) -> Iterator[str]:
    for program, (was, now) in enumerate(zip(old.hidden, new.hidden, strict=True)):
        if was.verdict != now.verdict:
            yield f"program {program}, hidden test: {was.verdict}, now {now.verdict}"
        for case, letters in enumerate(zip(old.verdicts[program], new.verdicts[program], strict=True)):
            before, after = (BY_LETTER[letter] for letter in letters)
            if before != after and Verdict.SKIPPED not in (before, after):
                yield f"program {program}, case {case}: {before}, now {after}"
