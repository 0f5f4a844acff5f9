"""The OpenAI protocol: sending a request, and reading its reply."""

import logging
import re
import socket as sockets
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from crosstest.errors import InputError
from crosstest.generation.budget import Meter
from crosstest.generation.fitting import Fitter
from crosstest.generation.models import Model
from crosstest.generation.pacing import Pacer
from crosstest.generation.refusals import TryAgain, Unanswered, Unclear, meaning
from crosstest.generation.responses import (
    Response,
    Tokens,
    billed_tokens,
    body_of,
    ending_of,
    flaw_in,
    message_in,
    tokens_in,
    unwrapped,
)
from crosstest.generation.retries import Retrier
from crosstest.records.replies import Reply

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
        self._name = f"The server for {settings.model}" + ("" if socket else f" at {settings.url}")
        self._fitter = Fitter()
        self._pacer = Pacer(settings.requests_per_minute, gently=socket is None)
        self._warned_of_cutting = False
        self._limit_field = "max_tokens"
        self._retrier = Retrier(self._name, self._pacer, post_mortem, reached=socket is not None)
        self._gives_finish_reasons = False
        self.answers_as = ""  # the model that the latest reply named
        base = "http://localhost/v1" if socket else str(settings.url).rstrip("/")
        self._url = base + ("/chat/completions" if settings.chat else "/completions")
        self._proxy = None if socket else proxy_for(base)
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

    async def complete(self, body: dict[str, Any], meter: Meter) -> Reply:
        """A whole reply. Raises `Unanswered` if the prompt is refused, or if the request keeps failing."""

        async def send(fitted: dict[str, Any]) -> Reply:
            return await self._retrier.send(_prompt_in(body), partial(self._try, fitted, meter))

        return await self._fitter.complete(body, send)

    async def _try(self, body: dict[str, Any], meter: Meter) -> Reply:
        field = self._limit_field
        response = await self._exchange({field if name == "max_tokens" else name: body[name] for name in body}, meter)
        answer, failure = body_of(response), unwrapped(response)
        if failure is None:
            return self._noting_a_cut(self._whole_reply(response, answer, tokens_in(answer)), body)
        if field == "max_tokens" and re.search("(?i)use .?max_completion_tokens", failure.text):
            self._limit_field = "max_completion_tokens"
            return await self._try(body, meter)
        raise meaning(failure, self._tidy(message_in(failure)), self._name, self._settings, body)

    async def _exchange(self, body: dict[str, Any], meter: Meter) -> Response:
        """Send a request, and pay for it."""
        async with meter.reserving():
            await self._pacer.turn()
            response = await self._post(body)
            if (tokens := billed_tokens(response)) is not None:
                meter.charge(tokens)
        return response

    async def _post(self, body: dict[str, Any]) -> Response:
        try:
            async with self._http.post(self._url, json=body, headers=self._headers, proxy=self._proxy) as answer:
                self._retrier.reached = True
                return Response(answer.status, answer.headers, (await answer.read()).decode(errors="replace"))
        except aiohttp.ClientHttpProxyError as error:
            # Its own text has the proxy's URL, which may hold a password.
            raise TryAgain(f"the proxy answered HTTP {error.status}", unreachable=True) from None
        except (aiohttp.ClientError, OSError) as error:
            unreachable = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            reason = self._tidy(str(error)) or "the connection was lost or timed out"
            raise TryAgain(reason, unreachable=unreachable) from None

    def _whole_reply(self, response: Response, answer: dict[str, Any], tokens: Tokens) -> Reply:
        try:
            reply = self._read(answer["choices"][0], tokens)
        except (ValueError, LookupError, TypeError, AttributeError):
            if "html" in response.headers.get("content-type", "") and not self._retrier.successes:
                raise InputError(f"{self._name} answers with a web page. Check `url`; most end in /v1.") from None
            reason = f"its answer holds no reply: {self._tidy(response.text)}"
            raise Unclear(reason, f"{self._name}: {reason}. Check `url`, `model` and `chat`.") from None
        if flaw := flaw_in(reply):
            raise Unclear(self._tidy(flaw))
        self.answers_as = self._tidy(str(answer.get("model") or ""))
        return reply

    def _read(self, choice: dict[str, Any], tokens: Tokens) -> Reply:
        if ending_of(choice.get("finish_reason")) == "content_filter" and not (
            choice.get("message") or choice.get("text")
        ):
            error = InputError(f"{self._name} filters every prompt, so check `system` and `prompts`.")
            raise Unanswered(error, "content_filter", self._tidy(f"the finish reason {choice['finish_reason']}"))
        message = choice["message"] if self._settings.chat else {"content": choice["text"]}
        text = self._clean(message.get("content") or message.get("refusal"))
        return Reply(
            text=text,
            reasoning=self._clean(message.get("reasoning") or message.get("reasoning_content")),
            finish_reason=self._finish_reason(choice, text),
            prompt_tokens=tokens.prompt,
            reply_tokens=tokens.reply,
            logprob=_mean_logprob(choice.get("logprobs") or {}),
        )

    def _finish_reason(self, choice: dict[str, Any], text: str) -> str:
        # A gateway may turn its provider's word into "stop".
        if re.search("(?i)error|abort|timeout|cancel", native := str(choice.get("native_finish_reason"))):
            return native
        if "finish_reason" in choice:
            self._gives_finish_reasons = True
            return ending_of(choice["finish_reason"]) or str(choice["finish_reason"] or "none")
        # The simplest servers never send the field, so there only an open code block shows a cut.
        return "none" if self._gives_finish_reasons or text.count("```") % 2 else "stop"

    def _noting_a_cut(self, reply: Reply, body: dict[str, Any]) -> Reply:
        """Ollama, for one, cuts a prompt that is longer than its context, and says so only through this count."""
        least = len(re.findall(r"[^\W\d_]+|\d{1,3}", _prompt_in(body)))  # hardly any token holds two words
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


def _prompt_in(body: dict[str, Any]) -> str:
    return body.get("prompt") or " ".join(message["content"] for message in body.get("messages", ()))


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


def proxy_for(url: str) -> str | None:
    """As HTTP_PROXY, HTTPS_PROXY and NO_PROXY say. A server on this machine is never behind one."""
    parts = urlsplit(url)
    if parts.hostname in ("localhost", "127.0.0.1", "::1") or proxy_bypass(parts.netloc):
        return None
    proxy = getproxies().get(parts.scheme)
    return proxy if proxy is None or "://" in proxy else f"http://{proxy}"
