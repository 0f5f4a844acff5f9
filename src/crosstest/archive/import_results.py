"""`engine: results`: a model's replies and verdicts, read from another study. Nothing of that study is run."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from crosstest.archive.load import load
from crosstest.errors import InputError, JobError, suggest
from crosstest.generation.models import Model
from crosstest.harness import VERSION
from crosstest.pipeline.borrow_suites import borrow_suites
from crosstest.records.pools import SamplePool
from crosstest.records.replies import Sample
from crosstest.records.tasks import Task, read_outlines
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.store.replies import read_samples
from crosstest.study.whole import Study
from crosstest.system.files import digest

_LIMITS = ("time_limit", "memory_mb", "give_up_after")
_SAME_IMAGE = ("environment", "images")  # in a dataset's image.json

log = logging.getLogger(__name__)


def import_results(
    tasks: Path,
    image: Path,
    replies: Path,
    judged: Path,
    dataset: str,
    model: str,
    settings: Model,
    execution: Execution,
    tests_from: Sequence[Path] = (),
) -> None:
    """`judged` gets the other study's matrices that hold here too. The rest are made again in this study's sandbox."""
    place, ours = f"models.{model}", list(read_outlines(tasks))
    with _reading(model, settings):
        results = load(str(settings.path))
        other, study = results.folder, results.study
        name = _model_in(study, settings)
        theirs, ids = _matching_dataset(ours, other, study.datasets_of(name), dataset)
        write_view(replies, _renamed(read_samples(other.replies(theirs, name), other.store), ids))
    borrow_suites(replies, tests_from)

    def warn(problem: str) -> None:
        log.warning("Warning: %s on %s: %s", place, dataset, problem)

    sampled = {sample.task_id for sample in read_view(replies, Sample) if sample.kind == "program"}
    if lacking := [task.task_id for task in ours if task.task_id not in sampled]:
        warn(f"the other study has no programs for {_some(lacking)}. The model's scores leave those out.")
    if unused := [task.task_id for task in read_outlines(other.tasks(theirs)) if task.task_id not in ids]:
        warn(f"this study does not use {_some(unused)} of the other's.")

    differences = list(_differences(execution, study.execution, image, other.image(theirs)))
    if json.loads(other.finished.read_bytes()).get("judge") != VERSION:
        differences.append("the other study had another version of the judge")
    here, there = _judging(tasks), _judging(other.tasks(theirs))
    changed = dict.fromkeys(own for their, owns in ids.items() for own in owns if here[own] != there[their])
    if differences:
        warn(f"{'; '.join(differences)}. Its programs are judged again, as this study's own are.")
    elif changed:
        warn(f"the hidden test or time limit differs for {_some(list(changed))}. Those are judged again.")
    matrices = () if differences else read_view(other.matrices(theirs, name), SamplePool)
    write_view(
        judged,
        (
            matrix.model_copy(update={"task_id": own, "trust": None})
            for matrix in matrices
            for own in ids.get(matrix.task_id, ())
            if own not in changed
        ),
    )


def check_other_studies(study: Study) -> None:
    """Before any work is done: each can be opened, and has the model that is named."""
    for model, settings in study.models.items():
        if settings.path:
            with _reading(model, settings):
                _model_in(load(settings.path).study, settings)


@contextmanager
def _reading(model: str, settings: Model) -> Iterator[None]:
    """A fault of the other study is the user's to mend, at the entry that names it."""
    try:
        yield
    except (InputError, JobError, FileNotFoundError) as error:
        raise InputError(f"models.{model} ({settings.path}): {error}") from None


def _model_in(study: Study, settings: Model) -> str:
    if settings.model is None and len(study.models) == 1:
        return next(iter(study.models))
    if settings.model is None:
        raise InputError(f"that study has several models. Set `model` to one of: {', '.join(study.models)}.")
    if settings.model not in study.models:
        raise InputError(f"that study has no model {settings.model!r}. {suggest(settings.model, study.models)}")
    return settings.model


def _matching_dataset(
    ours: list[Task], other: Folder, datasets: list[str], dataset: str
) -> tuple[str, dict[str, list[str]]]:
    """The other study's dataset that shares the most tasks, and our ids for each of its ids."""
    theirs = {name: list(read_outlines(other.tasks(name))) for name in datasets}
    matches = {name: _match(ours, tasks) for name, tasks in theirs.items()}
    best = max(datasets, key=lambda name: (len(matches[name]), name == dataset))
    their_ids = {task.task_id for task in theirs[best]} - set(matches[best].values())
    if clashes := [task.task_id for task in ours if task.task_id in their_ids and task.task_id not in matches[best]]:
        raise InputError(
            f"its dataset {best} has another prompt or entry point for {_some(clashes)}, so its programs answer "
            f"another question. Give {dataset} the same tasks and `examples`, or leave those out with `tasks`."
        )
    if not matches[best]:
        raise InputError(
            f"it has no task of {dataset}, among those of {', '.join(datasets)}. Leave {dataset} out of the model's "
            "`datasets`."
        )
    ids = defaultdict(list)
    for own, their in matches[best].items():
        ids[their].append(own)
    return best, dict(ids)


def _match(ours: list[Task], theirs: list[Task]) -> dict[str, str]:
    """Their id for each of ours that asks the model the same. An id decides only among tasks that read alike."""
    asked = defaultdict(list)
    for task in theirs:
        asked[_question(task)].append(task.task_id)
    return {
        task.task_id: task.task_id if task.task_id in ids else ids[0]
        for task in ours
        if (ids := asked.get(_question(task)))
    }


def _question(task: Task) -> tuple[str, ...]:
    return task.prompt.strip(), task.entry_point, task.kind, task.language


def _judging(tasks: Path) -> dict[str, str]:
    """A digest of all that can change each task's verdicts."""
    return {
        task.task_id: digest(task.model_dump_json(exclude={"task_id", "columns"})) for task in read_view(tasks, Task)
    }


def _differences(ours: Execution, theirs: Execution, image: Path, their_image: Path) -> Iterator[str]:
    for key in _LIMITS:
        if getattr(ours, key) != getattr(theirs, key):
            yield f"execution.{key} is {getattr(ours, key)} here and {getattr(theirs, key)} in the other study"
    here, there = (json.loads(path.read_bytes()) for path in (image, their_image))
    if any(here.get(key) != there.get(key) for key in _SAME_IMAGE):
        yield "the other study had another sandbox image"


def _renamed(samples: Iterable[Sample], ids: dict[str, list[str]]) -> Iterator[Sample]:
    return (sample.model_copy(update={"task_id": own}) for sample in samples for own in ids.get(sample.task_id, ()))


def _some(task_ids: list[str]) -> str:
    return f"{len(task_ids)} task{'s' * (len(task_ids) > 1)} ({', '.join(task_ids[:5])}{', ...' * (len(task_ids) > 5)})"
