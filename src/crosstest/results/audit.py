"""Everything behind one task's score, gathered for `crosstest show`."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson

from crosstest.analysis.choices import top_scorers
from crosstest.errors import InputError, JobError, suggest
from crosstest.judge.runner import Runner
from crosstest.records.audits import Audit, Closeup, Failure, ModelAudit, Run
from crosstest.records.case_text import call_text
from crosstest.records.cells import BY_LETTER, Cell, Matrix, Verdict
from crosstest.records.replies import Reply, Sample
from crosstest.records.tasks import Pair, Task
from crosstest.records.trajectories import Trajectory
from crosstest.records.views import read_view
from crosstest.results.counterfeits import counterfeits_of
from crosstest.results.folder import Folder
from crosstest.results.selectors import StoredScores
from crosstest.store.cases import has_cases, listed_cases
from crosstest.store.replies import restorer
from crosstest.study.whole import Study
from crosstest.syntax.pairs import call_and_expected

MOST_CLOSEUPS = 10  # programs shown in full when none is named
_MOST_INPUTS = 3  # failing inputs of a hidden test that are traced
# These have no traceback, and a timeout would only take as long again.
_UNTRACED = (Verdict.PASSED, Verdict.TIMEOUT, Verdict.SKIPPED, Verdict.NO_CODE)

R = TypeVar("R", Task, Sample, Matrix, Trajectory)


def audit(
    folder: Folder,
    task_id: str,
    sample: int | None = None,
    dataset: str | None = None,
    model: str | None = None,
    trajectory: int | None = None,
    case: int | None = None,
    counterfeits: bool = False,
) -> Audit:
    """One sample or one trajectory in full, or else an overview of the task with its first few programs."""
    if sample is not None and trajectory is not None:
        raise InputError("Both a sample and a trajectory are named. Give one of them.")
    study = Study.model_validate_json(folder.study.read_bytes())
    found = _find_task(folder, _choose_pairs(study, dataset, model), task_id)
    overview = sample is None and trajectory is None
    if case is not None and overview:
        raise InputError("--case is for one program. Give a sample's number too, or --trajectory.")
    if counterfeits and not study.counterfeits:
        raise InputError(f"{folder.root}: the study has no `counterfeits` section. Add one, and run it again.")
    if counterfeits:
        sets = (
            ModelAudit(*pair, task, [], counterfeits_of(folder, study, pair).get(task_id, [])) for pair, task in found
        )
        return Audit(list(sets), False, [])
    models, most = [], 0
    with _Tracer(folder, study) as tracer:
        for pair, task in found:
            views = _Views(folder, study, pair, task, tracer, case)
            if overview:
                runs = [
                    *views.samples(views.first_distinct(max(1, MOST_CLOSEUPS // len(found)))),
                    *views.trajectories(),
                ]
            elif sample is not None:
                runs = [run for run in views.samples({sample}, cases=True) if run.closeups]
                most = max(most, sum(len(matrix.programs) for matrix in views.matrices))
            else:
                every = list(views.trajectories(trajectory))
                runs, most = [run for run in every if run.closeups], max(most, len(every))
            if runs or overview or task.left_out:
                models.append(ModelAudit(*pair, task, runs))
    if not models:
        kind, number = ("sample", sample) if trajectory is None else ("trajectory", trajectory)
        remedy = f"Give a number from 0 to {most - 1}." if most else "It has none; leave the number out."
        raise InputError(f"{folder.root}: task {task_id!r} has no {kind} {number}. {remedy}")
    return Audit(models, overview, tracer.notices)


def _choose_pairs(study: Study, dataset: str | None, model: str | None) -> list[Pair]:
    for option, name, known in (("dataset", dataset, study.datasets), ("model", model, study.models)):
        if name is not None and name not in known:
            raise InputError(f"--{option}: the study has no {option} {name!r}. {suggest(name, known)}")
    pairs = [pair for pair in study.pairs if dataset in (None, pair[0]) and model in (None, pair[1])]
    if not pairs:
        raise InputError("No such dataset and model were used together. Leave out --dataset or --model.")
    return pairs


def _find_task(folder: Folder, pairs: list[Pair], task_id: str) -> list[tuple[Pair, Task]]:
    tasks: dict[str, Task] = {}
    for dataset in dict(pairs):
        # A task that was left out is only among the checked ones.
        for view in (folder.tasks(dataset), folder.checked(dataset)):
            if dataset not in tasks and (task := next(_about(view, Task, task_id), None)):
                tasks[dataset] = task
    if not tasks:
        known = [task.task_id for dataset in dict(pairs) for task in read_view(folder.checked(dataset), Task)]
        ending = [name for name in known if name.endswith(f"/{task_id}")]
        remedy = f"Did you mean {ending[0]!r}?" if ending else suggest(task_id, known)
        raise InputError(f"{folder.root}: the study has no task {task_id!r}. {remedy}")
    return [(pair, tasks[pair[0]]) for pair in pairs if pair[0] in tasks]


def _about(view: Path, kind: type[R], task_id: str) -> Iterator[R]:
    """A view's records of one task. Lines that never mention it are not parsed, since a view can take gigabytes."""
    mention = orjson.dumps(task_id.encode(errors="replace").decode())
    with view.open("rb") as file:
        for record in (kind.model_validate_json(line) for line in file if mention in line):
            if (record.matrix if isinstance(record, Trajectory) else record).task_id == task_id:
                yield record


