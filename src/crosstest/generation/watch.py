"""Making sure that all of a job's replies come from one model, since a server can change in the middle of a job."""

import asyncio
import time
from pathlib import Path

from crosstest.errors import InputError
from crosstest.generation.models import Model
from crosstest.generation.origins import NOBODY, known_origins, names_seen, record_origin, weights_seen
from crosstest.generation.serving import ask_what_it_serves, weights_changed
from crosstest.generation.settings import Origin

HOSTED_SECONDS = 30.0  # between looks at a hosted API's list, which is long and counts against a rate limit


class Watch:
    def __init__(self, store: Path, name: str, settings: Model, origin: Origin) -> None:
        self._store, self._name, self._settings, self._origin = store, name, settings, origin
        origins = [*known_origins(store, settings), origin]
        self._weights = weights_seen(origins, origin.mark)
        self._names = names_seen(origins, origin.mark, origin.url)
        self._recorded: Origin | None = None
        self._slack = HOSTED_SECONDS if str(settings.url).startswith("https") else 0.0
        self._looked, self._looks = float("-inf"), 0
        self._turn = asyncio.Lock()
        self._changed: str | None = None

    async def check(self, answers_as: str = "") -> None:
        """Call it before the first request, and with the name that a reply gives before that reply is stored."""
        if self._settings.url is None:
            return
        # A server that does not name its weights is not asked for ever. It may have been loading at the first look.
        if any(self._weights) or self._looks < 2:
            await self._look()
        if answers_as not in ("", self._settings.model) and not any(self._weights):
            self._compare_name(answers_as)
        if self._changed:
            raise InputError(self._changed)

    def mark(self) -> str:
        """The mark for a reply that is about to be stored. The store first learns what it stands for."""
        if self._recorded is not self._origin:
            record_origin(self._store, self._settings, self._origin)
            self._recorded = self._origin
        return self._origin.mark

    async def _look(self) -> None:
        """Replies that arrive together share one look."""
        arrived = time.monotonic()
        async with self._turn:
            if self._changed or self._looked >= arrived - self._slack:
                return
            self._looked, self._looks = time.monotonic(), self._looks + 1
            serves = await ask_what_it_serves(self._settings)
            if serves is None or serves in self._weights:
                return
            if self._weights:
                self._changed = weights_changed(self._name, self._settings, self._weights, serves)
            else:
                self._weights.add(serves)
                self._origin = self._origin.model_copy(update={"serves": serves})

    def _compare_name(self, name: str) -> None:
        if self._changed or name in self._names:
            return
        if self._names:
            # Only a reply that is paid for shows the name, so the next run learns it from the store.
            record_origin(
                self._store, self._settings, Origin(mark=NOBODY, setup="", url=self._origin.url, answers_as=name)
            )
            self._changed = weights_changed(self._name, self._settings, self._names, name)
        else:
            self._names.add(name)
            self._origin = self._origin.model_copy(update={"answers_as": name})
