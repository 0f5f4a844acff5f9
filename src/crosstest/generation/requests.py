"""What is asked of a model, and the key that its reply is stored under."""

from dataclasses import dataclass
from typing import Any

from crosstest.generation.models import Model
from crosstest.system.files import digest


@dataclass(frozen=True, kw_only=True, slots=True)
class Request:
    """One sample. Requests that are equal get the same reply, so `index` is what makes samples differ."""

    prompt: str  # the user's message, or the text that a base model continues
    purpose: str
    seed: int  # the study's
    index: int = 0
    round: int = 0
    temperature: float
    top_p: float
    max_tokens: int
    stop: tuple[str, ...] = ()

    def fields(self, settings: Model) -> dict[str, Any]:
        """Every field of the request's body that can change the reply, but for the model and the seed."""
        system = [] if settings.system is None else [{"role": "system", "content": settings.system}]
        messages = [*system, {"role": "user", "content": self.prompt}]
        return {
            **({"messages": messages} if settings.chat else {"prompt": self.prompt}),
            "temperature": float(self.temperature),
            "top_p": float(self.top_p),
            "max_tokens": self.max_tokens,
            **({"stop": list(self.stop)} if self.stop else {}),
            **settings.extra,
        }

    def key(self, settings: Model, identity: str) -> str:
        return digest(identity, self.fields(settings), self.purpose, self.seed, self.round, self.index)

    def body(self, settings: Model, key: str) -> dict[str, Any]:
        # Some servers take no seed beyond a signed 32-bit integer. A null in `extra` leaves a field out.
        fields = {"model": settings.model, "seed": int(key[:8], 16) >> 1, **self.fields(settings)}
        if self.wants_logprobs(settings):  # it changes no reply, so it is not in the key
            fields["logprobs"] = True if settings.chat else 1
        return {name: value for name, value in fields.items() if value is not None}

    def wants_logprobs(self, settings: Model) -> bool:
        return settings.logprobs and self.purpose == "program"
