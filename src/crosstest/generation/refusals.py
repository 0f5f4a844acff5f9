"""What each way of not answering means. docs/models.md has the table."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from crosstest.errors import InputError, JobError
from crosstest.generation.fitting import TooLong
from crosstest.records.replies import Reply
from crosstest.study.models import Model

# So many different prompts in a row mean that all are refused: if none has got through, and if some have.
_FEW_PROMPTS, _MANY_PROMPTS = 6, 50
_FILTERED = re.compile(
    r"content.(filter|policy|management|moderation)|invalid_prompt|flagged|moderation|content exists risk"
    r"|data_inspection_failed|inappropriate content|prohibited_content|usage polic",
    re.IGNORECASE,
)
_UNFINISHED = re.compile(r"could not (finish|be finished)|output limit was reached", re.IGNORECASE)
_NO_CREDIT = re.compile(
    r"insufficient.(quota|balance|credit|funds)|credit balance|billing.hard.limit|per.?day|daily (quota|limit)"
    r"|spend(ing)? limit",
    re.IGNORECASE,
)
_ABOUT_LENGTH = re.compile(
    r"context.(length|window|size|limit)|max_(completion_|new_|output_)?tokens|max_model_len|too (long|many tokens)"
    r"|(maximum|max) (\w+ ){0,3}(length|tokens)|longer than",
    re.IGNORECASE,
)


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    text: str


class TryAgain(Exception):
    def __init__(self, reason: str, *, wait: float = 0.0, rate_limit: bool = False, no_reply: bool = False) -> None:
        super().__init__(reason)
        self.wait, self.rate_limit, self.no_reply = wait, rate_limit, no_reply


class Refused(Exception):
    """The host will not answer this prompt. If it answers no other either, the message is what the job stops with."""

    def __init__(self, message: str, finish_reason: str = "missing", said: str = "") -> None:
        super().__init__(message)
        self.said = said and f"It said: {said}."
        self.finish_reason = finish_reason  # "missing" if the reason is unknown


class Refusals:
    """One job's refused requests. A few spoil their samples, and a refusal of everything stops the job."""

    def __init__(self) -> None:
        self.replies: dict[str, Reply] = {}
        self.example = ""
        self._prompts: set[int] = set()  # those refused since a request last got through
        self._any_got_through = False
        self._last = ""

    def add(self, key: str, prompt: str, refusal: Refused) -> Reply:
        self._prompts.add(hash(prompt))
        self._last = str(refusal)
        self.example = self.example or refusal.said
        self.replies[key] = Reply(text="", finish_reason=refusal.finish_reason)
        return self.replies[key]

    def got_through(self) -> None:
        self._any_got_through = True
        self._prompts.clear()

    def check(self, answered: int, at_the_end: bool = False) -> None:
        """`answered` counts stored replies too, since a rerun asks only for what was refused before."""
        hopeless = not self._any_got_through and len(self.replies) > answered
        if len(self._prompts) >= (
            1 if hopeless and at_the_end else _FEW_PROMPTS if hopeless else _MANY_PROMPTS + answered // 10
        ):
            raise InputError(self._last)


def meaning(response: Response, said: str, name: str, settings: Model, sent: dict[str, Any]) -> Exception:
    """`said` is the host's message, with any key removed, and `name` is how to speak of the host."""
    status = response.status
    problem = f"{name} refused a request (HTTP {status}: {said})."
    if status == 402 or (status in (400, 403, 429) and _NO_CREDIT.search(response.text)):
        return JobError(f"{name} says that the account is out of credit or quota: {said}. Run again when it has some.")
    if status in (400, 403, 422, 451) and _FILTERED.search(response.text):
        return Refused(f"{problem} It filters every prompt, so check `system` and `prompts`.", "content_filter", said)
    if status in (401, 403):
        # The server's words are left out: they often quote part of the key.
        variable = settings.key_variable
        remedy = f"Check the key in ${variable}." if variable else "Name a variable that holds one in `key_variable`."
        message = f"{name} wants a valid API key for this model (HTTP {status}). {remedy}"
        return InputError(message) if status == 401 else Refused(message)
    if status in (404, 405):
        return InputError(
            f"{name} does not know this model or path (HTTP {status}: {said}). "
            "Check `model`, `chat` and `url`; most URLs end in /v1."
        )
    if status in (408, 409, 429) or status >= 500:
        wait = response.headers.get("retry-after", "")
        seconds = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else 0.0
        return TryAgain(f"HTTP {status}: {said}", wait=seconds, rate_limit=status == 429)
    if _UNFINISHED.search(said):
        return Refused(f"{problem} Raise `sampling.max_tokens`.", "length", said)
    for field in ("top_p", "seed", "temperature", "logprobs"):
        if field in sent and re.search(rf"(?i)(?<![a-z]){field.replace('_', '.?')}(?![a-z])", said):
            extra = ", ".join(f"{key}: {json.dumps(value)}" for key, value in (settings.extra | {field: None}).items())
            line = "remove `logprobs: true` from" if field == "logprobs" else f"add the line `extra: {{{extra}}}` to"
            return InputError(f"{problem} To send no `{field}`, {line} the model.")
    if status == 413 or _ABOUT_LENGTH.search(said):
        return TooLong(said, problem, of_body=status == 413)
    return Refused(f"{problem} Check `model`, `chat`, `extra` and the sampling settings.", said=said)


def message_in(response: Response) -> str:
    try:
        answer = json.loads(response.text)
        answer = answer[0] if isinstance(answer, list) else answer
        error = answer.get("error", answer)
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, LookupError, AttributeError):
        return response.text
