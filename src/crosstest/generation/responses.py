"""Reading what a server sent: the error that it wraps, the tokens that it bills, and whether its reply is whole."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from crosstest.records.replies import Reply

# How servers say that a reply ended by the model's doing or the prompt's. Any other word may be a fault.
_ENDINGS = {
    "stop": ("eos", "eos_token", "end_turn", "stop_sequence", "complete", "completed", "tool_calls", "function_call"),
    "length": ("max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"),
    "content_filter": ("safety", "recitation", "prohibited_content", "blocklist", "sensitive", "refusal"),
    "repetition": (),
    "context": (),
}
_ENDING_OF = {word: ending for ending, synonyms in _ENDINGS.items() for word in (ending, *synonyms)}
# The statuses that errors stand for when they have a name and no number.
_NAMED_STATUSES = {
    "invalid_api_key|authentication|unauthenticated|unauthorized": 401,
    "model_not_found": 404,
    "rate_limit|resource_exhausted|too_many_requests": 429,
    "server_error|api_error|internal|overloaded|unavailable|timeout": 500,
}
# Some of the model's text, in a body that need not be whole JSON.
_WRITTEN = re.compile(r'"(content|text|reasoning|reasoning_content)":\s*"[^"]|"finish_reason":\s*"length"')


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str


class Tokens(NamedTuple):
    """As the server counted them. Zero means that it did not say."""

    prompt: int = 0
    reply: int = 0


def ending_of(finish_reason: object) -> str | None:
    """Our word for a server's finish reason, or None if the reason does not show that the reply is whole."""
    return _ENDING_OF.get(str(finish_reason).partition(":")[0].lower())


def flaw_in(reply: Reply) -> str | None:
    """Why a reply, new or stored by an earlier release, is a fault of its host and no answer of the model's."""
    ending = ending_of(reply.finish_reason)
    if ending is None:
        return f"it gave up on the reply (finish reason: {reply.finish_reason})"
    # A model that ends at once has written one token. Hidden reasoning can use up the limit with nothing to show.
    nothing = not (reply.text.strip() or reply.reasoning.strip() or reply.reply_tokens)
    return "its reply has no content and no tokens" if nothing and ending == "stop" else None


def body_of(response: Response) -> dict[str, Any]:
    """Empty unless the response is a JSON object."""
    return _object_in(response.text)


def tokens_in(body: dict[str, Any]) -> Tokens:
    usage = body.get("usage")
    counts = [
        usage.get(f"{name}_tokens") if isinstance(usage, dict) else 0 for name in ("prompt", "completion", "total")
    ]
    prompt, reply, total = (int(count) if isinstance(count, int | float) and count > 0 else 0 for count in counts)
    # Some hosts bill reasoning and count it only in the total.
    return Tokens(prompt, max(reply, total - prompt))


def billed_tokens(response: Response) -> Tokens | None:
    """None if the model wrote nothing, so that the host bills nothing."""
    tokens = tokens_in(body_of(response))
    return tokens if any(tokens) or (response.status == 200 and _WRITTEN.search(response.text)) else None


def unwrapped(response: Response) -> Response | None:
    """The failure that a response reports, with the status of its innermost cause. None if it reports no failure."""
    errors = list(_errors(body_of(response)))
    if response.status == 200 and not errors:
        return None
    wrapped = [status for error in errors if (status := _status_of(error))]
    if response.status == 200:
        # The rest of the body may be the model's text, whose words say nothing about the failure.
        return Response(
            wrapped[-1] if wrapped else _named_status(errors), response.headers, json.dumps({"error": errors[0]})
        )
    about_the_account = response.status in (401, 402, 429)
    return response._replace(status=wrapped[-1]) if wrapped and not about_the_account else response


def message_in(response: Response) -> str:
    """A gateway's message, followed by that of the provider behind it."""
    body = body_of(response)
    messages = [str(error["message"]).rstrip(". ") for error in list(_errors(body)) or [body] if error.get("message")]
    return ": ".join(dict.fromkeys(messages)) or response.text


def _errors(body: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The error in a body, and each one that it wraps."""
    error = body.get("error") or (body.get("object") == "error" and body)
    with suppress(LookupError, TypeError):
        error = error or body["choices"][0]["error"]
    if not error:
        return
    error = error if isinstance(error, dict) else {"message": error}
    yield error
    metadata = error.get("metadata")
    if raw := isinstance(metadata, dict) and metadata.get("raw"):  # where OpenRouter keeps the provider's answer
        inner = raw if isinstance(raw, dict) else _object_in(str(raw))
        yield from list(_errors(inner)) or [{"message": raw} | inner]


def _status_of(error: dict[str, Any]) -> int | None:
    given = (str(error.get(name)) for name in ("code", "status", "status_code"))
    return next((int(code) for code in given if re.fullmatch(r"[45]\d\d", code)), None)


def _named_status(errors: list[dict[str, Any]]) -> int:
    names = " ".join(str(error.get(name)) for error in errors for name in ("code", "type", "status")).lower()
    return next((status for pattern, status in _NAMED_STATUSES.items() if re.search(pattern, names)), 400)


def _object_in(text: str) -> dict[str, Any]:
    try:
        # The standard library's reader takes half a surrogate pair, which a cut-off reply can end with.
        value = json.loads(text)
    except ValueError:
        return {}
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}
