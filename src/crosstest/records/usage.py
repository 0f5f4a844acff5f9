"""Requests, tokens and what they cost."""

from typing import Self

from pydantic import AliasChoices, Field

from crosstest.records.views import Record
from crosstest.study.models import Price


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
