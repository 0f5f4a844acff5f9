"""Requests, tokens and what they cost."""

from pathlib import Path
from typing import Self

from pydantic import AliasChoices, Field

from crosstest.records.section import Section
from crosstest.records.views import Record


class Price(Section):
    """The price of a million tokens, in any one currency."""

    prompt: float = Field(ge=0)
    """Of the prompt."""
    reply: float = Field(ge=0)
    """Of the reply, reasoning included."""

    def of(self, prompt_tokens: float, reply_tokens: float) -> float:
        return (prompt_tokens * self.prompt + reply_tokens * self.reply) / 1e6

    def in_batches(self) -> "Price":
        return Price(prompt=self.prompt / 2, reply=self.reply / 2)


class Usage(Record):
    dataset: str
    model: str
    purpose: str
    requests: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    refused: int = 0
    # Requests that got no reply, which the next run makes again. Earlier releases called them `unstored`.
    missing: int = Field(default=0, validation_alias=AliasChoices("missing", "unstored"))
    cost: float | None = None

    def plus(self, prompt_tokens: int, reply_tokens: int, price: Price | None) -> Self:
        tokens = {"prompt_tokens": self.prompt_tokens + prompt_tokens, "reply_tokens": self.reply_tokens + reply_tokens}
        cost = (self.cost or 0) + price.of(prompt_tokens, reply_tokens) if price else self.cost
        return self.model_copy(update={"requests": self.requests + 1, "cost": cost, **tokens})


def retry_mark(usage: Path) -> Path:
    """A file beside a job's usage, to which the job gives new contents whenever it leaves replies missing.

    The contents are a setting of the job's rule, so the next run repeats the job although its outputs exist.
    """
    return usage.with_name(f"{usage.name.partition('.')[0]}.retry")
