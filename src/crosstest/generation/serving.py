"""What a server that crosstest did not start says it serves."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from crosstest.errors import InputError
from crosstest.generation.engines.openai import api_key
from crosstest.generation.models import Model

TIMEOUT = 10.0
TRIES = 3


async def ask_what_it_serves(settings: Model) -> str | None:
    """The server's own name for the weights behind `model`.

    It is empty if the server lists the model and says no more, and None if the server does not answer or list it.
    """
    import aiohttp

    from crosstest.generation.connection import proxy_for

    url, headers = f"{str(settings.url).rstrip('/')}/models", {}
    with suppress(InputError):  # a study whose replies are all stored needs no key
        headers = {"Authorization": f"Bearer {key}"} if (key := api_key(settings)) else {}
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(TIMEOUT, sock_connect=TIMEOUT / 2)) as http:
        for attempt in range(TRIES):
            await asyncio.sleep(0.5 * attempt)
            try:
                async with http.get(url, headers=headers, proxy=proxy_for(url), allow_redirects=False) as answer:
                    if answer.status != 429 and answer.status < 500:
                        return weights_in((await answer.json(content_type=None))["data"], str(settings.model))
            except (aiohttp.ClientConnectorError, TimeoutError, ValueError, LookupError, TypeError, AttributeError):
                break
            except (aiohttp.ClientError, OSError):
                continue
    return None


def weights_in(listed: list[dict[str, Any]], model: str) -> str | None:
    """Only fields that stay the same across restarts count. vLLM's `created`, for one, is the time of the request."""
    cards = {card["id"]: card for card in listed}
    if len(listed) == 1 and listed[0].get("owned_by") == "llamacpp":  # it answers to any name
        return f"{listed[0]['id']} {json.dumps(listed[0].get('meta'), sort_keys=True)}"
    if (card := cards.get(model)) is None:
        return None
    # Some servers repeat the name as the root. That shows which weights they are only if it is a path or a hub's name.
    root = str(card.get("root") or "")
    if root == model and "/" not in root:
        return ""
    base = cards.get(card.get("parent"), {}).get("root")  # of an adapter
    return f"{root} on {base}" if root and base else root


def weights_changed(name: str, settings: Model, before: set[str], now: str) -> str:
    then = " or ".join(repr(serves) if serves else "weights that it did not name" for serves in sorted(before))
    return (
        f"models.{name}: its replies came from {then}, but {settings.url} now serves "
        f"{repr(now) if now else 'weights that it does not name'}. {two_ways_on(name)}"
    )


def two_ways_on(name: str) -> str:
    return (
        "Nothing has been scored. Say which it is:\n"
        f"  It is a new model: run again with --new-model {name}, or change its `revision`. Its replies are bought.\n"
        f"  It is the same model: run again with --same-model {name}. The stored replies are used."
    )