class _Views:
    """One model's records of the task."""

    def __init__(
        self, folder: Folder, study: Study, pair: Pair, task: Task, tracer: "_Tracer", case: int | None
    ) -> None:
        self._folder, self._study, self._pair, self._task, self._tracer = folder, study, pair, task, tracer
        self._case, self._scores = case, StoredScores(folder, study.selection)
        self.matrices = list(_about(folder.matrices(*pair), Matrix, task.task_id))

    def first_distinct(self, count: int) -> set[int]:
        firsts: dict[str, int] = {}
        for number, code in enumerate(code for matrix in self.matrices for code in matrix.programs):
            firsts.setdefault(code, number)
        return set(list(firsts.values())[:count])

    def samples(self, closeups: set[int], cases: bool = False) -> Iterator[Run]:
        samples = _about(self._folder.replies(*self._pair), Sample, self._task.task_id)
        programs = sorted((sample for sample in samples if sample.kind == "program"), key=lambda sample: sample.index)
        first, restored = 0, restorer(self._folder.store)
        for matrix in self.matrices:
            replies = [sample for sample in programs if sample.seed == matrix.seed and not sample.reply.missing]
            shown = [
                Closeup(row, restored(reply).reply, self._cells(matrix, row, cases))
                for row, reply in enumerate(replies)
                if first + row in closeups
            ]
            yield Run(first, matrix, self._scores.top(self._pair, matrix), shown)
            first += len(matrix.programs)

    def trajectories(self, closeup: int | None = None) -> Iterator[Run]:
        if self._pair not in self._study.backprompted:
            return
        view = self._folder.trajectories(*self._pair)
        for number, trajectory in enumerate(_about(view, Trajectory, self._task.task_id)):
            matrix, oracle = trajectory.matrix, trajectory.arm.feedback == "oracle"
            choices = top_scorers(matrix, ["oracle"]) if oracle else self._scores.top(None, matrix)
            # The feedback already holds the messages of each round's own cases.
            shown = [
                Closeup(row, Reply(text=played.program_reply), self._cells(matrix, row, False))
                for row, played in enumerate(trajectory.rounds if number == closeup else [])
            ]
            yield Run(number, matrix, {"last": [len(matrix.programs) - 1]} | choices, shown, trajectory)

    def _cells(self, matrix: Matrix, row: int, cases: bool) -> list[Failure]:
        if self._case is None:
            return self._tracer.failures(self._task, matrix, row, range(len(matrix.cases) * cases))
        if not 0 <= self._case < len(matrix.cases):
            raise InputError(f"--case {self._case}: there are {len(matrix.cases)} cases, numbered from 0.")
        return [self._tracer.in_full(self._task, matrix, row, self._case)]


