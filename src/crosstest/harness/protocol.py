"""The messages between the sandbox, outside the container, and the supervisor, inside it. Both import this module.

Each message is one line of JSON. The sandbox sends `Settings`, and waits for an empty line. From then on it sends a
`Work` and the child's standard input, and waits for an `Ending`, the child's reports and its standard output.
"""

import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

How = Literal["exit", "signal", "time", "memory", "processes", "idle"]


class Settings(NamedTuple):
    preload: str | None  # the image's source that imports its libraries
    imports: Sequence[str]  # further import statements
    memory_mb: int


class Work(NamedTuple):
    """What one child is to do."""

    action: str  # a key of the supervisor's table
    order: Any  # what that action takes
    limits: Sequence[float]  # CPU seconds, for each cell that the child is to run
    input_bytes: int | None = None  # None if the child has no standard input and output
    context: Any = None  # a part that many requests share. None keeps the last one.
    memory_mb: int | None = None  # in place of that of the settings
    runtime_mb: int = 0  # memory that it may use beyond that
    reserved_mb: int = 0  # address space that it may take beyond both


class Ending(NamedTuple):
    """How a child ended."""

    how: How = "exit"  # `idle` if it has done its work, and waits for more
    status: int = 0  # the exit status, or the signal's number
    seconds: float = 0.0  # of CPU time
    least_limit: float = 0.0  # the smallest time limit that allows for as long a sleep
    spent: bool = False  # it left something behind, so the container must be replaced
    # The child wrote the rest, so a program can have changed it.
    started: int = 0  # how many cells it began
    stage: int = 0  # how far the last one got
    importing: float = 0.0  # CPU seconds that it spent on imports
    report_bytes: int = 0
    output_bytes: int = 0


def encode(message: Settings | Work | Ending) -> bytes:
    return json.dumps(message, separators=(",", ":"), check_circular=False).encode() + b"\n"
