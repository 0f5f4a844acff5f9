"""Building a dataset's images, and recording what they were made from."""

import json
from dataclasses import asdict
from pathlib import Path

from crosstest.datasets.settings import Dataset
from crosstest.environments.libraries import installed_modules
from crosstest.environments.locks import PackageLock
from crosstest.errors import JobError
from crosstest.pipeline.load_tasks import named_tasks
from crosstest.pipeline.task_imports import require_imports
from crosstest.records.tasks import read_outlines
from crosstest.sandbox.containers.images import ENVIRONMENT, ensure_image, image_lock
from crosstest.sandbox.containers.launchers import choose_sandbox
from crosstest.sandbox.containers.rootfs import PREFIX
from crosstest.sandbox.settings import Execution
from crosstest.store import Shelf
from crosstest.system.files import digest, write_text


def prepare_image(
    source: Path, image: Path, store: Path, dataset: str, settings: Dataset, execution: Execution
) -> None:
    """Do all that needs the network, so that the jobs that execute need none."""
    tasks = list(read_outlines(source))
    kept = [task for task in tasks if task.left_out is None]
    of_languages = {(task.language, ()) for task in kept if task.language != "python"}
    wanted = sorted({(task.image, tuple(task.packages)) for task in kept} | of_languages)
    try:
        sandbox: str | None = choose_sandbox(execution)  # this also installs it
    except JobError:
        sandbox = None  # a submit host needs none, and a job that does will say so
    image_format = execution.image_format if (sandbox or execution.sandbox) in ("apptainer", None) else "folder"
    images, modules = [], {}
    for name, packages in wanted:
        lock = _remembered_lock(store, name, packages) if packages else image_lock(name)
        built = ensure_image(name, packages, image_format)
        modules[name, packages] = installed_modules(built.root / PREFIX.lstrip("/"))
        images.append(
            {
                "name": name,
                "packages": packages,
                "key": built.key,
                "python": lock.python,
                "lock": asdict(lock),
                "preload": built.preload,
            }
        )
    chosen = [task for task in named_tasks(tasks, dataset, settings) if task.left_out is None][: settings.limit]
    require_imports(chosen, dataset, settings, lambda task: modules[task.image, tuple(task.packages)])
    record = {
        "format": 1,
        "sandbox": sandbox,
        "image_format": image_format,
        "environment": ENVIRONMENT,
        "images": images,
    }
    write_text(image, json.dumps(record, indent=1) + "\n")


def _remembered_lock(store: Path, name: str, packages: tuple[str, ...]) -> PackageLock:
    """The store keeps what a user's requirements resolved to, so that a new cache gets the same versions."""
    key = digest(image_lock(name), packages)
    with Shelf(store, "images") as shelf:
        recorded = [PackageLock(**fields) for fields in shelf.get(key)]
        lock = image_lock(name, packages, recorded[-1] if recorded else None)
        if [lock] != recorded[-1:]:
            shelf.put(key, lock)
    return lock
