"""The tasks that a study keeps, with worked examples if it asks for them. See docs/examples.md."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crosstest.datasets.settings import Examples
from crosstest.pipeline.add_examples.prompt_text import with_examples, with_given_examples
from crosstest.records.tasks import Example, Task, read_outlines
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution
from crosstest.system.files import allocated_cores, replacing
from crosstest.system.progress import progress


def add_examples(
    checked: Path,
    tasks: Path,
    store: Path,
    dataset: str,
    examples: Examples | None,
    execution: Execution,
    given: dict[str, list[Example]] | None = None,
) -> None:
    """`given` has examples that need no finding, by task id."""
    if examples is None and not given:
        with checked.open("rb") as lines, replacing(tasks) as file:
            file.writelines(line for line, task in zip(lines, read_outlines(checked), strict=True) if not task.left_out)
        return
    kept = [task for task in read_view(checked, Task) if task.left_out is None]
    if examples:
        kept = _with_examples(store, dataset, kept, examples, execution)
    write_view(tasks, (with_given_examples(task, (given or {}).get(task.task_id, [])) for task in kept))


def _with_examples(
    store: Path, dataset: str, tasks: list[Task], settings: Examples, execution: Execution
) -> list[Task]:
    from crosstest.judge.runner import Runner
    from crosstest.pipeline.add_examples.search import find_examples

    done = []
    threads = ThreadPoolExecutor(2 * allocated_cores())
    try:
        with Runner(store, execution) as runner, progress(f"Examples for {dataset}", len(tasks)) as advance:
            found = threads.map(lambda task: find_examples(runner, task, settings), tasks)
            for task, examples in zip(tasks, found, strict=True):
                done.append(with_examples(task, examples))
                advance(1)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    return done
