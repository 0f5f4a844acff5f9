"""Libraries that the image does not preload get a container of their own, once that has become cheaper."""

from collections import defaultdict
from collections.abc import Iterable

from crosstest.errors import JobError
from crosstest.harness.protocol import Work
from crosstest.judge.attempts import Send
from crosstest.sandbox.container import Answer, Preset

_CONTAINER_SECONDS = 1.5  # about what it costs to start one


class Libraries:
    def __init__(self, send: Send) -> None:
        self._send = send
        self._importing = defaultdict[Preset, float](float)  # seconds that such a container would have saved
        self._refused: set[Preset] = set()

    def send(self, statements: Iterable[str], preset: Preset, work: Work, stdin: bytes) -> Answer:
        """`statements` are the imports that the work is known to make."""
        if not (imports := tuple(sorted(set(statements)))):
            return self._send(preset, work, stdin)
        own = preset._replace(imports=imports)
        if self._importing[own] > _CONTAINER_SECONDS and own not in self._refused:
            try:
                return self._send(own, work, stdin)
            except JobError:
                self._refused.add(own)
        answer = self._send(preset, work, stdin)
        self._importing[own] += answer.ending.importing
        return answer
