"""Which reply a study uses where the store has several for one request.

Studies that run at once on one store can each buy the same request, and stores can be merged. So a study notes each
reply when it first uses it, and never changes to another. The notes are in its folder, since a store may be shared.
"""

from pathlib import Path
from typing import Any

from crosstest.records.replies import Sample
from crosstest.records.views import read_view
from crosstest.store import Shelf
from crosstest.system.files import digest

Value = dict[str, Any]
_SHELF = "choices"


class Choices:
    def __init__(self, folder: Path, mark: str, job: str, *, noting: bool) -> None:
        self._shelf, self._mark, self._job, self._noting = Shelf(folder, _SHELF), mark, job, noting
        self._scored = {each for hashes in self._shelf.get(mark) for each in hashes}

    def choose(self, key: str, values: list[Value]) -> Value:
        """The value that this job has used before. Failing that, the one that the study has."""
        by_hash = {_hash(value): value for value in values}
        notes = [note for note in self._shelf.get(self._mark + key) if note["reply"] in by_hash]
        if own := [note for note in notes if note["job"] == self._job]:
            return by_hash[own[0]["reply"]]
        bought = [value for value in values if value["job"] == self._job]
        # Earlier releases took no notes, and a job used the reply that it had bought.
        unmarked = [value for value in bought if "origin" not in value]
        unmarked.sort(key=lambda value: _text_hash(value["text"], value["reasoning"]) not in self._scored)
        value = [*unmarked, *(by_hash[note["reply"]] for note in notes), *bought, *values][0]
        self.note(key, value)
        return value

    def note(self, key: str, value: Value) -> None:
        if self._noting:
            self._shelf.put(self._mark + key, {"job": self._job, "reply": _hash(value)})

    def close(self) -> None:
        self._shelf.close()


def note_scored(folder: Path, mark: str, view: Path) -> None:
    """Note the replies that an earlier release scored, before their view is made again. It does not hold their keys."""
    samples = read_view(view, Sample)
    hashes = {each.stored[2] if each.stored else _text_hash(each.reply.text, each.reply.reasoning) for each in samples}
    with Shelf(folder, _SHELF) as shelf:
        shelf.put(mark, sorted(hashes))


def _text_hash(text: str, reasoning: str) -> str:
    """As a view has it for a long reply."""
    return digest(text, reasoning)[:8]


def _hash(value: Value) -> str:
    return digest(value["text"], value["reasoning"], value["finish_reason"], value.get("logprob"))[:16]
