"""What an engine declares. Every job reads the declarations, so they import nothing heavy."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from crosstest.records.section import Section


class Prepared(NamedTuple):
    prefix: Path | None  # the engine's environment, unless there is a `command`
    weights: str  # a folder; with a `command`, perhaps a name on the hub


class Launch(NamedTuple):
    command: list[str]
    environment: Mapping[str, str] = {}  # added to the job's own
    locks: Sequence[int] = ()  # file descriptors to hold for as long as the server lives


@dataclass(frozen=True)
class Engine:
    name: str
    keys: type[Section] | None = None  # the keys of a model that only this engine takes
    required: tuple[str, ...] = ("model",)
    refused: tuple[str, ...] = ()  # shared keys that it would have to ignore
    # For an engine that starts a server: how to, given the model's settings, its files and a socket to listen on.
    # The server's packages are locked in envs/engines/NAME.lock.
    launch: Callable[[Any, Prepared, Path], AbstractAsyncContextManager[Launch]] | None = None
    uses_gpus: bool = False
