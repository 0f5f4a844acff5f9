"""Engines: from a model's settings to a connection, with whatever must be built, downloaded and started for it."""

import asyncio
import logging
import os
import re
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from crosstest.errors import InputError, JobError
from crosstest.generation.engines.engine import Prepared
from crosstest.generation.engines.openai import api_key
from crosstest.generation.models import Model
from crosstest.generation.revisions import from_hub, known_revision, record_revision
from crosstest.system.files import WORKFLOW, cache_folder, digest
from crosstest.system.locks import locked

if TYPE_CHECKING:
    from crosstest.generation.batches.queue import BatchJob
    from crosstest.generation.connection import Connection

_INSIDE = Path(__file__).parent / "engines" / "inside"
_BAD_INPUT = 2

log = logging.getLogger(__name__)


def prepare_engine(store: Path, settings: Model) -> Prepared | None:
    """Do all that needs the network: build the environment, download the weights, record the revision.

    Quick, and offline, once it has been done. An engine that starts no server needs nothing.
    """
    if not settings.served:
        return None
    if folder := settings.local_folder:
        if not folder.exists():
            raise InputError(f"The model folder {folder} does not exist. Correct `model`.")
        if revision := known_revision(store, settings):
            record_revision(store, settings, revision)
    if settings.command:
        return Prepared(None, str(settings.model))

    from crosstest.environments import python_environment
    from crosstest.generation.probes import require_driver

    require_driver(settings)
    prefix = python_environment(WORKFLOW / "envs" / "engines" / f"{settings.engine}.lock")
    return Prepared(prefix, str(_download(store, settings, prefix) if from_hub(settings) else folder))


@asynccontextmanager
async def connect(store: Path, settings: Model, batches: "BatchJob | None" = None) -> AsyncIterator["Connection"]:
    from crosstest.generation.batches.connection import BatchConnection
    from crosstest.generation.connection import Connection
    from crosstest.generation.servers import Server

    async with AsyncExitStack() as stack:
        prepared = await asyncio.to_thread(prepare_engine, store, settings)
        if batches:
            connection: Connection = BatchConnection(settings, api_key(settings), batches)
        elif prepared is None or settings.declaration.launch is None:
            connection = Connection(settings, key=api_key(settings))
        else:
            socket = f"{stack.enter_context(_private_folder())}/socket"
            command, more, locks = await stack.enter_async_context(
                settings.declaration.launch(settings, prepared, Path(socket))
            )
            environment = {**_environment(prepared.prefix), **more}
            name = re.sub(r"[^\w.-]", "_", Path(str(settings.model)).name)[:80]
            log_file = store.parent / "logs" / "engines" / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
            log.info("Starting %s with %s; its log is %s", settings.model, settings.engine, log_file)
            server = stack.enter_context(Server(str(settings.model), command, environment, socket, log_file, locks))
            await server.ready()
            connection = Connection(settings, socket=socket, post_mortem=server.post_mortem)
        # A request in flight keeps a terminated server alive, so the connection closes first.
        stack.push_async_callback(connection.close)
        yield connection


def _private_folder() -> tempfile.TemporaryDirectory[str]:
    """Only its owner can enter it. A socket's path must stay under 108 bytes, and vLLM adds a UUID to this one."""
    parent = None if len(os.fsencode(tempfile.gettempdir())) < 40 else "/tmp"
    return tempfile.TemporaryDirectory(prefix="crosstest-", dir=parent, ignore_cleanup_errors=True)


def _environment(prefix: Path | None, *, offline: bool = True) -> dict[str, str]:
    # vLLM would demand its key of us, although the private socket needs none.
    dropped = {"VLLM_API_KEY", "VLLM_PORT", *(("PYTHONPATH", "PYTHONHOME") if prefix else ())}
    environment = {name: value for name, value in os.environ.items() if name not in dropped}
    environment |= {"PYTHONUNBUFFERED": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    if prefix:
        environment["PATH"] = os.pathsep.join([str(prefix / "bin"), os.environ.get("PATH", os.defpath)])
        environment["PYTHONNOUSERSITE"] = "1"
        environment.setdefault("TIKTOKEN_RS_CACHE_DIR", str(cache_folder() / "engines" / "tiktoken"))
        if offline:
            environment["HF_HUB_OFFLINE"] = "1"
    return environment


def _download(store: Path, settings: Model, prefix: Path) -> Path:
    with locked(cache_folder() / "engines" / f"weights-{digest(settings.model)}.held"):
        known = known_revision(store, settings)
        script = [str(prefix / "bin" / "python"), "-P", str(_INSIDE / "download.py")]
        command = [*script, str(settings.model), known or settings.revision or "main"]
        done = subprocess.run(command, env=_environment(prefix, offline=False), stdout=subprocess.PIPE, text=True)
        said = done.stdout.strip().rpartition("\n")[2]
        if done.returncode == _BAD_INPUT:
            raise InputError(said)
        if done.returncode:
            raise JobError(said or f"The download of {settings.model} stopped. Run again to continue it.")
        snapshot = Path(said)
        record_revision(store, settings, snapshot.name)
    return snapshot
