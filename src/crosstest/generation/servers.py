"""A model server that this job starts, watches and stops."""

import asyncio
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import aiohttp

from crosstest.errors import InputError, JobError

SILENCE = 3600.0  # seconds for which a starting server may log nothing; large models load slowly
_LAST_LINES = 25


class Server:
    """It runs under `guardian.py`, which ends it when this process ends, however that happens."""

    def __init__(
        self, name: str, command: list[str], environment: dict[str, str], socket: str, log: Path, locks: Sequence[int]
    ) -> None:
        if not shutil.which(command[0], path=environment.get("PATH")):
            raise InputError(
                f"The server for {name} cannot start: there is no program {command[0]!r}. Check `command`."
            )
        self._name = name
        self._socket = socket
        self._log = log
        guardian = [sys.executable, "-P", str(Path(__file__).with_name("guardian.py")), str(Path(socket).parent)]
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("ab") as file:
            self._guardian = subprocess.Popen(
                [*guardian, *command],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=file,
                stderr=file,
                pass_fds=locks,
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._guardian.communicate()
        if self._guardian.returncode == -signal.SIGKILL:
            # The guardian was killed before it could clear up.
            with suppress(ProcessLookupError):
                os.killpg(self._guardian.pid, signal.SIGKILL)

    async def ready(self) -> None:
        """The socket appears long before the server answers, so only /health tells."""
        size, changed = 0, time.monotonic()
        async with aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(self._socket), timeout=aiohttp.ClientTimeout(5)
        ) as http:
            while True:
                with suppress(aiohttp.ClientError, OSError):
                    async with http.get("http://localhost/health") as answer:
                        if answer.ok:
                            return
                last_lines = self.post_mortem()
                if size != (size := self._log.stat().st_size):
                    changed = time.monotonic()
                if time.monotonic() - changed > SILENCE:
                    raise JobError(f"The server for {self._name} hangs: it neither answers nor logs.{last_lines}")
                await asyncio.sleep(0.2)

    def post_mortem(self) -> str:
        """Raise if the server has died. Otherwise return the end of its log, to append to a message."""
        status = self._guardian.poll()
        with self._log.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 200_000))
            text = re.sub(r"\x1b\[[0-9;]*m", "", file.read().decode(errors="replace"))
        lines = [line[:500] for line in text.splitlines() if line.strip() and 'HTTP/1.1" 200' not in line]
        # vLLM ends with the traceback of its front end, which only says to look further up.
        causes = [line for line in lines[:-_LAST_LINES] if re.search(r"\b\w+(Error|Exception): ", line)][:1]
        shown = [*causes, *["..."] * len(causes), *lines[-_LAST_LINES:]]
        last_lines = f"\nThe end of {self._log.absolute()}:\n" + "\n".join(f"    {line}" for line in shown)
        if status is None:
            return last_lines
        how = f"exit status {status}"
        if status in (128 + signal.SIGKILL, -signal.SIGKILL):
            how = "killed, which often means that memory ran out"
        raise JobError(f"The server for {self._name} has stopped ({how}). Finished replies are kept.{last_lines}")
