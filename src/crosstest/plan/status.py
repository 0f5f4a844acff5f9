"""How far a study has come. This reads the folder, and changes nothing in it."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from crosstest.display.text import counted, visible
from crosstest.generation.batch_notes import in_flight
from crosstest.generation.spending import spent
from crosstest.plan.estimates import still_to_ask
from crosstest.plan.launch import failures
from crosstest.plan.missing import missing_replies
from crosstest.reading.opening import read_study
from crosstest.results.folder import Folder
from crosstest.study.whole import Study
from crosstest.system.locks import Lock


def describe(folder: Folder) -> Iterator[str]:
    study, running = read_study(folder), Lock(folder.lock).is_held()
    finished = not running and study.last_file(folder).exists()
    yield visible(f"{study.name}: {'running' if running else 'finished' if finished else 'stopped before its end'}")
    yield from _stages(study, folder)
    if running:
        yield from _running(folder)
    bought = spent(folder.spending)
    requests, prompts, replies = (
        sum(getattr(row, name) for row in bought) for name in ("requests", "prompt_tokens", "reply_tokens")
    )
    costs = [row.cost for row in bought if row.cost is not None]
    cost = f", cost {sum(costs):,.4g}{f' of {study.max_cost:g}' if study.max_cost else ''}" if costs else ""
    yield f"So far: {counted(requests, 'request')}, {prompts:,} prompt tokens, {replies:,} reply tokens{cost}"
    if flying := in_flight(folder.spending):
        waiting, most = sum(len(note.rows) for note in flying), sum(note.most for note in flying)
        batches = "1 batch" if len(flying) == 1 else f"{len(flying):,} batches"
        yield f"In flight: {counted(waiting, 'request')} in {batches}" + (f", cost at most {most:,.4g}" if most else "")
    if assumed := sum(row.assumed_cost for row in bought):
        yield f"The host did not count the tokens of some replies, which can have cost up to {assumed:,.4g} more."
    if finished and (missing := missing_replies(study, folder)):
        yield f"Missing: no reply came for {counted(missing, 'request')}. Run the same command to ask again."
    if not finished:
        with suppress(OSError):  # a job may be replacing a file that the count reads
            yield f"Requests left: at most {sum(row.requests for row in still_to_ask(study, folder)):,}"
        if not running:
            yield from (visible(f"Failed: {failure.message}") for failure in failures(folder))
            yield "Run the same command again to go on."


def _stages(study: Study, folder: Folder) -> Iterator[str]:
    stages = {
        "tasks checked": [folder.tasks(name) for name in study.datasets],
        "sampled": [folder.replies(*pair) for pair in study.pairs],
        "executed": [folder.matrices(*pair) for pair in study.pairs],
        **{requests.done: [requests.view(folder, *pair) for pair in pairs] for requests, pairs in study.requests},
        "report" if study.scored else study.last_file(folder).stem: [study.last_file(folder)],
    }
    for stage, paths in stages.items():
        if paths:
            yield f"  {stage:<14} {sum(path.exists() for path in paths)} of {len(paths)} done"


def _running(folder: Folder) -> Iterator[str]:
    longest = None
    for path in sorted((folder.logs / "progress").glob("*.json")):
        with suppress(OSError):
            job = json.loads(path.read_bytes())
            seconds, line = job["seconds"] + time.time() - path.stat().st_mtime, f"  {job['label']}: "
            line += f"{job['done']:,} of {job['total']:,}"
            if job["done"]:
                left = timedelta(seconds=round(seconds * max(0, job["total"] - job["done"]) / job["done"]))
                line, longest = f"{line}, {left} left", max(longest or left, left)
            yield visible(line)
    yield "Time left: " + ("not known yet" if longest is None else f"{longest} for the jobs now running")
