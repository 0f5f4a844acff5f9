"""Gathering a job's requests into batches, and handing each its result, whichever run sent it."""

import asyncio
import logging
import math
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from crosstest.errors import InputError, JobError
from crosstest.generation.batch_notes import BatchNote, SentRow, batch_notes
from crosstest.generation.batches.api import BatchApi, NotFound, request_line, result_in
from crosstest.generation.budget import Budget, Meter
from crosstest.generation.responses import Response, billed_tokens, unwrapped
from crosstest.generation.spending import Spending
from crosstest.system.files import replacing

MOST_ROWS, MOST_BYTES = 50_000, 200_000_000  # in one batch
QUIET_SECONDS = 5.0  # with no new request, before those that wait are sent
POLL_SECONDS = 30.0
_FRUITLESS_BATCHES = 3  # that may expire in a row with no result
_ROOM_SECONDS = 25 * 3600.0  # by then, the batches that filled the account's queue have ended

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BatchJob:
    """What the client tells the queue of its job."""

    folder: Path  # of spending
    stem: str
    mark: str  # of the model's origin
    spending: Spending
    budget: Budget | None
    is_stored: Callable[[str], bool]


class _ResultLine(NamedTuple):
    path: Path
    offset: int


class _Asked(NamedTuple):
    body: dict[str, Any]
    meter: Meter
    result: asyncio.Future[_ResultLine]


