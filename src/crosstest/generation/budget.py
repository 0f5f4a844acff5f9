"""`max_cost`: no request is sent unless the longest reply that it could get is affordable."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext

from crosstest.errors import JobError
from crosstest.generation.models import Model
from crosstest.generation.requests import Request
from crosstest.generation.responses import Tokens
from crosstest.generation.spending import Spending, terms_of


class Budget:
    """`left` is what the job may spend of the cap `most`. If that is a share, `rest` waits for all the rest."""

    def __init__(self, most: float, left: float, rest: Callable[[], Awaitable[float]] | None = None) -> None:
        self.most, self.spent = most, most - left
        self._rest, self._turn = rest, asyncio.Lock()
        self._reserved: list[Callable[[], float]] = []  # the most that each request in flight can cost
        self._changed = asyncio.Event()

    @asynccontextmanager
    async def reserving(self, cost: Callable[[], float], alone: Callable[[], bool]) -> AsyncIterator[None]:
        """Wait until the cost fits. If it never will, stop once the requests in flight have been answered."""
        async with self._turn:
            while self._reserved and (alone() or not self._fits(cost())):
                await self._changed.wait()
            if self._rest and not self._fits(cost()):
                self.spent, self._rest = self.most - await self._rest(), None
        if not self._fits(cost()):
            raise self.stop(cost())
        self._reserved.append(cost)
        try:
            yield
        finally:
            # Nothing is awaited here, so the reply is stored before a waiting request can stop the job.
            self._reserved.remove(cost)
            self._changed.set()
            self._changed.clear()

    def stop(self, cost: float) -> JobError:
        return JobError(
            f"Stopped at max_cost: {self.spent:.4g} of {self.most:.4g} is spent, and the next reply could cost "
            f"{cost:.4g}. Every reply is kept. To go on, raise `max_cost` and run the same command again."
        )

    def _fits(self, cost: float) -> bool:
        return self.spent + sum(reserved() for reserved in self._reserved) + cost <= self.most


class Meter:
    """Pays for one request. A host bills each try that makes the model write, so each is reserved and charged."""

    def __init__(self, request: Request, key: str, settings: Model, spending: Spending, budget: Budget | None) -> None:
        self._price, self._spending, self._budget = settings.price, spending, budget
        self.key, self.terms = key, terms_of(settings, request.max_tokens)
        self._prompt_tokens = len(f"{settings.system}{request.prompt}".encode()) + 50  # none is shorter than a byte
        limits = (settings.extra.get(name) for name in ("max_tokens", "max_completion_tokens"))
        self._limit = max([request.max_tokens, *(limit for limit in limits if isinstance(limit, int))])

    def reserving(self) -> AbstractAsyncContextManager[None]:
        if self._budget is None:
            return nullcontext()
        return self._budget.reserving(self.most, alone=self.is_first)

    def is_first(self) -> bool:
        """Under a cap the first request goes alone, to show whether the host keeps to `max_tokens`."""
        return not self._spending.on(self.terms).requests

    def charge(self, tokens: Tokens) -> None:
        """Tokens that the host did not count are taken to be as many as they could be."""
        uncounted = Tokens(0 if tokens.prompt else self._prompt_tokens, 0 if tokens.reply else self._reply_tokens())
        self._spending.add(self.terms, tokens, assumed_cost=self._cost(uncounted))
        if self._budget:
            self._budget.spent += self._cost(tokens) + self._cost(uncounted)

    def most(self, *, batched: bool = False) -> float:
        price = self._price.in_batches() if batched and self._price else self._price
        return price.of(self._prompt_tokens, self._reply_tokens()) if price else 0.0

    def _reply_tokens(self) -> int:
        """Where reasoning does not count against `max_tokens`, only the replies so far show how long one can be."""
        longest = self._spending.on(self.terms).longest_reply
        return 2 * longest if longest > self._limit else self._limit

    def _cost(self, tokens: Tokens) -> float:
        return self._price.of(*tokens) if self._price else 0.0
