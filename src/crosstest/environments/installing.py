"""Installing locks into the cache: once, and safely under concurrent jobs."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from crosstest.environments.locks import PackageLock, read_lock
from crosstest.errors import JobError
from crosstest.system.files import cache_folder, digest
from crosstest.system.locks import locked

_FINISHED = ".finished"


def built_once(folder: Path, label: str, build: Callable[[Path], object]) -> Path:
    """Fill a folder unless that has been done. Other jobs wait; what a killed build left is thrown away.

    It is built in place, since a conda prefix cannot be moved. A finished folder needs no write access.
    """
    if (folder / _FINISHED).exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with locked(folder.with_name(f".{folder.name}.held")) as lock:
            # An installer that outlives a killed build holds the lock until it has stopped writing.
            os.set_inheritable(lock.descriptor, True)
            if not (folder / _FINISHED).exists():
                print(f"Building {label} in {folder}. This happens once.", file=sys.stderr, flush=True)
                _build_afresh(folder, build)
    except (JobError, OSError) as error:
        raise JobError(
            f"Cannot build {label}. {error}\nThat needs the network, and room in {cache_folder()}. With no network "
            "here, run the study once on a machine that has one and sees the same CROSSTEST_CACHE."
        ) from None
    return folder


def _build_afresh(folder: Path, build: Callable[[Path], object]) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    try:
        build(folder)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    (folder / _FINISHED).touch()


def install(lock: PackageLock, prefix: Path, seen_as: str | None = None) -> None:
    from crosstest.environments import conda, pypi

    conda.install(lock.conda, prefix, seen_as)
    if lock.pypi:
        pypi.install(lock.pypi, prefix, lock.target, lock.from_source)


def install_conda(lock: Path, prefix: Path) -> Path:
    """Install a lock file's packages in `prefix`, unless that has been done."""
    return built_once(prefix, f"the {lock.stem} environment", lambda folder: install(read_lock(lock), folder))


def python_environment(lock: Path) -> Path:
    """The cached prefix of a lock file, built if need be. Its programs are in `bin`."""
    # A prefix holds its own path, so a cache that was moved gets a new one.
    key = digest(read_lock(lock), str(cache_folder().resolve()))[:12]
    return install_conda(lock, cache_folder() / "environments" / f"{lock.stem}-{key}")
