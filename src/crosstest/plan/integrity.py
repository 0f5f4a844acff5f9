"""Whether the store still holds the replies that a study's results rest on."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import orjson

from crosstest.records.replies import BORROWED, Sample
from crosstest.records.usage import Usage
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.results.written import keep_copy
from crosstest.store.compaction import mend
from crosstest.store.segments import SUFFIX, Segment
from crosstest.store.shelf import Shelf
from crosstest.study.whole import Study
from crosstest.system.files import digest


@dataclass(frozen=True)
class AskingJob:
    """A job that asks a model."""

    stage: str
    dataset: str
    model: str
    view: Path  # what it makes of the replies
    usage: Path
    used: Path  # the list of the records that it used


@dataclass(frozen=True)
class Loss:
    job: AskingJob
    replies: int

    def __str__(self) -> str:
        job = self.job
        return f"The store lacks {self.replies} of the replies that {job.model} gave on {job.dataset} ({job.stage})"


def asking_jobs(study: Study, folder: Folder) -> Iterator[AskingJob]:
    own = ((requests.rule, pairs, requests.view) for requests, pairs in study.requests)
    for stage, pairs, view in (("sample", study.asked, Folder.replies), *own):
        for dataset, model in pairs:
            usage, used = folder.usage(dataset, model, stage), folder.used / f"{stage}@{dataset}@{model}.json"
            yield AskingJob(stage, dataset, model, view(folder, dataset, model), usage, used)


def lost_replies(study: Study, folder: Folder) -> Iterator[Loss]:
    """This reads every reply that a finished job used. A segment that was cut between two records shows no damage."""
    stored = cache(partial(_stored_texts, folder.store))
    for job in asking_jobs(study, folder):
        if not job.view.exists():
            continue
        if job.used.exists():
            texts, lost = _used_texts(folder.store, job.used)
        else:  # as in an earlier release's archive
            texts, rows = stored(), read_view(job.usage, Usage) if job.usage.exists() else ()
            lost = max(0, sum(row.requests - row.refused - row.missing for row in rows) - texts.total())
        if job.stage == "sample":  # a key may still have a reply, but not the one that was scored
            lost = max(lost, _lacking_texts(job.view, texts))
        if lost:
            yield Loss(job, lost)


def recover(study: Study, folder: Folder) -> None:
    """Before a run: report damaged segments and lost replies, and have the jobs run again whose replies are lost."""
    losses = list(lost_replies(study, folder))
    for path in sorted(folder.store.glob(f"**/[0-9]*{SUFFIX}")):
        with suppress(OSError):  # merged away meanwhile, or not ours to mend
            segment = Segment(path)
            if damage := segment.check() if losses else segment.damage:
                _warn(f"{path} is damaged or cut short at byte {damage[0]}. Its other records are used.")
                mend(segment)
    for loss in losses:
        copy = keep_copy(folder, loss.job.view)
        _warn(f"{loss}. They are asked for again, so scores may change. What was made of them is kept in {copy}.")
        loss.job.usage.unlink(missing_ok=True)
        loss.job.view.unlink()
        folder.finished.unlink(missing_ok=True)


def _warn(message: str) -> None:
    print(f"Warning: {message}", file=sys.stderr, flush=True)


def _used_texts(store: Path, used: Path) -> tuple[Counter[str], int]:
    """The texts under the keys that a job used, and the number of those keys that have none."""
    texts, lacking = Counter[str](), 0
    for name, tags in orjson.loads(used.read_bytes()).items():
        if Path(name).parent == Path("replies"):
            for values in Shelf(store, name).tagged(tags):
                texts.update(_text_digest(value["text"], value["reasoning"]) for value in values)
                lacking += not values
    return texts, lacking


def _stored_texts(store: Path) -> Counter[str]:
    shelves = (Shelf(store, f"replies/{path.name}") for path in store.glob("replies/*"))
    return Counter(_text_digest(value["text"], value["reasoning"]) for shelf in shelves for value in shelf.values())


def _lacking_texts(view: Path, stored: Counter[str]) -> int:
    """A view holds no keys. Two tasks with one prompt share their records, so texts are counted task by task."""
    needed: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sample in read_view(view, Sample):
        if sample.reply.missing or BORROWED in sample.extra:
            continue
        if sample.stored:
            needed[sample.task_id, sample.kind][sample.stored[2]] += 1
        elif sample.reply.text or sample.reply.reasoning:
            needed[sample.task_id, sample.kind][_text_digest(sample.reply.text, sample.reply.reasoning)] += 1
    return sum(max(0, count - stored[text]) for texts in needed.values() for text, count in texts.items())


def _text_digest(text: str, reasoning: str) -> str:
    """As a view names a long reply."""
    return digest(text, reasoning)[:8]
