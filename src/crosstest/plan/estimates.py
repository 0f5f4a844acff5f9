"""How many requests a run would make."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from crosstest.datasets.benchmarks import BENCHMARKS
from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError
from crosstest.generation.probes import gpus_of, weights_gb
from crosstest.generation.spending import spent, terms_of
from crosstest.pipeline import sample as sampling
from crosstest.pipeline.add_examples.prompt_text import with_given_examples
from crosstest.pipeline.experiment import Forecast
from crosstest.pipeline.load_tasks import named_tasks
from crosstest.reading.opening import read_study
from crosstest.records.replies import Sample
from crosstest.records.tasks import Task
from crosstest.records.usage import Usage
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.study.whole import Study

_PROMPT_TOKENS = 2000


class Estimate(NamedTuple):
    stage: str
    dataset: str
    model: str
    requests: int


def print_requests(study: Study, folder: Folder, rows: list[Estimate]) -> None:
    """Print an upper bound for each stage, dataset and model. It is exact where the prompts are known."""
    totals, bounded = [0.0, 0.0, 0.0], False
    for row in rows:
        prompt, reply, measured = _tokens(study, folder, row)
        price, tokens = study.models[row.model].price, (round(row.requests * prompt), round(row.requests * reply))
        price = price.in_batches() if price and study.models[row.model].batch else price
        cost = price.of(*tokens) if price else 0.0
        said = f": {'about' if measured else 'at most'} {_amounts(*tokens, cost)}" if row.requests else ""
        print(f"{row.requests:>12,}  {row.stage} {row.model} on {row.dataset}{said}")
        totals = [total + more for total, more in zip(totals, (*tokens, cost), strict=True)]
        bounded |= bool(row.requests) and not measured
    print(f"Requests still to make: at most {sum(row.requests for row in rows):,}")
    if totals[1]:
        print(f"Tokens: {_amounts(*totals)}")
    if bounded:
        print(
            "Where no reply has been bought with these settings, the figure is a bound: every reply is taken to reach "
            f"max_tokens, and a prompt to have {_PROMPT_TOKENS:,} tokens, plus any feedback or program that it quotes. "
            "Run a few tasks first, with `limit`, for an estimate from real replies."
        )
    for name, model in study.models.items():
        if model.declaration.uses_gpus and model.gpus:
            each = f", for each of {model.replicas} replicas" if model.replicas > 1 else ""
            print(f"{name} needs {gpus_of(model)} on one node{each}.")
    if weights := weights_gb(study.models):
        print(f"The weights take about {weights} GB, under HF_HOME.")


def _amounts(prompt_tokens: float, reply_tokens: float, cost: float) -> str:
    costing = f", cost {cost:,.{2 if cost >= 1 else 4}f}" if cost else ""
    return f"{prompt_tokens:,.0f} prompt and {reply_tokens:,.0f} reply tokens{costing}"


def _tokens(study: Study, folder: Folder, row: Estimate) -> tuple[float, float, bool]:
    """A request's tokens: the mean of what the stage has bought on the same terms, on this dataset if it can be."""
    stage, terms = row.stage.split()[0], _terms(study, row.model)
    # Earlier releases kept no terms, so there they are those of the run that finished last.
    unchanged = folder.finished.exists() and _terms(read_study(folder), row.model) == terms
    own: list[Usage] = [
        each
        for each in spent(folder.spending)
        if (each.purpose, each.model) == (stage, row.model) and (each.terms == terms or (unchanged and not each.terms))
    ]
    bought = [each for each in own if each.dataset == row.dataset] or own
    replies = folder.replies(row.dataset, row.model)
    if not bought and stage == "sampling" and unchanged and replies.exists():
        stored = (sample.reply for sample in read_view(replies, Sample) if not sample.reply.missing)
        bought = [Usage(dataset="", model="", purpose="").plus(r.prompt_tokens, r.reply_tokens, None) for r in stored]
    if any(each.requests and each.reply_tokens for each in bought):
        count = sum(each.requests for each in bought)
        return (
            sum(each.prompt_tokens for each in bought) / count,
            sum(each.reply_tokens for each in bought) / count,
            True,
        )
    longest = study.sampling_of(row.model).max_tokens
    return _PROMPT_TOKENS + (0 if stage == "sampling" else 2 * longest), longest, False


