"""A typical Qiskit cell, with Qiskit imported once, against one pytest process a cell. The goal is 15 times faster.

python benchmarks/qiskit_cells.py [--every 7]

A cell is a reference against its hidden test. Both ways run one at a time, in the same image and sandbox, and the
figure is the ratio of the median wall times. Exits 1 if the goal is missed, or if a cell hangs.
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.judge.runner import Runner
from crosstest.records.cells import Verdict
from crosstest.records.tasks import Task
from crosstest.sandbox.containers.images import ensure_image
from crosstest.sandbox.containers.launchers import launch
from crosstest.sandbox.settings import Execution

GOAL = 15

ONE_PROCESS_A_CELL = """
import json, pathlib, subprocess, sys, time
for line in sys.stdin:
    pathlib.Path("test_cell.py").write_text(json.loads(line))
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", "pytest", "-qx", "test_cell.py"], capture_output=True)
    print(json.dumps([time.perf_counter() - start, done.returncode == 0]), flush=True)
"""


def forked(tasks: list[Task], store: Path) -> list[tuple[float, bool]]:
    results = []
    with Runner(store, Execution(time_limit=180), workers=1) as runner:
        start = time.perf_counter()
        runner.cells(tasks[0], tasks[0].reference or "", ["assert True"]).result()
        print(f"Starting the container and importing Qiskit, once: {time.perf_counter() - start:.2f} s")
        for task in tasks:
            start = time.perf_counter()
            [cell] = runner.hidden(task, task.reference or "").result()
            results.append((time.perf_counter() - start, cell.verdict is Verdict.PASSED))
            if cell.verdict is Verdict.TIMEOUT:
                sys.exit(f"{task.task_id} hung")
    return results


def one_process_a_cell(tasks: list[Task], folder: Path) -> list[tuple[float, bool]]:
    (folder / "__main__.py").write_text(ONE_PROCESS_A_CELL)
    folder.chmod(0o755)
    files = []
    for task in tasks:
        definitions, _, call = task.test.rstrip().rpartition("\n")
        files.append(f"{task.reference}\n{definitions}\n\ndef test_cell():\n    {call}\n")
    with launch(ensure_image("qiskit"), Execution(), folder) as container:
        output, _ = container.communicate("".join(json.dumps(file) + "\n" for file in files).encode())
    return [tuple(json.loads(line)) for line in output.splitlines()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=7, help="use one task in so many")
    tasks = [task for task in read_tasks(Dataset(benchmark="qiskit-sim")) if task.left_out is None]
    tasks = tasks[:: parser.parse_args().every]
    ensure_image("qiskit")
    with tempfile.TemporaryDirectory() as store, tempfile.TemporaryDirectory() as harness:
        ways = {"crosstest": forked(tasks, Path(store)), "pytest process": one_process_a_cell(tasks, Path(harness))}
    medians = []
    for name, results in ways.items():
        seconds, passed = zip(*results, strict=True)
        medians.append(median(seconds))
        print(f"{name}: median {medians[-1]:.3f} s, total {sum(seconds):.1f} s, {sum(passed)} of {len(tasks)} passed")
    ratio = medians[1] / medians[0]
    print(f"The median cell is {ratio:.1f} times faster (goal: {GOAL})")
    return 0 if ratio >= GOAL else 1


if __name__ == "__main__":
    sys.exit(main())
