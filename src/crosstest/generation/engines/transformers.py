"""The `transformers` engine: a small server of our own, for a machine with no GPU."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from crosstest.generation.engines.engine import Engine, Launch, Prepared
from crosstest.generation.settings import SharedKeys
from crosstest.system.files import allocated_cores


@asynccontextmanager
async def launch(settings: SharedKeys, prepared: Prepared, socket: Path) -> AsyncIterator[Launch]:
    yield Launch(
        [
            *(f"{prepared.prefix}/bin/python", str(Path(__file__).parent / "inside" / "serve.py"), prepared.weights),
            *("--socket", str(socket), "--dtype", settings.dtype, "--threads", str(allocated_cores())),
            *(("--context-length", str(settings.context_length)) if settings.context_length else ()),
            *(("--trust-remote-code",) if settings.trust_remote_code else ()),
        ]
    )


ENGINE = Engine("transformers", refused=("quantization", "logprobs"), launch=launch)
