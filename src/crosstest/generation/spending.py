"""What a study has bought, kept up to date for `crosstest status` and for `max_cost`."""

import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from crosstest.generation.batch_notes import SentRow, in_flight
from crosstest.generation.models import Model
from crosstest.generation.responses import Tokens
from crosstest.records.replies import REFUSALS, Reply
from crosstest.records.usage import Price, Usage
from crosstest.records.views import Record, read_view, write_view
from crosstest.system.files import digest


class Job(NamedTuple):
    """Who asks a model."""

    stage: str
    dataset: str
    after: tuple[str, ...] = ()  # the stages that run before it, and count the replies that it shares with them

    @property
    def label(self) -> str:
        """How the store names the job that bought a reply."""
        return f"{self.stage} {self.dataset}"

    def follows(self, label: str) -> bool:
        return any(label.startswith(Job(stage, "").label) for stage in self.after)

    def file_stem(self, model: str) -> str:
        return f"{self.stage}@{self.dataset}@{model}"


NO_JOB = Job("", "")


class Account(Record):
    model: str  # its name in the study
    twins: list[str] = []  # models whose jobs ran before, and count the replies that they share with this one
    max_cost: float | None = None
    folder: Path | None = None  # where each job's spending is kept
    replica: int | None = None  # counted from 1, in a job that is one of the model's replicas

    def file_stem(self, job: Job) -> str:
        return job.file_stem(self.model) + (f"@{self.replica}" if self.replica else "")


class Purchases(Usage):
    """What one job has bought on the same terms."""

    terms: str = ""  # see `terms_of`; empty in the files of earlier releases
    longest_reply: int = 0  # in tokens
    assumed_cost: float = 0.0  # the most that the tokens can have cost which the host did not count
    batches: tuple[str, ...] = ()  # those that are counted here


def terms_of(settings: Model, max_tokens: int) -> str:
    """A digest of the settings that decide how long replies are. Those bought on other terms predict nothing."""
    return digest(settings.model, settings.extra, max_tokens)[:12]


def spent(folder: Path) -> list[Purchases]:
    return [row for path in sorted(folder.glob("*.jsonl")) for row in read_view(path, Purchases)]


def total_cost(folder: Path) -> float:
    return sum(costs_by_job(folder).values())


def costs_by_job(folder: Path) -> dict[str, float]:
    """What counts against `max_cost`, by the stem of each job's file. A batch in flight counts as its most."""
    flying = in_flight(folder)  # read first, so that a batch that ends meanwhile is not missed
    costs = {
        path.stem: sum((row.cost or 0) + row.assumed_cost for row in read_view(path, Purchases))
        for path in folder.glob("*.jsonl")
    }
    for note in flying:
        costs[note.job] = costs.get(note.job, 0) + note.most
    return costs


class Spending:
    """One job's purchases, in this run and in earlier ones."""

    def __init__(self, account: Account, job: Job, price: Price | None) -> None:
        self._price, self._saved, self._urgent = price, 0.0, account.max_cost is not None
        self._path = account.folder and account.folder / f"{account.file_stem(job)}.jsonl"
        self._nothing = Purchases(dataset=job.dataset, model=account.model, purpose=job.stage)
        earlier = read_view(self._path, Purchases) if self._path and self._path.exists() else ()
        self._rows = {row.terms: row for row in earlier}

    def on(self, terms: str) -> Purchases:
        return self._rows.get(terms, self._nothing)

    def add(self, terms: str, tokens: Tokens, assumed_cost: float) -> None:
        self._count(terms, tokens, assumed_cost, self._price)
        if self._urgent or time.monotonic() - self._saved > 2:
            self.save()

    def add_batch(self, name: str, billed: list[tuple[SentRow, Tokens]]) -> float:
        """Returns the cost that it added, which is none if a run that was killed has counted the batch."""
        if any(name in row.batches for row in self._rows.values()):
            return 0.0
        price, total = self._price.in_batches() if self._price else None, 0.0
        for row, tokens in billed:
            cost = price.of(*tokens) if price else 0.0
            assumed = 0.0 if all(tokens) else max(0.0, row.most - cost)
            self._count(row.terms, tokens, assumed, price)
            total += cost + assumed
        for terms in {row.terms for row, _ in billed}:
            self._rows[terms] = self.on(terms).model_copy(update={"batches": (*self.on(terms).batches, name)})
        self.save()
        return total

    def _count(self, terms: str, tokens: Tokens, assumed_cost: float, price: Price | None) -> None:
        row = self.on(terms).plus(tokens.prompt, tokens.reply, price)
        more = {"longest_reply": max(row.longest_reply, tokens.reply), "assumed_cost": row.assumed_cost + assumed_cost}
        self._rows[terms] = row.model_copy(update={"terms": terms, **more})

    def save(self) -> None:
        self._saved = time.monotonic()
        with suppress(OSError):  # the store will report a full disk
            if self._path and self._rows:
                write_view(self._path, self._rows.values())


class UsageCount:
    """The replies that a job has used, whether it bought them or found them in the store. Each counts once."""

    def __init__(self, dataset: str, model: str, price: Price | None) -> None:
        self.answered = 0  # those that are neither refused nor missing
        self._names, self._price = {"dataset": dataset, "model": model}, price
        self._seen: set[str] = set()
        self._uncounted: set[str] = set()  # purposes whose cost is unknown, as the host counted no tokens
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._batched: defaultdict[str, Counter[str]] = defaultdict(
            Counter
        )  # the part of the tokens that came in batches

    def add(
        self,
        key: str,
        purpose: str,
        reply: Reply,
        *,
        refused: bool = False,
        shared: bool = False,
        batched: bool = False,
    ) -> None:
        if key not in self._seen:
            self._seen.add(key)
            self.answered += not (refused or reply.missing)
            if reply.missing:
                self._counts[purpose].update(missing=1)
            elif not shared:
                self._counts[purpose].update(
                    requests=1,
                    prompt_tokens=reply.prompt_tokens,
                    reply_tokens=reply.reply_tokens,
                    refused=int(refused or reply.finish_reason in REFUSALS),
                )
                if batched:
                    self._batched[purpose].update(prompt_tokens=reply.prompt_tokens, reply_tokens=reply.reply_tokens)
                if reply.text and not (reply.prompt_tokens or reply.reply_tokens):
                    self._uncounted.add(purpose)

    def rows(self) -> list[Usage]:
        return [
            Usage(**self._names, purpose=purpose, **counts, cost=self._cost(purpose))
            for purpose, counts in sorted(self._counts.items())
        ]

    def _cost(self, purpose: str) -> float | None:
        if self._price is None or purpose in self._uncounted:
            return None
        batched = self._batched[purpose]
        parts = ((self._price, self._counts[purpose] - batched), (self._price.in_batches(), batched))
        return sum(price.of(tokens["prompt_tokens"], tokens["reply_tokens"]) for price, tokens in parts)
