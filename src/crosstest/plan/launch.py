"""Taking a folder for a run, and freezing the study in it."""

import atexit
import json
import os
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from crosstest.errors import InputError
from crosstest.generation.batch_notes import in_flight
from crosstest.plan.ownership import planned_files, written_in
from crosstest.plan.targets import outputs
from crosstest.reading.opening import read_study
from crosstest.records.tables import Table
from crosstest.results.folder import Folder
from crosstest.store.sharing import attach
from crosstest.study.whole import Study
from crosstest.system.files import write_text
from crosstest.system.locks import BEAT_SECONDS, Lock

# An input of the first rules, as old as Snakemake's records. Without those records Snakemake would take outputs for
# current whatever the study says, so in a copied or unpacked folder this newer file has every view rebuilt.
BIRTH = Path(".snakemake/birth")


class JobFailure(NamedTuple):
    message: str
    mistake: bool  # the user's, not the machine's


def default_folder(study: Study, source: Path) -> Path:
    """`results/<name>`, unless the study file belongs to an unpacked archive, whose store it then extends."""
    unpacked = (source.parent / "ro-crate-metadata.json").exists() and Folder(source.parent).store.exists()
    return source.parent if unpacked else Path("results") / study.name


def take(folder: Folder) -> Lock:
    """Lock the folder until the lock is released, or this process ends."""
    lock, waited = Lock(folder.lock), 0
    try:
        while not lock.try_to_take():
            # A run on another node may have died a moment ago. If it lives, it will touch its file.
            if lock.holder_is_here or lock.silence < 2 * BEAT_SECONDS:
                raise InputError(
                    f"{folder.root} is in use by a live run ({lock.holder}). Wait for it to end, or use another --out."
                    + (
                        f" If it has just been killed, try again in {2 * BEAT_SECONDS:.0f} seconds."
                        * (not lock.holder_is_here)
                    )
                )
            if not waited:
                print(f"Waiting to see whether the run in {lock.holder} has died.", file=sys.stderr)
            time.sleep(1)
            waited += 1
    except (PermissionError, FileExistsError, NotADirectoryError) as error:
        raise InputError(f"{folder.root}: {error.strerror}. Choose a folder that you can write to.") from None
    atexit.register(lock.release)
    return lock


def freeze(study: Study, folder: Folder, report_tables: Sequence[Table] = ()) -> None:
    """Record the study for the jobs to read, and clear away what an earlier run left that no longer holds."""
    refuse_lost_batches(study, folder)
    written = written_in(folder, report_tables)
    for path, copy in written.keep_edited().items():
        print(f"{path} was edited, and this run may replace it. Your version is kept as {copy}.", file=sys.stderr)
    written.claim(planned_files(study, folder, report_tables))
    text = study.model_dump_json(indent=1) + "\n"
    if not folder.study.exists() or folder.study.read_text(encoding="utf-8") != text:
        if names := dropped(study, folder):
            print(
                f"Warning: the last run of {folder.root} had {', '.join(names)}, which this study does not name, so "
                "those results are removed. Their replies and verdicts stay in the store: name them again, in the "
                "study file or with --set, to get the results back at no cost.",
                file=sys.stderr,
                flush=True,
            )
        folder.finished.unlink(missing_ok=True)
        try:
            before = outputs(read_study(folder), folder)
        except InputError:
            before = []
        stale = set(before) - set(outputs(study, folder))
        stale |= {folder.latex(path.stem) for path in stale if path == folder.table(path.stem)}
        written.remove(path for path in stale if path.resolve() not in study.user_files)
        write_text(folder.study, text)
    shutil.rmtree(folder.failures, ignore_errors=True)
    try:
        attach(folder.store, Path(study.store) if study.store else None, folder.used.glob("*.json"))
    except OSError as error:
        raise InputError(f"store: {error.filename}: {error.strerror}. Name a folder that you can write to.") from None
    mark_birth(folder)


def refuse_lost_batches(study: Study, folder: Folder) -> None:
    """Only the job that sent a batch collects it, so under another name its requests would be sent again."""
    for note in in_flight(folder.spending):
        _, dataset, model, *_ = note.job.split("@")
        if (dataset, model) not in study.pairs:
            raise InputError(
                f"{folder.root} has batches in flight for {model} on {dataset}, which this study does not name. Run "
                "with those names to collect them, and rename afterwards. To give them up, delete "
                f"{note.path(folder.spending).parent.absolute()}."
            )


def reopen(folder: Folder) -> None:
    """Clear away the progress and the counts of requests that a killed run left."""
    shutil.rmtree(folder.logs / "progress", ignore_errors=True)
    for count in folder.work.rglob("*.pending"):
        count.unlink()


def dropped(study: Study, folder: Folder) -> list[str]:
    """The models and datasets that the folder has results for, and that the study no longer names."""
    try:
        before = read_study(folder)
    except InputError:
        return []
    scored = [pair for pair in before.pairs if folder.matrices(*pair).exists() or folder.replies(*pair).exists()]
    names = [f"the dataset {dataset}" for dataset, _ in scored if dataset not in study.datasets]
    return list(dict.fromkeys(names + [f"the model {model}" for _, model in scored if model not in study.models]))


def anchor_variables() -> None:
    """Jobs run in the study's folder, where a relative path in the environment would mean another place."""
    for name in ("CROSSTEST_CACHE", "CROSSTEST_DATA", "HF_HOME"):
        if os.environ.get(name):
            os.environ[name] = str(Path(os.environ[name]).expanduser().absolute())


def mark_birth(folder: Folder) -> None:
    if not (folder.root / BIRTH).exists():
        write_text(folder.root / BIRTH, os.urandom(8).hex())


def failures(folder: Folder) -> list[JobFailure]:
    """Why the last run's jobs failed, each reason once."""
    return list(
        dict.fromkeys(JobFailure(**json.loads(path.read_bytes())) for path in sorted(folder.failures.glob("*.log")))
    )