class _Tracer:
    """Tracebacks, from the store or from running a cell again. Without a sandbox there is a notice instead."""

    def __init__(self, folder: Folder, study: Study) -> None:
        self.notices: list[str] = []
        # The folder may be someone else's, so its `sandbox: none` is no licence to run its programs on this machine.
        self._execution = study.execution.model_copy(update={"sandbox": None, "image_format": "folder"})
        self._store = folder.store
        self._stack = ExitStack()
        self._runner: Runner | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *ending: Any) -> None:
        try:
            self._stack.__exit__(*ending)
        except JobError as error:
            self.notices.append(f"The tracebacks were not kept for next time. {error}")

    def failures(self, task: Task, matrix: Matrix, row: int, columns: range) -> list[Failure]:
        """How a program failed the hidden test, and the cases in `columns`."""
        outcome, program = matrix.hidden[row], matrix.programs[row]
        # Each failure comes with the task and the case that repeat it. With no case it is the task's hidden test.
        cells: list[tuple[Failure, Task, str | None]] = []
        wrong = [(place, letter) for place, letter in enumerate(outcome.inputs) if letter not in "psn"]
        for place, letter in wrong[:_MOST_INPUTS] if has_cases(task) else ():
            given = listed_cases(task)[place]
            failure = Failure(f"hidden input {place}", call_text(task.entry_point, given), BY_LETTER[letter], "")
            cells.append((failure, task.with_case_alone(given, place), None))
        if task.test and isinstance(task.test, str) and not outcome.passed:
            cells.append((Failure("the hidden test", "", outcome.verdict, ""), task, None))
        for column in columns:
            case, verdict = matrix.cases[column], BY_LETTER[matrix.verdicts[row][column]]
            if verdict not in (Verdict.PASSED, Verdict.NO_CODE):
                cells.append((Failure(f"case {column}", case, verdict, ""), task, case))
        futures = [None if cell[0].verdict in _UNTRACED else self._start(program, *cell[1:]) for cell in cells]
        return [self._traced(cell[0], future) for cell, future in zip(cells, futures, strict=True)]

    def in_full(self, task: Task, matrix: Matrix, row: int, column: int) -> Failure:
        """One cell, whether it passed or not, with all that its call returns."""
        case, program, verdict = matrix.cases[column], matrix.programs[row], BY_LETTER[matrix.verdicts[row][column]]
        found = Failure(f"case {column}", case, verdict, "")
        found = self._traced(found, None if verdict in _UNTRACED else self._start(program, task, case))
        if (sides := call_and_expected(case)) and verdict in (Verdict.PASSED, Verdict.FAILED):
            future = self._start(program, task, sides[0] if task.kind == "script" else f"__note__(repr({sides[0]}))")
            with suppress(JobError, InputError, OSError):
                return found._replace(returned=(future.result()[0].note if future else None) or "")
        return found

    def _start(self, program: str, task: Task, case: str | None) -> Future[list[Cell]] | None:
        if self.notices:
            return None
        try:
            self._runner = self._runner or self._stack.enter_context(Runner(self._store, self._execution))
            if case is None:
                return self._runner.hidden(task, program, details=True)
            return self._runner.cells(task, program, [case], details=True)
        except (JobError, InputError, OSError) as error:
            self._give_up(error)
            return None

    def _traced(self, failure: Failure, future: Future[list[Cell]] | None) -> Failure:
        if future is None:
            return failure
        try:
            (cell,) = future.result()
        except (JobError, InputError, OSError) as error:
            self._give_up(error)
            return failure
        change = f"Run again just now, it gave: {cell.verdict}.\n" if cell.verdict is not failure.verdict else ""
        return failure._replace(traceback=change + cell.message)

    def _give_up(self, error: Exception) -> None:
        self.notices = self.notices or [f"Tracebacks need a sandbox, so some are missing. {error}"]
