"""The note that a job keeps of each batch, from before the host has it until its replies are in the store."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from crosstest.records.views import Record
from crosstest.system.files import replacing


class SentRow(NamedTuple):
    key: str  # of the reply
    terms: str  # see `spending.terms_of`
    most: float  # what it can cost


class BatchNote(Record):
    job: str  # the stem of the job's file of spending
    name: str
    rows: dict[str, SentRow]  # by `custom_id`
    file_id: str  # of the requests, on the host
    batch_id: str | None = None  # unset until the host's answer has come, although the batch may exist
    settled: bool = False  # its results are downloaded and counted as spent

    @property
    def most(self) -> float:
        return sum(row.most for row in self.rows.values())

    def path(self, spending: Path) -> Path:
        return spending / "batches" / self.job / f"{self.name}.json"

    def results(self, spending: Path) -> Path:
        return self.path(spending).with_suffix(".results")

    def save(self, spending: Path) -> None:
        with replacing(self.path(spending), durable=True) as file:
            file.write(self.model_dump_json().encode())


def batch_notes(spending: Path, job: str | None = None) -> list[BatchNote]:
    """One job's, or those of all."""
    notes = []
    for path in sorted(spending.glob("batches/*/[!.]*.json")):
        with suppress(FileNotFoundError):  # its job has just finished
            if job in (None, path.parent.name):
                notes.append(BatchNote.model_validate_json(path.read_bytes()))
    return notes


def in_flight(spending: Path, job: str | None = None) -> list[BatchNote]:
    return [note for note in batch_notes(spending, job) if not note.settled]
