"""All trajectories of a model and a dataset, at once in one job."""

import asyncio
import logging
import tempfile
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO

from crosstest.errors import InputError
from crosstest.experiments.backprompting.loop import Bench, Loop, Play, requests_of
from crosstest.experiments.backprompting.records import Round, Trajectory
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.strategy_loop import StrategyLoop, load_strategy
from crosstest.generation.client import Client, Job, Request, for_each
from crosstest.generation.models import Model
from crosstest.generation.prompts import check_prompts
from crosstest.generation.settings import Sampling
from crosstest.generation.spending import Account
from crosstest.judge.runner import NotStored, Runner
from crosstest.records.cells import Matrix
from crosstest.records.replies import Reply
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution
from crosstest.system.files import allocated_cores
from crosstest.system.progress import progress

log = logging.getLogger(__name__)


def backprompt(
    tasks: Path,
    trajectories: Path,
    usage: Path,
    store: Path,
    account: Account,
    dataset: str,
    model: str,
    settings: Model,
    sampling: Sampling,
    seeds: list[int],
    prompts: dict[str, str],
    backprompting: Backprompting,
    execution: Execution,
) -> None:
    """Play every trajectory from its first round. What the store holds replays at once, so this also resumes."""
    check_prompts(prompts)
    if not settings.chat:
        raise InputError(f"models.{model} is a base model, and backprompting needs one that follows instructions.")
    client = Client(store, settings, Job("backprompting", dataset, after=("sampling",)), account)
    trajectories.parent.mkdir(parents=True, exist_ok=True)
    with Runner(store, execution) as runner, tempfile.TemporaryFile(dir=trajectories.parent) as file:
        bench = Bench(settings, sampling, prompts, backprompting, client.ask, runner)
        loops, spool = _loops(tasks, seeds, bench), _Spool(file)
        with progress(f"Backprompting {model} on {dataset}", len(loops) * backprompting.rounds) as advance:
            asyncio.run(_play(client, bench, loops, spool, advance))
        loops = [loop for loop in loops if loop.programs]  # the others lack a reply in their first round
        with progress(f"Crossing the rounds of {model} on {dataset}", len(loops)) as advance:
            write_view(trajectories, _trajectories(loops, spool, advance))
    client.write_usage(usage)
    if spool.unreadable:
        log.warning("%d memory replies of %s were unreadable, and left the memory as it was.", spool.unreadable, model)


def missing_rounds(
    tasks: Path,
    store: Path,
    dataset: str,
    settings: Model,
    sampling: Sampling,
    seeds: list[int],
    prompts: dict[str, str],
    backprompting: Backprompting,
    execution: Execution,
) -> int:
    """The requests that `backprompt` would make at most, but for repeats of a prompt that has to be cut.

    For a user's own strategy it is an estimate, which is 0 only if nothing is left to ask.
    """
    client = Client(store, settings, Job("backprompting", dataset, after=("sampling",)))

    async def stored(request: Request) -> Reply:
        if reply := client.stored(request):
            return reply
        raise NotStored

    async def replay(loops: list[Play]) -> int:
        for loop in loops:
            with suppress(NotStored):
                async for _ in loop.rounds():
                    pass
            loop.programs, loop.suites = [], []
        return sum(loop.requests_left for loop in loops)

    with Runner(store, execution, offline=True) as runner:
        bench = Bench(settings, sampling, prompts, backprompting, stored, runner)
        return asyncio.run(replay(_loops(tasks, seeds, bench)))


def most_requests(backprompting: Backprompting) -> int:
    """For one task and seed, over all arms."""
    return sum(requests_of(arm, backprompting.rounds) for arm in backprompting.arms)


class _Spool:
    """Finished rounds wait on disk: a study's replies together can be larger than memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self.unreadable = 0
        self._file = file
        self._places: dict[Play, list[int]] = {}

    def add(self, loop: Play, round_: Round) -> None:
        self.unreadable += round_.unreadable
        self._places.setdefault(loop, []).append(self._file.tell())
        self._file.write(round_.model_dump_json().encode() + b"\n")

    def rounds(self, loop: Play) -> Iterator[Round]:
        for place in self._places[loop]:
            self._file.seek(place)
            yield Round.model_validate_json(self._file.readline())


def _loops(tasks: Path, seeds: list[int], bench: Bench) -> list[Play]:
    arms = bench.backprompting.arms
    strategies = {arm: load_strategy(arm) for arm in arms if arm.strategy}
    return [
        StrategyLoop(bench, task, seed, arm, strategy=strategies[arm]) if arm.strategy else Loop(bench, task, seed, arm)
        for task in read_view(tasks, Task)
        for seed in seeds
        for arm in arms
    ]


async def _play(client: Client, bench: Bench, loops: list[Play], spool: _Spool, advance: Callable[[int], None]) -> None:
    grown: dict[Play, None] = {}  # those with a round that has not met the others yet, longest waiting first

    async def play(loop: Play) -> None:
        async for round_ in loop.rounds():
            spool.add(loop, round_)
            grown[loop] = None
            advance(1)

    async def cross_in_spare_time() -> None:
        """Selectors need every program against every suite. Left to the end, that would keep the GPUs idle."""
        while True:
            await asyncio.sleep(0.02)
            if grown and not bench.testing:
                loop = next(iter(grown))
                del grown[loop]
                await asyncio.wrap_future(_matrix(loop))

    async with client:
        # An error in these shows again in the final crossing.
        spare = [asyncio.create_task(cross_in_spare_time()) for _ in range(max(1, allocated_cores() // 2))]
        try:
            await for_each(loops, play, at_once=len(loops))
        finally:
            for task in spare:
                task.cancel()
            await asyncio.gather(*spare, return_exceptions=True)


def _matrix(loop: Play) -> Future[Matrix]:
    return loop.bench.runner.matrix(loop.task, loop.seed, list(loop.programs), list(loop.suites))


def _trajectories(loops: list[Play], spool: _Spool, advance: Callable[[int], None]) -> Iterator[Trajectory]:
    started = map(_matrix, loops)
    ahead = deque(islice(started, 50 * allocated_cores()))
    for loop in loops:
        matrix = ahead.popleft().result()
        ahead.extend(islice(started, 1))
        if loop.bench.settings.logprobs:
            matrix = matrix.model_copy(update={"logprobs": loop.logprobs})
        arm = loop.arm.with_file(Path(loop.arm.file).name) if loop.arm.file else loop.arm  # a view names no folder
        yield Trajectory(arm=arm, rounds=list(spool.rounds(loop)), matrix=matrix)
        advance(1)
