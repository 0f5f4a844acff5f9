"""What each way of not answering means. docs/models.md has the table."""

import json
import re
from typing import Any

from crosstest.errors import InputError, JobError
from crosstest.generation.fitting import TooLong
from crosstest.generation.models import Model
from crosstest.generation.responses import Response
from crosstest.records.replies import MISSING, Reply

# So many different prompts in a row mean that all are refused: if none has got through, and if some have.
_FEW_PROMPTS, _MANY_PROMPTS = 6, 50
# These words make a refusal one of the moment, whatever else it speaks of.
_PASSING = re.compile(
    r"unavailable|not available|unreachable|timed?.?out|deadline|(took|takes|taking|waited) (too long|longer)"
    r"|temporar|(try again|retry) (later|shortly|in )|internal (server )?error|overloaded"
    r"|(service|backend) (is )?(error|fail|down)|connection (error|reset|refused|closed)",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content.(filter(?!_error)|policy|management)|invalid_prompt|flagged|content exists risk|data_inspection_failed"
    r"|(blocked|rejected|refused).{0,40}moderation|moderation.{0,20}(blocked|rejected)"
    r"|inappropriate content|prohibited_content|usage polic",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"could not (finish|be finished).*max_\w*tokens|output limit was reached", re.IGNORECASE)
_NO_CREDIT = re.compile(
    r"insufficient.(quota|balance|credit|funds)|credit balance|billing.hard.limit|per.?day|daily (quota|limit)"
    r"|spend(ing)? limit",
    re.IGNORECASE,
)
_OVER_THE_RATE = re.compile(r"request too large.*(per min|TPM)", re.IGNORECASE)
_ABOUT_LENGTH = re.compile(
    r"context.(length|window|size|limit)|max_(completion_|new_|output_)?tokens|max_model_len|too many (input )?tokens"
    r"|(prompt|input|message|text|context|sequence)s?\W+(\w+ ){0,4}(too long|longer than)"
    r"|(maximum|max) (\w+ ){0,3}(length|tokens)",
    re.IGNORECASE,
)


class TryAgain(Exception):
    """The host is busy, broken or out of reach."""

    def __init__(self, reason: str, *, wait: float = 0.0, rate_limit: bool = False, unreachable: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.rate_limit, self.unreachable = wait, rate_limit, unreachable


class Unclear(TryAgain):
    """The host answered, with neither a whole reply nor a plain refusal. It gets fewer tries, since each may be billed.

    `mistake` is the message to stop with if this befalls every request, where the study would then be at fault.
    """

    def __init__(self, reason: str, mistake: str = "") -> None:
        super().__init__(reason)
        self.mistake = mistake


class Unanswered(Exception):
    """This request gets no reply. If no other gets one either, the job stops with `error`."""

    def __init__(self, error: InputError | JobError, finish_reason: str, said: str) -> None:
        super().__init__(said)
        self.error, self.finish_reason = error, finish_reason


class Refusals:
    """One job's requests that were refused or stayed missing. The job goes on after a few, and stops if all are."""

    def __init__(self) -> None:
        self.replies: dict[str, Reply] = {}
        self._examples: dict[bool, str] = {}  # the host's first words, by whether the reply is missing
        self._prompts: set[int] = set()  # those unanswered since a request last got through
        self._any_got_through = False
        self._error: Exception | None = None

    def add(self, key: str, prompt: str, unanswered: Unanswered) -> Reply:
        self._prompts.add(hash(prompt))
        self._error = unanswered.error
        self._examples.setdefault(unanswered.finish_reason == MISSING, str(unanswered))
        self.replies[key] = Reply(text="", finish_reason=unanswered.finish_reason)
        return self.replies[key]

    def example(self, *, missing: bool) -> str:
        """A sentence to end a warning with, if there is one."""
        return f" For example: {said}." if (said := self._examples.get(missing)) else ""

    def got_through(self) -> None:
        self._any_got_through = True
        self._prompts.clear()

    def check(self, answered: int, at_the_end: bool = False) -> None:
        """`answered` counts stored replies too, since a rerun asks only for what was unanswered before."""
        hopeless = not self._any_got_through and len(self.replies) > answered
        most = 1 if hopeless and at_the_end else _FEW_PROMPTS if hopeless else _MANY_PROMPTS + answered // 10
        if self._error and len(self._prompts) >= most:
            raise self._error


def meaning(response: Response, said: str, name: str, settings: Model, sent: dict[str, Any]) -> Exception:
    """What to raise for a failure. Whatever is not plainly about the account, the study or this prompt is tried again.

    `said` is the host's message, with any key removed, and `name` is how to speak of the host.
    """
    status = response.status
    if status in (400, 413, 429) and _OVER_THE_RATE.search(said):
        return InputError(
            f"{name} will never take a request of this size (HTTP {status}: {said}). It counts `max_tokens` against "
            "the account's tokens a minute, so lower `sampling.max_tokens` or have that limit raised."
        )
    if status == 402 or (status in (400, 403, 429) and _NO_CREDIT.search(response.text)):
        return JobError(f"{name} says that the account is out of credit or quota: {said}. Run again when it has some.")
    if status == 401:
        return InputError(_wants_a_key(name, settings, status))
    if status in (404, 405):
        return InputError(
            f"{name} does not know this model or path (HTTP {status}: {said}). "
            "Check `model`, `chat` and `url`; most URLs end in /v1."
        )
    if status in (408, 409, 424, 425, 429) or status >= 499:
        wait = response.headers.get("retry-after", "")
        seconds = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0.0
        return TryAgain(f"HTTP {status}: {said}", wait=seconds, rate_limit=status == 429)
    if _PASSING.search(said):
        return Unclear(f"HTTP {status}: {said}")
    return _refusal(response, said, name, settings, sent)


def _refusal(response: Response, said: str, name: str, settings: Model, sent: dict[str, Any]) -> Exception:
    status = response.status
    problem = f"{name} refused a request (HTTP {status}: {said})."
    if status in (400, 403, 422, 451) and _FILTERED.search(response.text):
        error = InputError(f"{problem} It filters every prompt, so check `system` and `prompts`.")
        return Unanswered(error, "content_filter", said)
    if status == 403:
        return Unclear("HTTP 403", mistake=_wants_a_key(name, settings, status))
    if status in (400, 413, 422):
        if _UNFINISHED.search(said):
            return Unanswered(InputError(f"{problem} Raise `sampling.max_tokens`."), "length", said)
        for field in ("top_p", "seed", "temperature", "logprobs"):
            if field in sent and re.search(rf"(?i)(?<![a-z]){field.replace('_', '.?')}(?![a-z])", said):
                return InputError(f"{problem} To send no `{field}`, {_edit_that_drops(field, settings)} the model.")
        if status == 413 or _ABOUT_LENGTH.search(said):
            return TooLong(said, problem, of_body=status == 413)
    mistake = f"{problem} Check `model`, `chat`, `extra` and the sampling settings."
    return Unclear(f"HTTP {status}: {said}", mistake)


def _wants_a_key(name: str, settings: Model, status: int) -> str:
    """The server's words are left out: they often quote part of the key."""
    variable = settings.key_variable
    remedy = f"Check the key in ${variable}." if variable else "Name a variable that holds one in `key_variable`."
    return f"{name} wants a valid API key for this model (HTTP {status}). {remedy}"


def _edit_that_drops(field: str, settings: Model) -> str:
    if field == "logprobs":
        return "remove `logprobs: true` from"
    extra = ", ".join(f"{key}: {json.dumps(value)}" for key, value in (settings.extra | {field: None}).items())
    return f"add the line `extra: {{{extra}}}` to"
