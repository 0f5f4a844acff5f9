"""GPUs and compile caches that one engine holds alone, through locks that the kernel releases when it ends."""

import asyncio
import fcntl
import logging
import os
import subprocess
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple

from crosstest.errors import InputError
from crosstest.generation.settings import SharedKeys
from crosstest.system.files import cache_folder, digest

log = logging.getLogger(__name__)


class Held(NamedTuple):
    name: str
    lock: int  # a file descriptor, to be held for as long as the engine lives


def installed_gpus() -> dict[str, str]:
    """The index of each NVIDIA GPU, by its UUID."""
    query = ["nvidia-smi", "--query-gpu=uuid,index", "--format=csv,noheader"]
    try:
        rows = subprocess.run(query, capture_output=True, text=True, timeout=60, check=True).stdout.splitlines()
    except (OSError, subprocess.SubprocessError):
        return {}
    return {uuid.strip(): index.strip() for uuid, _, index in (row.partition(",") for row in rows) if index}


def visible_gpus() -> list[str]:
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is None:
        return list(installed_gpus().values())
    names = (name.strip() for name in chosen.split(","))
    return list(dict.fromkeys(name for name in names if name not in ("", "-1", "NoDevFiles")))


def visible(taken: list[Held]) -> dict[str, str]:
    return {"CUDA_VISIBLE_DEVICES": ",".join(held.name for held in taken)} if taken else {}


@asynccontextmanager
async def gpus(settings: SharedKeys, *, own_command: bool = False) -> AsyncIterator[list[Held]]:
    """Wait until enough of the visible GPUs are free. A job given just its own GPUs, as by SLURM, gets those."""
    devices = visible_gpus() if settings.gpus else []
    # A `command` may bring a build for the CPU, or for another maker's GPUs.
    if not devices and (own_command or not settings.gpus):
        yield []
        return
    if len(devices) < settings.gpus:
        raise InputError(
            f"{settings.model} needs {settings.gpus} of this machine's NVIDIA GPUs, and {len(devices)} can be seen. "
            "Change `gpus`, run with --profile slurm, or use `engine: transformers` on the CPU."
        )
    # SLURM may number each job's GPUs from 0, so only engines of the same job compete.
    scope, indexes = os.environ.get("SLURM_JOB_ID"), installed_gpus()
    folder = Path(tempfile.gettempdir()) / f"crosstest-gpus-{os.getuid()}"
    for attempt in count():
        with ExitStack() as stack:
            tries = ((name, _try_lock(stack, folder / digest(scope, indexes.get(name, name)))) for name in devices)
            taken = list(islice((Held(name, lock) for name, lock in tries if lock is not None), settings.gpus))
            if len(taken) == settings.gpus:
                yield taken
                return
        if attempt == 0:
            log.warning("%s is waiting for another engine to free its GPUs.", settings.model)
        # Engines that each hold a part let go, and must not try again in step.
        await asyncio.sleep(0.25 + os.urandom(1)[0] / 512)


@contextmanager
def compile_cache() -> Iterator[Held]:
    """The first cache that no running engine uses. Later engines find it warm."""
    with ExitStack() as stack:
        for number in count():
            folder = cache_folder() / "engines" / "compiled" / str(number)
            if (lock := _try_lock(stack, folder / "lock")) is not None:
                yield Held(str(folder), lock)
                return


def _try_lock(stack: ExitStack, path: Path) -> int | None:
    path.parent.mkdir(parents=True, exist_ok=True)
    file = stack.enter_context(path.open("a"))
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return None
    return file.fileno()
