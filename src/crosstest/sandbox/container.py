"""One container, with a supervisor inside that runs one child process at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import orjson

from crosstest import harness
from crosstest.errors import JobError
from crosstest.harness.protocol import Ending, Settings, Work, encode
from crosstest.sandbox.containers.images import ensure_image
from crosstest.sandbox.containers.launchers import launch
from crosstest.sandbox.settings import Execution

HARNESS = Path(harness.__file__).parent


class Preset(NamedTuple):
    """Which container. A child starts with a copy of all that its supervisor has imported or been sent."""

    image: str
    packages: tuple[str, ...]
    preloaded: bool  # it has imported the image's libraries. One that has not forks faster.
    secrets: bool = False  # it may be sent what a program must not read
    imports: tuple[str, ...] = ()  # statements to run on top of the image's own preload
    long_lived: bool = False  # its children last for many requests. The others stay small, and so fork faster.


class Answer(NamedTuple):
    ending: Ending
    reports: bytes  # what the child wrote to its channel
    output: bytes  # and to standard output


class Container:
    def __init__(self, preset: Preset, execution: Execution) -> None:
        image = ensure_image(preset.image, preset.packages)
        self._context: object = None
        with ExitStack() as stack:
            self._log = stack.enter_context(tempfile.TemporaryFile())
            self._process = stack.enter_context(launch(image, execution, HARNESS, [], stderr=self._log))
            with self._pipes() as (requests, answers):
                requests.write(
                    encode(Settings(image.preload if preset.preloaded else None, preset.imports, execution.memory_mb))
                )
                requests.flush()
                _read(answers, 1)
            self._stack = stack.pop_all()

    def ask(self, work: Work, stdin: bytes = b"") -> Answer:
        if work.context is self._context:
            work = work._replace(context=None)
        self._context = work.context or self._context
        with self._pipes() as (requests, answers):
            requests.write(encode(work))
            requests.write(stdin)
            requests.flush()
            ending = Ending(*orjson.loads(answers.readline()))
            return Answer(ending, _read(answers, ending.report_bytes), _read(answers, ending.output_bytes))

    def interrupt(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._stack.close()

    @contextmanager
    def _pipes(self) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        assert self._process.stdin and self._process.stdout
        try:
            yield self._process.stdin, self._process.stdout
        except (OSError, ValueError, EOFError):
            self._process.kill()
            self._process.wait()
            self._log.seek(max(self._log.seek(0, 2) - 2000, 0))
            said = self._log.read().decode(errors="replace").strip()
            raise JobError(
                f"The sandbox stopped, which is no fault of a program. `crosstest doctor` may say why.\n{said}".strip()
            ) from None


def _read(pipe: IO[bytes], size: int) -> bytes:
    if len(data := pipe.read(size)) < size:
        raise EOFError
    return data
