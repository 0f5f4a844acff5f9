"""Two models, or two datasets, side by side, paired by task."""

from collections.abc import Collection, Iterator

from crosstest.analysis.statistics import paired_difference
from crosstest.display.notes import missing_notes, pool_notes
from crosstest.display.text import counted, read_csv, visible
from crosstest.errors import InputError, suggest
from crosstest.reading.frames import Results
from crosstest.records.tasks import Pair, read_outlines
from crosstest.results.by_task import TaskMeans, add_pass_at_k, scored_matrices
from crosstest.results.selectors import StoredScores


def compare(
    results: Results, first: str, second: str, selector: str, k: int, dataset: str | None, model: str | None = None
) -> Iterator[str]:
    """The first's score less the second's: of two models on each dataset, or of each model on two datasets."""
    study = results.study
    selectors = dict.fromkeys(["random", *study.selection.built_in, *(name for _, name in study.selection.own)])
    of_datasets = first in study.datasets and not {first, second} <= study.models.keys()
    compared = ("dataset", study.datasets) if of_datasets else ("model", study.models)
    if first not in study.models and not of_datasets:
        known = [*study.models, *study.datasets]
        raise InputError(f"The study has no model {first!r}, and no such dataset. {suggest(first, known)}")
    for name, (noun, names) in (
        (second, compared),
        (selector, ("selector", selectors)),
        (dataset, ("dataset", study.datasets)),
        (model, ("model", study.models)),
    ):
        if name is not None and name not in names:
            raise InputError(f"The study has no {noun} {name!r}. {suggest(name, names)}")
    if dataset if of_datasets else model:
        raise InputError(f"{first} and {second} are the {compared[0]}s to compare. Remove --{compared[0]}.")
    if of_datasets:
        sides = {name: ((first, name), (second, name)) for name in study.models if model in (None, name)}
    else:
        sides = {name: ((name, first), (name, second)) for name in study.datasets if dataset in (None, name)}
    shared = {name: pairs for name, pairs in sides.items() if set(pairs) <= set(study.pairs)}
    if not shared:
        common = "with the same model" if of_datasets else "on the same dataset"
        raise InputError(f"{first} and {second} were not used {common}. Compare two that were.")
    scores = StoredScores(results.folder, study.selection.model_copy(update={"selectors": _with_random(results)}))
    for name, pairs in shared.items():
        a, b = (_by_task(results, scores, pair, selector, k) for pair in pairs)
        gaps = (a[selector, k] - b[selector, k]).dropna().round(12)
        if gaps.empty:
            yield f"{name}: no task has a {selector} score for both."
            continue
        found, means = paired_difference(gaps), [100 * side[selector, k][gaps.index].mean() for side in (a, b)]
        measure = f"pass@{k}" + f" with {selector}" * (selector != "random")
        yield f"{name}: {measure} on the {counted(found.tasks, 'task')} that both have"
        yield f"  {first}: {means[0]:.1f}   {second}: {means[1]:.1f}"
        yield (
            f"  Difference, {first} less {second}: {100 * found.value:+.1f} points, "
            f"95% interval [{100 * found.low:.1f}, {100 * found.high:.1f}], p = {found.p_value:.2g}"
        )
        yield from (f"  {visible(note)}" for note in _notes(results, pairs, gaps.index))
        for word, tasks in (("won", gaps[gaps > 0]), ("lost", gaps[gaps < 0])):
            ordered = tasks.abs().sort_values(ascending=False, kind="stable").index
            yield visible(
                f"  {first} {word} {counted(len(tasks), 'task')}{': ' * bool(len(tasks))}{', '.join(ordered)}"
            )
        yield f"  They tied on {counted(int((gaps == 0).sum()), 'task')}."


def _notes(results: Results, pairs: tuple[Pair, Pair], task_ids: Collection[str]) -> Iterator[str]:
    for table, notes in (("usage", missing_notes), ("replies", pool_notes)):
        rows = read_csv(path) if (path := results.folder.table(table)).exists() else []
        yield from notes(row for row in rows if (row["dataset"], row["model"]) in pairs)
    for dataset in [dataset for dataset, _ in pairs] if pairs[0][0] != pairs[1][0] else ():
        tasks = (task for task in read_outlines(results.folder.tasks(dataset)) if task.task_id in task_ids)
        if seen := sum(any(example.overlaps_hidden_test for example in task.examples) for task in tasks):
            yield f"In {dataset}, an example overlaps the hidden test of {counted(seen, 'task')}."


def _with_random(results: Results) -> list[str] | None:
    listed = results.study.selection.selectors
    return listed and [*listed, "random"]


def _by_task(results: Results, scores: StoredScores, pair: tuple[str, str], selector: str, k: int) -> TaskMeans:
    means = TaskMeans()
    for matrix in scored_matrices(results.folder.matrices(*pair)):
        add_pass_at_k(means, matrix, {name: s for name, s in scores.of(pair, matrix).items() if name == selector}, [k])
    return means
