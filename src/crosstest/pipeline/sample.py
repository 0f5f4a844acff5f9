"""Sampling programs and suites, each independent of the others."""

import asyncio
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from crosstest.generation.client import Client, Job, MissingReply, Request, for_each
from crosstest.generation.models import Model
from crosstest.generation.prompts import check_prompts
from crosstest.generation.questions import Kind, reply_form, task_request
from crosstest.generation.settings import Sampling
from crosstest.generation.spending import Account
from crosstest.pipeline.borrow_suites import borrow_suites
from crosstest.records.replies import Sample
from crosstest.records.tasks import Task, read_outlines
from crosstest.records.views import write_view
from crosstest.store.replies import shortened
from crosstest.system.progress import progress

log = logging.getLogger(__name__)


def sample(
    tasks: Path,
    replies: Path,
    usage: Path,
    store: Path,
    account: Account,
    dataset: str,
    model: str,
    settings: Model,
    sampling: Sampling,
    seeds: list[int],
    prompts: dict[str, str],
    tests_from: Sequence[Path] = (),
) -> None:
    """Ask for the replies that the store lacks, then write them all out."""
    check_prompts(prompts)
    client = Client(store, settings, Job("sampling", dataset), account)
    wanted = list(_wanted(tasks, settings, sampling, seeds, prompts))
    too_long: dict[str, None] = {}

    async def fetch(missing: list[Request]) -> None:
        async def ask(request: Request) -> None:
            await client.ask(request)
            advance(1)

        async with client:
            await client.start()
            with progress(f"Sampling {model} on {dataset}", len(missing)) as advance:
                await for_each(missing, ask, at_once=client.at_once)

    # Replies pass through the store one at a time: together they can be larger than memory.
    def samples() -> Iterator[Sample]:
        for task, kind, request in wanted:
            reply = client.answered(request)
            if reply.finish_reason == "context":
                too_long[task.task_id] = None
            form = reply_form(task, kind, settings)
            place = {"task_id": task.task_id, "kind": kind, "seed": request.seed, "index": request.index}
            yield shortened(Sample(**place, form=form, reply=reply), client.identity, client.key(request))

    def all_stored() -> bool:
        """Finding out by writing the view means that a rerun reads each reply only once."""
        try:
            write_view(replies, samples())
        except MissingReply:
            return False
        return True

    if not all_stored():
        asyncio.run(fetch([request for _, _, request in wanted if client.stored(request) is None]))
        write_view(replies, samples())
    borrow_suites(replies, tests_from)
    client.write_usage(usage)
    if too_long:
        message = "%d of the tasks in %s (%s first) do not fit in the context of %s. Their replies count as empty."
        log.warning(message, len(too_long), dataset, next(iter(too_long)), model)


def missing_samples(
    tasks: Path,
    store: Path,
    dataset: str,
    settings: Model,
    sampling: Sampling,
    seeds: list[int],
    prompts: dict[str, str],
) -> int:
    """The requests that `sample` would make, at most."""
    client = Client(store, settings, Job("sampling", dataset))
    wanted = _wanted(tasks, settings, sampling, seeds, prompts)
    return sum(client.stored(request) is None for _, _, request in wanted)


def _wanted(
    tasks: Path, settings: Model, sampling: Sampling, seeds: list[int], prompts: dict[str, str]
) -> Iterator[tuple[Task, Kind, Request]]:
    """Equal prompts come together, so that a server reads each only once."""
    counts: dict[Kind, int] = {"program": sampling.programs, "suite": sampling.suites}
    for task in read_outlines(tasks):
        for kind, number in counts.items():
            first = task_request(task, kind, settings, sampling, prompts)
            for seed in seeds:
                for index in range(number):
                    yield task, kind, replace(first, seed=seed, index=index)
