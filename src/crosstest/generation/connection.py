"""The OpenAI protocol: one request, and its retries."""

import asyncio
import json
import logging
import random
import re
import socket as sockets
import time
from collections.abc import Callable
from itertools import count
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from crosstest.errors import InputError, JobError
from crosstest.generation.fitting import Fitter
from crosstest.generation.pacing import Pacer
from crosstest.generation.refusals import Refused, Response, TryAgain, meaning, message_in
from crosstest.records.replies import Reply
from crosstest.study.models import Model

FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
TRIES = 12  # about six minutes of waiting
TRIES_IF_NEVER_REACHED = 4
TRIES_FOR_AN_EMPTY_ANSWER = 3
RATE_LIMIT_PATIENCE = 900.0  # seconds in which no request at all succeeded
# Replies are not streamed, and a long one from a busy server can take an hour.
REPLY_TIMEOUT = 3 * 3600.0


log = logging.getLogger(__name__)


class Connection:
    """`post_mortem` is for a server of our own: it raises if the server has died, and else gives its last log lines."""

    def __init__(
        self,
        settings: Model,
        *,
        key: str = "",
        socket: str | None = None,
        post_mortem: Callable[[], str] = str,
    ) -> None:
        self._settings = settings
        self._key = key
        self._post_mortem = post_mortem
        self._name = f"The server for {settings.model}" + ("" if socket else f" at {settings.url}")
        self._fitter = Fitter()
        self._pacer = Pacer(settings.requests_per_minute, gently=socket is None)
        self._warned_of_cutting = False
        self._limit_field = "max_tokens"
        self._reached = socket is not None
        self._last_success = time.monotonic()
        self._last_warning = float("-inf")
        base = "http://localhost/v1" if socket else str(settings.url).rstrip("/")
        self._url = base + ("/chat/completions" if settings.chat else "/completions")
        self._proxy = None if socket else _proxy_for(base)
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        # The openai package spends milliseconds of CPU time on a request, which leaves slots idle.
        # Idle connections close before a server's usual five seconds are up.
        pool: dict[str, Any] = {"limit": 0, "keepalive_timeout": 4}
        self._http = aiohttp.ClientSession(
            connector=aiohttp.UnixConnector(socket, **pool)
            if socket
            else aiohttp.TCPConnector(**pool, socket_factory=_watched_socket),
            timeout=aiohttp.ClientTimeout(
                None if settings.served and not settings.declaration.uses_gpus else REPLY_TIMEOUT, sock_connect=30
            ),
        )

    async def close(self) -> None:
        await self._http.close()

    async def complete(self, body: dict[str, Any]) -> Reply:
        return await self._fitter.complete(body, self._send_with_retries)

    async def _send_with_retries(self, body: dict[str, Any]) -> Reply:
        faults = 0
        for attempt in count():
            try:
                reply = await self._send(body)
            except TryAgain as problem:
                last_lines = self._post_mortem()
                if problem.no_reply and attempt + 1 >= TRIES_FOR_AN_EMPTY_ANSWER:
                    raise Refused(f"{self._name}: {problem}. Check `url`, `model` and `chat`.") from None
                # A rate limit is no fault while other requests get through.
                faults += not problem.rate_limit
                waited = time.monotonic() - self._last_success
                starved = problem.rate_limit and max(waited, problem.wait) > RATE_LIMIT_PATIENCE
                if not self._reached and faults >= TRIES_IF_NEVER_REACHED:
                    raise JobError(
                        f"{self._name} cannot be reached: {problem}. Check `url`, and that the server is running."
                    ) from None
                if faults >= TRIES or starved:
                    raise JobError(
                        f"{self._name} failed {attempt + 1} times in a row: {problem}. "
                        f"Finished replies are kept; run again to continue.{last_lines}"
                    ) from None
                if self._reached and time.monotonic() - self._last_warning > LONGEST_WAIT:
                    self._last_warning = time.monotonic()
                    log.warning("%s: %s. Trying again.", self._name, problem)
                if problem.rate_limit:
                    self._pacer.refused(problem.wait)
                    continue
                backoff = min(FIRST_WAIT * 2 ** min(faults - 1, 20), LONGEST_WAIT) * random.uniform(0.75, 1.25)
                wait = max(backoff, min(problem.wait, RATE_LIMIT_PATIENCE))
            else:
                self._last_success = time.monotonic()
                break
            await asyncio.sleep(wait)
        return reply

    async def _send(self, body: dict[str, Any]) -> Reply:
        await self._pacer.turn()
        field = self._limit_field
        sent = {field if name == "max_tokens" else name: value for name, value in body.items()}
        try:
            async with self._http.post(self._url, json=sent, headers=self._headers, proxy=self._proxy) as answer:
                response = Response(answer.status, answer.headers, (await answer.read()).decode(errors="replace"))
        except aiohttp.ClientHttpProxyError as error:
            # Its own text has the proxy's URL, which may hold a password.
            raise TryAgain(f"the proxy answered HTTP {error.status}") from None
        except (aiohttp.ClientError, OSError) as error:
            raise TryAgain(self._tidy(str(error)) or "the connection was lost or timed out") from None
        self._reached = True
        if response.status == 200:
            return self._noting_a_cut(self._read(response), body)
        if field == "max_tokens" and re.search("(?i)use .?max_completion_tokens", response.text):
            self._limit_field = "max_completion_tokens"
            return await self._send(body)
        raise meaning(response, self._tidy(message_in(response)), self._name, self._settings, body)

    def _read(self, response: Response) -> Reply:
        try:
            # The standard library's reader takes half a surrogate pair, which a cut-off reply can end with.
            answer = json.loads(response.text)
            choice, usage = answer["choices"][0], answer.get("usage") or {}
            message = choice["message"] if self._settings.chat else {"content": choice["text"]}
            reply = Reply(
                text=self._clean(message.get("content")),
                reasoning=self._clean(message.get("reasoning") or message.get("reasoning_content")),
                finish_reason=choice.get("finish_reason") or "stop",
                prompt_tokens=usage.get("prompt_tokens") or 0,
                reply_tokens=usage.get("completion_tokens") or 0,
                logprob=_mean_logprob(choice.get("logprobs") or {}),
            )
        except (ValueError, LookupError, TypeError, AttributeError):
            if "html" in response.headers.get("content-type", ""):
                raise InputError(f"{self._name} answers with a web page. Check `url`; most end in /v1.") from None
            said = self._tidy(message_in(response))
            if (
                isinstance(
                    known := meaning(response._replace(status=400), said, self._name, self._settings, {}), Refused
                )
                and known.finish_reason != "missing"
            ):
                raise Refused(f"{self._name} filters every prompt: {said}.", known.finish_reason) from None
            raise TryAgain(f"its answer holds no reply: {self._tidy(response.text)}", no_reply=True) from None
        if reply.finish_reason in ("abort", "error", "insufficient_system_resource"):
            raise TryAgain(f"it gave up on the reply ({reply.finish_reason})")
        return reply

    def _noting_a_cut(self, reply: Reply, body: dict[str, Any]) -> Reply:
        """Ollama, for one, cuts a prompt that is longer than its context, and says so only through this count."""
        sent = body.get("prompt") or " ".join(message["content"] for message in body.get("messages", ()))
        least = len(re.findall(r"[^\W\d_]+|\d{1,3}", sent))  # hardly any token holds two words
        if 0 < reply.prompt_tokens < 0.6 * least and least > 100 and not self._warned_of_cutting:
            self._warned_of_cutting = True
            log.warning(
                "Warning: %s counted only %d prompt tokens for a prompt of %d words, so it may be cutting prompts. "
                "Raise its context length (num_ctx in Ollama), and change `revision` to ask again.",
                *(self._name, reply.prompt_tokens, least),
            )
        return reply

    def _clean(self, content: Any) -> str:
        if isinstance(content, list):
            content = "".join(part.get("text", "") for part in content if part.get("type") == "text")
        text: str = (content or "").encode(errors="replace").decode()
        # A short key is a placeholder such as EMPTY, which a reply may well contain.
        return text.replace(self._key, "[API key]") if len(self._key) >= 12 else text

    def _tidy(self, text: str) -> str:
        if self._key:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(self._key)}(?![A-Za-z0-9])", "[API key]", text)
        return " ".join(self._clean(text).split())[:600].rstrip(".")


def _mean_logprob(given: dict[str, Any]) -> float | None:
    values = given.get("token_logprobs") or [token["logprob"] for token in given.get("content") or ()]
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _watched_socket(address: Any) -> sockets.socket:
    """A gateway can drop a connection without a word. Keep-alive probes notice that within two minutes."""
    made = sockets.socket(*address[:3])
    made.setsockopt(sockets.SOL_SOCKET, sockets.SO_KEEPALIVE, 1)
    options = {
        sockets.TCP_KEEPIDLE: 45,
        sockets.TCP_KEEPINTVL: 15,
        sockets.TCP_KEEPCNT: 4,
        sockets.TCP_USER_TIMEOUT: 120_000,
    }
    for option, value in options.items():
        made.setsockopt(sockets.IPPROTO_TCP, option, value)
    return made


def _proxy_for(url: str) -> str | None:
    """As HTTP_PROXY, HTTPS_PROXY and NO_PROXY say. A server on this machine is never behind one."""
    parts = urlsplit(url)
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc):
        return None
    proxy = getproxies().get(parts.scheme)
    return proxy if proxy is None or "://" in proxy else f"http://{proxy}"
