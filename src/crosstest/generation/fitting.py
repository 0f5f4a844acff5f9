"""Telling a prompt that is too long from a `max_tokens` that is too large, on servers that refuse both alike."""

import logging
import re
from collections.abc import Awaitable, Callable
from typing import Any

from crosstest.errors import InputError
from crosstest.records.replies import Reply
from crosstest.system.files import digest

_PROBE_TOKENS = 16  # the least that some servers take
_ABOUT_THE_PROMPT = re.compile("context|prompt|input|messages|too long|max_model_len", re.IGNORECASE)

log = logging.getLogger(__name__)


class TooLong(Exception):
    """A refusal that speaks of length."""

    def __init__(self, said: str, problem: str, *, of_body: bool = False) -> None:
        super().__init__(problem)
        self.numbers = {int(number.replace(",", "")) for number in re.findall(r"\d{1,3}(?:,\d{3})+|\d{1,9}", said)}
        self.blames_the_prompt = of_body or bool(_ABOUT_THE_PROMPT.search(said))


class Fitter:
    """Sends a request with the largest `max_tokens` that the server takes."""

    def __init__(self) -> None:
        self._cap: int | None = None  # the server's limit on a reply, whatever the prompt
        self._room: dict[str, int] = {}  # what the context leaves, by prompt
        self._warned = False

    async def complete(self, body: dict[str, Any], send: Callable[[dict[str, Any]], Awaitable[Reply]]) -> Reply:
        prompt = digest(body.get("messages"), body.get("prompt"))
        wanted = min(filter(None, (body["max_tokens"], self._cap, self._room.get(prompt))))
        try:
            return await send({**body, "max_tokens": wanted})
        except TooLong as refusal:
            stated = refusal.numbers

        # A very short reply costs little, shows whether the prompt fits at all, and counts its tokens.
        try:
            probe = await send({**body, "max_tokens": min(wanted, _PROBE_TOKENS)})
        except TooLong as refusal:
            if not refusal.blames_the_prompt:
                raise InputError(f"{refusal} Check `max_tokens` and `extra`.") from None
            return Reply(text="", finish_reason="context")

        # Refusals are free, so try downwards: each number that the server named, as a cap and as a context, and halves.
        rooms = {number - probe.prompt_tokens for number in stated}
        halves = {wanted >> shift for shift in range(1, wanted.bit_length())}
        # The full limit comes first, so that a refusal of the moment shortens no reply.
        limits = (limit for limit in {wanted} | stated | rooms | halves if _PROBE_TOKENS < limit <= wanted)
        for limit in sorted(limits, reverse=True):
            try:
                reply = await send({**body, "max_tokens": limit})
            except TooLong:
                continue
            if limit == wanted:
                return reply
            # A context of n never takes a reply of n, so a stated number that is taken as it stands is a cap.
            if limit in stated - rooms and limit > probe.prompt_tokens * 2:
                self._cap = max(limit, self._cap or 0)
            self._room[prompt] = limit
            if not self._warned:
                self._warned = True
                log.warning("%s takes no max_tokens of %d; replies get what fits (%d).", body["model"], wanted, limit)
            return reply
        return probe
