"""Continuous batching: a row joins when there is room, and leaves with its last token."""

import queue
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn

import torch

if TYPE_CHECKING:
    from crosstest.generation.engines.inside.decoders import Decoder, Memory
else:
    from decoders import Decoder, Memory

ROWS = 32  # more rows gain little on a CPU, and make progress come in bursts
_TOKENS_A_STEP = 512  # of one prompt
_MEMORY_BYTES = 2 * 2**30  # no row joins while keys and values take more


@dataclass(eq=False)
class BatchRow:
    prompt: list[int]
    max_tokens: int
    temperature: float
    top_p: float
    top_k: int
    stop: list[str]
    random: Any
    reply: list[int] = field(default_factory=list)
    memory: Memory = field(default_factory=Memory)
    finish_reason: Future[str] = field(default_factory=Future)

    def unread(self) -> list[int]:
        return self.prompt[self.memory.length :][:_TOKENS_A_STEP] or self.reply[-1:]


class Batcher:
    def __init__(self, decoder: Decoder, end_tokens: set[int], decode: Callable[[list[int]], str]) -> None:
        self.arrivals: queue.SimpleQueue[BatchRow] = queue.SimpleQueue()
        self._decoder = decoder
        self._end_tokens = end_tokens
        self._decode = decode
        self._rows: list[BatchRow] = []
        self._left: deque[BatchRow] = deque(maxlen=2)  # their prompts may come again

    def run(self) -> NoReturn:
        with torch.inference_mode():
            while True:
                self._admit()
                logits = self._decoder.step([(row.memory, row.unread()) for row in self._rows])
                for row, scores in zip(self._rows, logits, strict=True):
                    if row.memory.length >= len(row.prompt):
                        self._append(row, draw(scores, row))
                self._left.extend(row for row in self._rows if row.finish_reason.done())
                self._rows = [row for row in self._rows if not row.finish_reason.done()]

    def _admit(self) -> None:
        # One new prompt is read at a time, so that the rows behind it can take over what they share with it.
        while not self._rows or (
            not self.arrivals.empty()
            and len(self._rows) < ROWS
            and all(len(row.unread()) == 1 for row in self._rows)
            and sum(row.memory.size() for row in self._rows) < _MEMORY_BYTES
        ):
            row = self.arrivals.get()
            for other in (*self._rows, *self._left):
                shared = min(_in_common(row.prompt[:-1], other.prompt), other.memory.length)
                if shared > row.memory.length:
                    row.memory = other.memory.prefix(shared)
            self._rows.append(row)

    def _append(self, row: BatchRow, token: int) -> None:
        row.reply.append(token)
        # A token is at least one byte long.
        tails = (self._decode(row.reply[-len(stop.encode()) - 1 :]) for stop in row.stop)
        stopped = token in self._end_tokens or any(stop in tail for stop, tail in zip(row.stop, tails, strict=True))
        if stopped or len(row.reply) >= row.max_tokens:
            with suppress(InvalidStateError):  # the client has gone
                row.finish_reason.set_result("stop" if stopped else "length")


def _in_common(one: list[int], other: list[int]) -> int:
    differences = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


def draw(logits: Any, row: BatchRow) -> int:
    """Temperature, then top-k, then top-p: the order of Transformers and of vLLM."""
    if row.temperature < 1e-5:
        return int(logits.argmax())
    chances = torch.softmax(logits.float() / row.temperature, dim=-1)
    # Sorting the whole vocabulary costs a good part of a forward pass, and the nucleus is nearly always small.
    top, tokens = chances.topk(min(row.top_k or 64, len(chances)))
    if row.top_k:
        top = top / top.sum()
    elif top.sum() < row.top_p:
        top, tokens = chances.sort(descending=True)
    nucleus = top * (top.cumsum(0) - top < row.top_p)
    return int(tokens[torch.multinomial(nucleus, 1, generator=row.random)])
