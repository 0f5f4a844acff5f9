"""The one way to ask a model. Replies come from the store, and an engine starts only on a miss."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from crosstest.errors import InputError, JobError
from crosstest.generation.batch_notes import in_flight
from crosstest.generation.budget import Budget, Meter
from crosstest.generation.choices import Choices
from crosstest.generation.models import Model
from crosstest.generation.origins import belongs_to, known_origins
from crosstest.generation.refusals import Refusals, Unanswered
from crosstest.generation.requests import Request
from crosstest.generation.responses import flaw_in
from crosstest.generation.revisions import identity
from crosstest.generation.shares import Share
from crosstest.generation.spending import NO_JOB, Account, Job, Spending, UsageCount
from crosstest.generation.tally import Tally, bought_by_replicas
from crosstest.generation.watch import Watch
from crosstest.records.replies import Reply
from crosstest.records.usage import retry_mark
from crosstest.records.views import write_view
from crosstest.store import Shelf
from crosstest.system.files import digest, write_text

if TYPE_CHECKING:
    from crosstest.generation.batches.queue import BatchJob
    from crosstest.generation.connection import Connection

__all__ = ["Client", "Job", "MissingReply", "Request", "for_each"]

_BATCHED_AT_ONCE = 200_000  # four full batches

T = TypeVar("T")
log = logging.getLogger(__name__)


class MissingReply(JobError):
    pass


class Client:
    """Use `ask` inside `async with`. `stored` works anywhere.

    Two jobs that run at once may each pay for the same request and get different replies. Each then keeps seeing
    its own, so that nothing built on that reply is lost.
    """

    def __init__(self, store: Path, settings: Model, job: Job = NO_JOB, account: Account | None = None) -> None:
        if settings.imported:
            raise InputError("A model that has only imported samples cannot be asked. Give it another engine.")
        self._store, self._settings, self._job = store, settings, job
        self._account = account or Account(model="")
        self._spending = Spending(self._account, job, settings.price)
        self._budget: Budget | None = None
        slots = _BATCHED_AT_ONCE if settings.batch else settings.concurrency
        self.at_once = 2 * slots  # the requests to keep asking, so that no slot is ever idle
        self._slots = asyncio.Semaphore(slots)
        self._in_flight: dict[str, asyncio.Task[Reply]] = {}
        self._starting: asyncio.Task[Connection] | None = None
        self._engine = AsyncExitStack()
        self._refusals = Refusals()
        self._usage = UsageCount(job.dataset, self._account.model, settings.price)
        self._bought = 0
        self._watch: Watch | None = None
        # A client that only counts what is missing changes nothing.
        mark = settings.origin.mark if settings.origin else ""
        self._choices = Choices(store.parent, mark, job.label, noting=self._account.folder is not None)
        self._open_shelf()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, error: object, *_: object) -> None:
        tasks = [*self._in_flight.values(), *([self._starting] if self._starting else [])]
        for task in tasks:
            task.cancel()
        async with self._engine:
            try:
                await asyncio.gather(*tasks, return_exceptions=True)
                if error is None:
                    self._refusals.check(self._usage.answered, at_the_end=True)
                    self._keep_refusals()
            finally:
                self._spending.save()
                self._save_tally()
                if self._shelf:
                    self._shelf.close()
                self._choices.close()

    def key(self, request: Request) -> str:
        return request.key(self._settings, self.identity)

    def stored(self, request: Request) -> Reply | None:
        return self._read(request, self.key(request))

    def answered(self, request: Request) -> Reply:
        """The reply to a request that has been asked."""
        if (reply := self.stored(request)) is None:
            raise MissingReply(f"A reply has gone from {self._store.absolute()}. Run again to replace it.")
        return reply

    def write_usage(self, path: Path) -> None:
        """What the replies that this job used have cost, whenever they were bought."""
        rows = self._usage.rows()
        self._choices.close()
        self._save_tally()
        write_view(path, rows)
        if self._account.replica:  # the job after the replicas speaks for them all
            return
        if refused := sum(row.refused for row in rows):
            message = "Warning: %s refused %d requests, which count as empty replies.%s"
            log.warning(message, self._account.model, refused, self._refusals.example(missing=False))
        if missing := sum(row.missing for row in rows):
            write_text(retry_mark(path), secrets.token_hex(8))
            message = (
                "Warning: %s gave no reply to %d of its requests. No score counts them, and the next run asks again.%s"
            )
            log.warning(message, self._account.model, missing, self._refusals.example(missing=True))

    async def start(self) -> None:
        """Start the engine now, so that its loading stays out of an estimate of the time left."""
        await self._connection()

    async def ask(self, request: Request) -> Reply:
        if self._shelf is None:
            await self._connection()
        key = self.key(request)
        if reply := self._read(request, key):
            return reply
        if key not in self._in_flight:
            self._in_flight[key] = asyncio.create_task(self._fetch(request, key))
        return await asyncio.shield(self._in_flight[key])

    def _open_shelf(self) -> None:
        self.identity = identity(self._store, self._settings) or ""
        self._shelf = Shelf(self._store, f"replies/{self.identity}") if self.identity else None
        known_origins(self._store, self._settings)  # so that they count as used, and go wherever the replies go

    def _save_tally(self) -> None:
        if self._account.folder:
            used = sum(row.requests for row in self._usage.rows())
            stem = self._account.file_stem(self._job)
            new = self._bought + bought_by_replicas(self._account.folder, stem)
            reused = 0 if self._account.replica else max(0, used - new)
            Tally(reused=reused, bought=self._bought).save(self._account.folder, stem)

    def _read(self, request: Request, key: str) -> Reply | None:
        if reply := self._refusals.replies.get(key):
            return reply
        values = self._shelf.get(key) if self._shelf else []
        values = [value for value in values if belongs_to(self._settings.origin, value)]
        # Earlier releases stored some faults of the host as replies.
        values = [value for value in values if not flaw_in(Reply.model_validate(value))]
        if request.wants_logprobs(self._settings):
            values = [value for value in values if value.get("logprobs")]
        if not values:
            return None
        value = self._choices.choose(key, values)
        # A reply that sampling bought is not counted again by an experiment, nor by a later point of a sweep.
        shared = value.get("model") in self._account.twins or self._job.follows(value["job"])
        reply, refused, batched = Reply.model_validate(value), bool(value.get("refused")), bool(value.get("batched"))
        self._usage.add(key, request.purpose, reply, refused=refused, shared=shared, batched=batched)
        return reply

    async def _fetch(self, request: Request, key: str) -> Reply:
        connection = await self._connection()
        meter = Meter(request, key, self._settings, self._spending, self._budget)
        async with self._slots:
            try:
                reply = await connection.complete(request.body(self._settings, key), meter)
            except Unanswered as refusal:
                reply = self._refusals.add(key, request.prompt, refusal)
                self._usage.add(key, request.purpose, reply, refused=True)
                self._bought += not reply.missing
                self._refusals.check(self._usage.answered)
            else:
                self._refusals.got_through()
                if self._watch:
                    await self._watch.check(connection.answers_as)
                self._put(key, reply, logprobs=request.wants_logprobs(self._settings), batched=self._settings.batch)
                self._usage.add(key, request.purpose, reply, batched=self._settings.batch)
                self._bought += 1
        # A request that failed stays here, so that its error is collected on leaving.
        del self._in_flight[key]
        return reply

    def _put(self, key: str, reply: Reply, **marks: bool) -> None:
        assert self._shelf is not None
        asker = {"job": self._job.label, "model": self._account.model}
        if self._watch:
            asker["origin"] = self._watch.mark()
        value = reply.model_dump(exclude_none=True) | asker | {name: True for name in marks if marks[name]}
        self._shelf.put(key, value)
        self._choices.note(key, value)

    def _keep_refusals(self) -> None:
        """Only now is it clear that they were of single prompts, and not of all."""
        for key, reply in self._refusals.replies.items():
            if not reply.missing:
                self._put(key, reply, refused=True, logprobs=True)

    async def _connection(self) -> "Connection":
        if self._starting is None:
            self._starting = asyncio.create_task(self._start())
        return await asyncio.shield(self._starting)

    async def _start(self) -> "Connection":
        from crosstest.generation.connect import connect

        account, settings = self._account, self._settings
        parts = settings.replicas if account.replica else 1
        await self._take_share(parts)
        if rate := settings.requests_per_minute:
            settings = settings.model_copy(update={"requests_per_minute": rate / parts})
        connection = await self._engine.enter_async_context(connect(self._store, settings, self._batch_job()))
        if self._shelf is None:
            self._open_shelf()
        if settings.origin:
            self._watch = Watch(self._store, account.model, settings, settings.origin)
            await self._watch.check()
        return connection

    def _batch_job(self) -> "BatchJob | None":
        from crosstest.generation.batches.queue import BatchJob

        folder, origin = self._account.folder or self._store.parent, self._settings.origin
        stem = self._job.file_stem(self._account.model)
        if self._settings.batch:
            return BatchJob(folder, stem, origin.mark if origin else "", self._spending, self._budget, self._is_stored)
        if notes := in_flight(folder, stem):
            raise InputError(
                f"{self._account.model} has batches in flight, whose replies would be paid for twice. Run with "
                f"`batch: true` to collect them. To give them up, delete {notes[0].path(folder).parent.absolute()}."
            )
        return None

    def _is_stored(self, key: str) -> bool:
        values = self._shelf.get(key) if self._shelf else []
        return any(belongs_to(self._settings.origin, value) for value in values)

    async def _take_share(self, parts: int) -> None:
        """Jobs that share a cap or a rate take turns, so that each can have all of it. Replicas have a part each."""
        account, settings = self._account, self._settings
        cap = account.max_cost if settings.price else None
        if account.folder and (cap or (settings.requests_per_minute and not settings.batch)):
            limit = "cost" if cap else f"rate-{digest(settings.url, settings.model)}"
            share = Share(account.folder, limit, account.file_stem(self._job))
            self._engine.callback(share.release)
            left = await share.take(parts, cap or 0)
            if cap:
                self._budget = Budget(cap, left, rest=partial(share.take, 1, cap) if parts > 1 else None)
        elif cap:
            self._budget = Budget(cap, cap)


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[object]], at_once: int) -> None:
    """Work on lazily drawn items, a bounded number at a time. The first error stops the rest and is raised alone."""
    room = asyncio.Semaphore(at_once)

    async def run(item: T) -> None:
        await work(item)
        room.release()

    try:
        async with asyncio.TaskGroup() as group:
            for item in items:
                await room.acquire()
                group.create_task(run(item))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__