class BatchQueue:
    def __init__(self, api: BatchApi, endpoint: str, job: BatchJob) -> None:
        self._api, self._endpoint, self._job = api, endpoint, job
        self._asked: dict[str, _Asked] = {}
        self._unclaimed: dict[str, list[_ResultLine]] = {}  # results that nobody has asked for yet
        self._flying: dict[str, BatchNote] = {}
        self._sent_now: set[str] = set()  # the batches of this run
        self._room = math.inf  # the rows in flight that the account's limit on queued tokens is thought to allow
        self._arrivals = self._fruitless = 0
        self._taken_at = time.monotonic()
        self._failure: Exception | None = None
        for note in batch_notes(job.folder, job.stem):
            if note.settled:
                self._hand_out(note)
            else:
                self._flying[note.name] = note
        if self._flying:
            log.info("Waiting for the batches of an earlier run: %d.", len(self._flying))
        self._worker = asyncio.create_task(self._work())

    async def ask(self, custom_id: str, body: dict[str, Any], meter: Meter) -> Response:
        if places := self._unclaimed.get(custom_id):
            place = places.pop()
        else:
            if self._failure:
                raise self._failure
            self._asked[custom_id] = asked = _Asked(body, meter, asyncio.get_running_loop().create_future())
            self._arrivals += 1
            try:
                place = await asked.result
            finally:
                del self._asked[custom_id]
        with place.path.open("rb") as file:
            file.seek(place.offset)
            response = result_in(file.readline())[1]
        assert response is not None
        return response

    async def close(self) -> None:
        """Batches in flight go on. Results are kept until their replies are in the store."""
        self._worker.cancel()
        await asyncio.gather(self._worker, return_exceptions=True)
        for note in batch_notes(self._job.folder, self._job.stem):
            if note.settled:
                replies = (each for each, response, _ in self._results(note) if unwrapped(response) is None)
                if all(self._job.is_stored(note.rows[each].key) for each in replies):
                    note.path(self._job.folder).unlink()
                    note.results(self._job.folder).unlink(missing_ok=True)

    async def _work(self) -> None:
        polled = -math.inf
        try:
            while True:
                arrivals = self._arrivals
                await asyncio.sleep(QUIET_SECONDS)
                if time.monotonic() - polled >= POLL_SECONDS:
                    for note in list(self._flying.values()):
                        await self._poll(note)
                    polled = time.monotonic()
                    await asyncio.sleep(0)  # those that got a result leave the queue
                while arrivals == self._arrivals and await self._send():
                    pass
        except Exception as error:
            self._failure = error
            for asked in self._asked.values():
                if not asked.result.done():
                    asked.result.set_exception(error)

    async def _send(self) -> bool:
        """Send one batch, if any request waits and there is room and money for it."""
        rows, lines = self._next_batch()
        if not rows:
            return False
        file_id = await self._api.upload(b"".join(lines))
        note = BatchNote(job=self._job.stem, name=secrets.token_hex(8), rows=rows, file_id=file_id)
        self._keep(note)
        self._sent_now.add(note.name)
        if self._job.budget:
            self._job.budget.spent += note.most
        try:
            note = await self._created(note, may_exist=False)
        except NotFound:  # so nothing is in flight
            note.path(self._job.folder).unlink()
            raise
        log.info("Sent %d requests as %s. The host has 24 hours for them.", len(rows), note.batch_id)
        return True

    def _next_batch(self) -> tuple[dict[str, SentRow], list[bytes]]:
        budget, flying = self._job.budget, {each for note in self._flying.values() for each in note.rows}
        rows: dict[str, SentRow] = {}
        lines, size, cost = [], 0, 0.0
        for custom_id, (body, meter, result) in self._asked.items():
            if custom_id in flying or result.done() or (budget and (rows or flying) and meter.is_first()):
                continue
            line, most = request_line(custom_id, self._endpoint, body), meter.most(batched=True)
            if len(rows) >= min(MOST_ROWS, self._room - len(flying)) or (rows and size + len(line) > MOST_BYTES):
                break
            if budget and budget.spent + cost + most > budget.most:
                if not rows and not flying:
                    raise budget.stop(most)
                break
            rows[custom_id] = SentRow(meter.key, meter.terms, most)
            lines.append(line)
            size, cost = size + len(line), cost + most
        return rows, lines

    async def _created(self, note: BatchNote, *, may_exist: bool) -> BatchNote:
        batch_id = await self._api.create(note.file_id, self._endpoint, may_exist=may_exist)
        self._keep(note := note.model_copy(update={"batch_id": batch_id}))
        return note

    def _keep(self, note: BatchNote) -> None:
        note.save(self._job.folder)
        self._flying[note.name] = note

    async def _poll(self, note: BatchNote) -> None:
        try:
            if note.batch_id is None:
                note = await self._created(note, may_exist=True)
            state = await self._api.state(str(note.batch_id))
            if state["status"] not in ("completed", "expired", "cancelled", "failed"):
                return
            with replacing(note.results(self._job.folder), durable=True) as file:
                for file_id in filter(None, (state.get("output_file_id"), state.get("error_file_id"))):
                    await self._api.download(file_id, file)
        except NotFound:
            raise InputError(
                f"{self._api.name} does not know the batch {note.batch_id or note.file_id}, or no longer has its "
                "results. Use the `url` and key that sent it. To give it up and pay for its requests again, delete "
                f"{note.path(self._job.folder).absolute()}."
            ) from None
        self._settle(note)
        results = self._hand_out(note)
        if results < len(note.rows):
            log.info("%s is %s, with %d of %d results.", note.batch_id, state["status"], results, len(note.rows))
        if note.name in self._sent_now:
            self._learn_from(state, len(note.rows), results)

    def _settle(self, note: BatchNote) -> None:
        billed = ((note.rows[each], billed_tokens(response)) for each, response, _ in self._results(note))
        cost = self._job.spending.add_batch(note.name, [(row, tokens) for row, tokens in billed if tokens is not None])
        note.model_copy(update={"settled": True}).save(self._job.folder)
        del self._flying[note.name]
        if self._job.budget:
            self._job.budget.spent += cost - note.most

    def _hand_out(self, note: BatchNote) -> int:
        """The failures of an earlier run's batch may have passed, so those rows are asked again."""
        count = 0
        for custom_id, response, place in self._results(note):
            count += 1
            if note.name in self._sent_now or unwrapped(response) is None:
                if (asked := self._asked.get(custom_id)) and not asked.result.done():
                    asked.result.set_result(place)
                else:
                    self._unclaimed.setdefault(custom_id, []).append(place)
        return count

    def _results(self, note: BatchNote) -> Iterator[tuple[str, Response, _ResultLine]]:
        path, offset = note.results(self._job.folder), 0
        with path.open("rb") as file:
            for line in file:
                custom_id, response = result_in(line)
                if response and custom_id in note.rows:
                    yield custom_id, response, _ResultLine(path, offset)
                offset += len(line)

    def _learn_from(self, state: dict[str, Any], rows: int, results: int) -> None:
        """Rows with no result are sent again, unless the way that their batch ended shows that to be no use."""
        errors = (state.get("errors") or {}).get("data") or []
        said = self._api.tidy("; ".join(dict.fromkeys(str(error.get("message")) for error in errors)))
        ending = f"{self._api.name} reports {state['id']} as {state['status']}{f' ({said})' if said else ''}."
        if any(error.get("code") == "token_limit_exceeded" for error in errors):
            others = sum(len(note.rows) for note in self._flying.values())
            self._room = max(1, min(self._room, others or rows // 2))
            if others or time.monotonic() - self._taken_at < _ROOM_SECONDS:
                return
        elif state["status"] in ("completed", "expired"):
            self._room, self._taken_at = self._room + rows // 2 + 1, time.monotonic()
            self._fruitless = 0 if results else self._fruitless + 1
            if self._fruitless < _FRUITLESS_BATCHES:
                return
            ending += f" It is one of {_FRUITLESS_BATCHES} in a row that had no result."
        raise JobError(f"{ending} Finished replies are kept; run again to ask for the rest.")
