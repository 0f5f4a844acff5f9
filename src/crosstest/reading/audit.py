"""Everything behind one task's score, gathered for `crosstest show`."""

from typing import Any

from crosstest.errors import InputError, suggest
from crosstest.experiments import EXPERIMENTS
from crosstest.pipeline.experiment import Experiment
from crosstest.records.audits import Audit, ModelAudit
from crosstest.records.tasks import Pair, Task
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.results.task_records import TaskRecords, about
from crosstest.results.tracer import Tracer
from crosstest.study.whole import Study

MOST_CLOSEUPS = 10  # programs shown in full when none is named


def audit(
    folder: Folder,
    task_id: str,
    sample: int | None = None,
    dataset: str | None = None,
    model: str | None = None,
    case: int | None = None,
    **options: int | None,
) -> Audit:
    """One sample in full, or what an experiment's option names, or else an overview with the first few programs."""
    study = Study.model_validate_json(folder.study.read_bytes())
    found = _find_task(folder, _choose_pairs(study, dataset, model), task_id)
    # A flag that is given is True, and a number may be 0.
    named = {name: value for name, value in {"sample": sample, **options}.items() if value is not None}
    if len(named) > 1:
        raise InputError(f"{' and '.join(named)} are named together. Give one of them.")
    offered = {each.show_option.name: each for each in EXPERIMENTS if each.show_option}
    numbered = [name for name, each in offered.items() if each.show_option and each.show_option.numbered]
    if case is not None and not named.keys() & {"sample", *numbered}:
        raise InputError(f"--case is for one program. Give a sample's number too, or --{', --'.join(numbered)}.")
    with Tracer(folder, study.execution) as tracer:
        every = [TaskRecords(folder, study.selection, pair, task, tracer, case) for pair, task in found]
        if sample is not None:
            models = _sample(every, sample)
        elif named:
            ((name, value),) = named.items()
            models = _part(study, offered[name], every, name, value if name in numbered else None)
        else:
            models = [_overview(study, records, max(1, MOST_CLOSEUPS // len(every))) for records in every]
    return Audit(models, not named, tracer.notices)


def _overview(study: Study, records: TaskRecords, closeups: int) -> ModelAudit:
    shows = [(show, settings) for show, settings in study.parts("show") if hasattr(show, "overview")]
    parts = [part for show, settings in shows for part in show.overview(study, settings, records)]
    return ModelAudit(*records.pair, records.task, list(records.samples(records.first_distinct(closeups))), parts)


def _sample(every: list[TaskRecords], number: int) -> list[ModelAudit]:
    models = []
    for records in every:
        runs = [run for run in records.samples({number}, cases=True) if run.closeups]
        if runs or records.task.left_out:
            models.append(ModelAudit(*records.pair, records.task, runs, []))
    if not models:
        most = max(sum(len(matrix.programs) for matrix in records.matrices) for records in every)
        raise _no_such(every[0], "sample", number, most)
    return models


def _part(
    study: Study, experiment: Experiment[Any], every: list[TaskRecords], option: str, number: int | None
) -> list[ModelAudit]:
    """What an experiment shows for its option. `number` is None for a flag."""
    show, settings = experiment.part("show"), study.section_of(experiment)
    if show is None or experiment.name not in (each.name for each, _ in study.experiments):
        root = every[0].folder.root
        raise InputError(f"{root}: the study has no `{experiment.name}` section. Add one, and run it again.")
    models = []
    for records in every:
        if records.task.left_out:
            parts = []
        elif number is None:
            parts = list(show.in_full(study, settings, records))
        elif 0 <= number < show.count(study, settings, records):
            parts = list(show.in_full(study, settings, records, number))
        else:
            continue
        models.append(ModelAudit(*records.pair, records.task, [], parts))
    if not models:
        raise _no_such(every[0], option, number, max(show.count(study, settings, records) for records in every))
    return models


def _no_such(records: TaskRecords, noun: str, number: int | None, most: int) -> InputError:
    remedy = f"Give a number from 0 to {most - 1}." if most else "It has none; leave the number out."
    return InputError(f"{records.folder.root}: task {records.task.task_id!r} has no {noun} {number}. {remedy}")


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
            if dataset not in tasks and (task := next(about(view, Task, task_id), None)):
                tasks[dataset] = task
    if not tasks:
        known = [task.task_id for dataset in dict(pairs) for task in read_view(folder.checked(dataset), Task)]
        ending = [name for name in known if name.endswith(f"/{task_id}")]
        remedy = f"Did you mean {ending[0]!r}?" if ending else suggest(task_id, known)
        raise InputError(f"{folder.root}: the study has no task {task_id!r}. {remedy}")
    return [(pair, tasks[pair[0]]) for pair in pairs if pair[0] in tasks]
