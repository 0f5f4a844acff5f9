"""Time execution alone, from an empty store, on the programs and cases of a finished `codet` study.

crosstest run codet && python benchmarks/execution.py results/codet MODE [--every N]

codet: its own settings. default: crosstest's default settings. hidden: only the hidden test.
tenfold: once, then with ten variants of each program. pytest: beside one pytest process a cell.
"""

import argparse
import os
import random
import resource
import tempfile
import time
from pathlib import Path

from crosstest.judge.runner import Runner
from crosstest.pipeline.execute import execute
from crosstest.records.cells import Matrix
from crosstest.records.replies import Program, Suite
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution

PAIR = "humaneval", "codegen-16b"
CODET = Execution(time_limit=0.1, give_up_after=None)
PYTEST = """
import subprocess, sys

def run(source):
    with open("test_cell.py", "w") as file:
        file.write(source)
    subprocess.run([sys.executable, "-m", "pytest", "-q", "test_cell.py"], timeout=20)
"""


def load(root: Path, every: int = 1) -> list[tuple[Task, Matrix]]:
    folder = Folder(root)
    tasks = {task.task_id: task for task in read_view(folder.tasks(PAIR[0]), Task)}
    return [(tasks[matrix.task_id], matrix) for matrix in read_view(folder.matrices(*PAIR), Matrix)][::every]


def timed(label: str, study: list[tuple[Task, Matrix]], execution: Execution, copies: int = 1) -> tuple[float, int]:
    """Seconds and distinct cells. A variant ends in a statement of its own, so it shares no verdict."""
    with tempfile.TemporaryDirectory() as name:
        folder = Folder(Path(name))
        write_view(folder.tasks(PAIR[0]), [task for task, _ in study])
        write_view(
            folder.programs(*PAIR),
            (
                Program(task_id=task.task_id, seed=0, index=index, code=code + f"\nvariant = {copy}\n" * bool(copy))
                for task, matrix in study
                for copy in range(copies)
                for index, code in enumerate(matrix.programs)
            ),
        )
        write_view(
            folder.suites(*PAIR),
            (
                Suite(task_id=task.task_id, seed=0, index=index, cases=[matrix.cases[at] for at in suite])
                for task, matrix in study
                for index, suite in enumerate(matrix.suites)
            ),
        )
        before = os.times()
        views = folder.tasks(PAIR[0]), folder.programs(*PAIR), folder.suites(*PAIR), folder.shard(*PAIR, 0, 1)
        execute(*views, folder.store, *PAIR, 0, 1, execution)
        user, system, *children, wall = (after - start for start, after in zip(before, os.times(), strict=True))
        correct = sum(each.passed for matrix in read_view(folder.shard(*PAIR, 0, 1), Matrix) for each in matrix.hidden)
    samples = copies * sum(len(matrix.programs) for _, matrix in study)
    cells = copies * sum(len(set(matrix.programs)) * len(matrix.cases) for _, matrix in study)
    host, largest = (
        resource.getrusage(who).ru_maxrss >> 10 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(f"{label}: {len(study)} tasks, {samples:,} samples ({correct:,} correct), {cells:,} distinct cells")
    print(f"  {wall:.1f} s: {cells / wall:,.0f} cells and {samples / wall:,.0f} samples a second")
    print(f"  CPU: {user + system:.1f} s on the host, {sum(children):.1f} s in the sandbox")
    print(f"  peak memory: {host} MB on the host, {largest} MB in the largest process of the sandbox")
    return wall, cells


def pytest_rate(study: list[tuple[Task, Matrix]], count: int = 60) -> float:
    """Cells a second, on all cores and in the same sandbox. Cells that time out are left out, in pytest's favour."""
    draw, sources = random.Random(0), []
    while len(sources) < count:
        _, matrix = draw.choice([pair for pair in study if pair[1].cases])
        row, column = draw.randrange(len(matrix.programs)), draw.randrange(len(matrix.cases))
        if matrix.verdicts[row][column] != "t" and "\n" not in matrix.cases[column]:
            sources.append(f"{matrix.programs[row]}\n\ndef test_cell():\n    {matrix.cases[column]}\n")
    task = Task(task_id="pytest", prompt="", entry_point="run", test="", time_limit=60)
    with tempfile.TemporaryDirectory() as store, Runner(Path(store), CODET) as runner:
        runner.cells(task, PYTEST, ["run('')"]).result()
        start = time.monotonic()
        jobs = [runner.cells(task, f"{PYTEST}\ncell = {at}", [f"run({text!r})"]) for at, text in enumerate(sources)]
        seconds = sum(job.result()[0].seconds for job in jobs)
        rate = count / (time.monotonic() - start)
    print(f"one pytest process a cell: {rate:.1f} cells a second, {seconds / count:.2f} CPU seconds each")
    return rate


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("mode", choices=["codet", "default", "hidden", "tenfold", "pytest"])
    parser.add_argument("--every", type=int, help="take every Nth task; by default all, or 10 for tenfold and pytest")
    given = parser.parse_args()
    study = load(given.folder, given.every or (10 if given.mode in ("tenfold", "pytest") else 1))
    if given.mode in ("default", "hidden"):  # `auto` comes to 1 s on every HumanEval task
        study = [(task.model_copy(update={"time_limit": 1.0}), matrix) for task, matrix in study]
    if given.mode == "hidden":
        study = [(task, matrix.model_copy(update={"cases": [], "suites": []})) for task, matrix in study]
    seconds, cells = timed(given.mode, study, Execution() if given.mode in ("default", "hidden") else CODET)
    if given.mode == "tenfold":
        print(f"ten times the cells took {timed('ten variants', study, CODET, 10)[0] / seconds:.1f} times as long")
    if given.mode == "pytest":
        print(f"crosstest is {cells / seconds / pytest_rate(study):,.0f} times as fast")


if __name__ == "__main__":
    main()
