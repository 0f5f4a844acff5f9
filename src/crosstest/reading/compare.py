"""Two models side by side, paired by task."""

from collections.abc import Iterator

from crosstest.analysis.statistics import paired_difference
from crosstest.display.notes import missing_notes, pool_notes
from crosstest.display.text import counted, read_csv, visible
from crosstest.errors import InputError, suggest
from crosstest.reading.frames import Results
from crosstest.results.by_task import TaskMeans, add_pass_at_k, scored_matrices
from crosstest.results.selectors import StoredScores


def compare(results: Results, first: str, second: str, selector: str, k: int, dataset: str | None) -> Iterator[str]:
    """Lines that give the first model's score less the second's, on each dataset that both were used on."""
    study = results.study
    selectors = dict.fromkeys(["random", *study.selection.built_in, *(name for _, name in study.selection.own)])
    for noun, name, known in (
        ("model", first, study.models),
        ("model", second, study.models),
        ("selector", selector, selectors),
        ("dataset", dataset, study.datasets),
    ):
        if name is not None and name not in known:
            raise InputError(f"The study has no {noun} {name!r}. {suggest(name, known)}")
    shared = [
        name for name in study.datasets_of(first) if name in study.datasets_of(second) and dataset in (None, name)
    ]
    if not shared:
        raise InputError(f"{first} and {second} were not used on the same dataset. Compare two that were.")
    scores = StoredScores(results.folder, study.selection.model_copy(update={"selectors": _with_random(results)}))
    for name in shared:
        a, b = (_by_task(results, scores, (name, model), selector, k) for model in (first, second))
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
        yield from (f"  {visible(note)}" for note in _notes(results, name, (first, second)))
        for word, tasks in (("won", gaps[gaps > 0]), ("lost", gaps[gaps < 0])):
            ordered = tasks.abs().sort_values(ascending=False, kind="stable").index
            yield visible(
                f"  {first} {word} {counted(len(tasks), 'task')}{': ' * bool(len(tasks))}{', '.join(ordered)}"
            )
        yield f"  They tied on {counted(int((gaps == 0).sum()), 'task')}."


def _notes(results: Results, dataset: str, models: tuple[str, str]) -> Iterator[str]:
    for table, notes in (("usage", missing_notes), ("replies", pool_notes)):
        rows = read_csv(path) if (path := results.folder.table(table)).exists() else []
        yield from notes(row for row in rows if row["dataset"] == dataset and row["model"] in models)


def _with_random(results: Results) -> list[str] | None:
    listed = results.study.selection.selectors
    return listed and [*listed, "random"]


def _by_task(results: Results, scores: StoredScores, pair: tuple[str, str], selector: str, k: int) -> TaskMeans:
    means = TaskMeans()
    for matrix in scored_matrices(results.folder.matrices(*pair)):
        add_pass_at_k(means, matrix, {name: s for name, s in scores.of(pair, matrix).items() if name == selector}, [k])
    return means
