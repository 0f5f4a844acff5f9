"""What a study has bought, kept up to date for `crosstest status` and for `max_cost`."""

import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from crosstest.records.replies import REFUSALS, Reply
from crosstest.records.usage import Usage
from crosstest.records.views import Record, read_view, write_view
from crosstest.study.models import Price


class Account(Record):
    model: str  # its name in the study
    twins: list[str] = []  # models whose jobs ran before, and count the replies that they share with this one
    max_cost: float | None = None
    folder: Path | None = None  # where each job's spending is kept


def spent(folder: Path) -> list[Usage]:
    return [row for path in sorted(folder.glob("*.jsonl")) for row in read_view(path, Usage)]


class Spending:
    """One job's purchases, in this run and in earlier ones."""

    def __init__(self, account: Account, job: str, price: Price | None) -> None:
        self._price, self._saved, self._urgent = price, 0.0, account.max_cost is not None
        self._path = account.folder and account.folder / f"{job.replace(' ', '@')}@{account.model}.jsonl"
        self._total = Usage(dataset=job.partition(" ")[2], model=account.model, purpose=job.partition(" ")[0])
        if self._path and self._path.exists():
            [self._total] = read_view(self._path, Usage)

    def add(self, prompt_tokens: int, reply_tokens: int) -> float:
        """Count a reply, and return its cost."""
        self._total = self._total.plus(prompt_tokens, reply_tokens, self._price)
        if self._urgent or time.monotonic() - self._saved > 2:
            self.save()
        return self._price.of(prompt_tokens, reply_tokens) if self._price else 0.0

    def save(self) -> None:
        self._saved = time.monotonic()
        with suppress(OSError):  # the store will report a full disk
            if self._path and self._total.requests:
                write_view(self._path, [self._total])


class UsageCount:
    """The replies that a job has used, whether it bought them or found them in the store. Each counts once."""

    def __init__(self, dataset: str, model: str, price: Price | None) -> None:
        self.answered = 0  # those that are no refusal
        self._names, self._price = {"dataset": dataset, "model": model}, price
        self._seen: set[str] = set()
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def add(self, key: str, purpose: str, reply: Reply, *, refused: bool = False, shared: bool = False) -> None:
        if key not in self._seen:
            self._seen.add(key)
            self.answered += not refused
            if not shared:
                self._counts[purpose].update(
                    requests=1,
                    prompt_tokens=reply.prompt_tokens,
                    reply_tokens=reply.reply_tokens,
                    refused=int(refused or reply.finish_reason in REFUSALS),
                    missing=int(reply.missing),
                )

    def rows(self) -> list[Usage]:
        return [
            Usage(
                **self._names,
                purpose=purpose,
                **counts,
                cost=self._price and self._price.of(counts["prompt_tokens"], counts["reply_tokens"]),
            )
            for purpose, counts in sorted(self._counts.items())
        ]