def _terms(study: Study, model: str) -> str | None:
    return terms_of(study.models[model], study.sampling_of(model).max_tokens) if model in study.models else None


def still_to_ask(study: Study, folder: Folder) -> Iterator[Estimate]:
    return map(Estimate._make, _count(study, folder))


def _count(study: Study, folder: Folder) -> Iterator[tuple[str, str, str, int]]:
    try:
        before = read_study(folder) if (folder.store / "replies").exists() else None
    except InputError:
        before = None
    store = Path(study.store) if study.store else folder.store
    before = before or (study if (store / "replies").exists() else None)  # another study may have paid
    with tempfile.TemporaryDirectory() as scratch:
        # The folder as the run will have it once the tasks are checked.
        future = Folder(Path(scratch))
        for dataset in dict.fromkeys(dataset for dataset, _ in study.asked):
            if before:
                tasks = list(_future_tasks(study, before, folder, dataset))
                write_view(future.tasks(dataset), tasks)
            count = len(tasks) if before else _size(study.datasets[dataset])
            # What an experiment asks may depend on verdicts.
            same_verdicts = (
                before is not None and before.execution == study.execution and all(t.time_limit for t in tasks)
            )
            models = [model for name, model in study.asked if name == dataset]
            for model in models:
                asking: dict[str, Any] = {
                    "tasks": future.tasks(dataset),
                    "store": store,
                    "dataset": dataset,
                    "prompts": study.prompts_of(model),
                }
                asking |= {"settings": study.models[model], "sampling": study.sampling_of(model)}
                each = study.sampling_of(model).programs + study.sampling_of(model).suites
                most = count * len(study.seeds) * each
                if before:
                    most = sampling.missing_samples(**asking, seeds=study.seeds)
                yield "sampling", dataset, model, most
                for experiment, settings in study.experiments:
                    requests, estimate = experiment.requests, experiment.part("estimate")
                    if requests and estimate and (dataset, model) in requests.pairs(study, settings):
                        still_hold = partial(_still_hold, study, before, folder, experiment.name)
                        job = Forecast(dataset, model, count, folder, asking, same_verdicts, still_hold)
                        yield requests.label, dataset, model, estimate.requests_left(study, settings, job)


def _size(dataset: Dataset) -> int:
    whole = (
        len(dataset.tasks)
        if dataset.tasks
        else BENCHMARKS[dataset.benchmark].size
        if dataset.benchmark
        else len(read_tasks(dataset, tested=False))
    )
    return min(whole, dataset.limit or whole)


def _future_tasks(study: Study, before: Study, folder: Folder, dataset: str) -> Iterator[Task]:
    """The tasks chosen, as the last run checked them wherever that still holds."""
    settings = study.datasets[dataset]
    views = (folder.source(dataset), folder.checked(dataset), folder.tasks(dataset))
    source, checked, kept = ({t.task_id: t for t in read_view(view, Task)} if view.exists() else {} for view in views)
    same_examples = dataset in before.datasets and before.datasets[dataset].examples == settings.examples
    chosen = [task for task in named_tasks(read_tasks(settings, study.scored), dataset, settings) if not task.left_out]
    given = study.given_examples(dataset)
    for task in chosen[: settings.limit]:
        known = source.get(task.task_id) == task and task.task_id in checked
        if known and checked[task.task_id].left_out and before.execution == study.execution:
            continue
        if not settings.examples:
            plain = checked[task.task_id] if known and task.task_id in kept else task
            yield with_given_examples(plain, given.get(task.task_id, []))
        elif known and same_examples and task.task_id in kept and task.task_id not in given:
            yield kept[task.task_id]
        else:
            # Its examples do not exist yet, so no stored reply may match.
            yield task.model_copy(update={"prompt": f"{task.prompt}\0", "head": f"{task.head}\0"})


def _still_hold(study: Study, before: Study | None, folder: Folder, experiment: str, views: list[Path]) -> bool:
    """Whether an experiment's views of the last run come from the samples and settings that the study has now."""
    sections = {"seeds", "datasets", "models", "sampling", "prompts", experiment}
    same_settings = before is not None and study.model_dump(include=sections) == before.model_dump(include=sections)
    if not same_settings or not all(map(Path.exists, views)):
        return False
    oldest = min(path.stat().st_mtime for path in views)
    current = folder.finished.exists() or folder.study.stat().st_mtime < oldest
    return current and all(path.stat().st_mtime < oldest for path in study.user_files)
