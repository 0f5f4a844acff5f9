"""How busy the workers are in HumanEval+'s reference check, and how long more of them would take.

python benchmarks/workers.py

The check is run for real on this machine's cores. The time that each task keeps a worker is recorded, and
the tasks are then dealt out to 16 and 64 workers, in the file's order and in crosstest's.
"""

import heapq
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.judge.rows import Rows
from crosstest.judge.runner import Runner
from crosstest.pipeline.check_references import check_task, likely_work
from crosstest.sandbox.settings import Execution
from crosstest.system.files import allocated_cores

BUSY: Counter[str] = Counter()  # seconds of a worker, by task
run_row = Rows.run


def timed_row(rows, cases, *arguments):
    start = time.monotonic()
    cells = run_row(rows, cases, *arguments)
    BUSY[cases.task.task_id] += time.monotonic() - start
    return cells


def simulated(tasks, workers):
    """A task's steps follow one another, so each task goes whole to the worker that is free first."""
    free_at = [0.0] * workers
    for task in tasks:
        heapq.heapreplace(free_at, free_at[0] + BUSY[task.task_id])
    return max(free_at)


if __name__ == "__main__":
    Rows.run = timed_row
    in_file = read_tasks(Dataset(benchmark="humaneval-plus"))
    ours, cores, start = sorted(in_file, key=likely_work, reverse=True), allocated_cores(), time.monotonic()
    with ThreadPoolExecutor(4 * cores) as threads, Runner(None, Execution()) as runner:
        list(threads.map(lambda task: check_task(runner, task, Execution()), ours))
    seconds = time.monotonic() - start
    print(f"{cores} workers: {seconds:.1f} s, busy {BUSY.total() / cores / seconds:.0%} of it")
    print(f"The slowest task takes {max(BUSY.values()):.1f} s")
    for workers in (16, 64):
        print(f"{workers} workers: {simulated(ours, workers):.1f} s, or {simulated(in_file, workers):.1f} s unsorted")
