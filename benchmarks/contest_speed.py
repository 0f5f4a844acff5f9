"""Time a finished contest study's programs on their hidden tests, beside one `python` process for each test.

python benchmarks/contest_speed.py DIR [--every 5]

Both ways use all cores and the same sandbox, start from nothing, and stop at a program's first failure. Programs that
ran out of time or memory are left out, since they cost their limit either way. Exits 1 below five times as fast.
"""

import argparse
import sys
import time
from pathlib import Path

from crosstest.judge.runner import Runner
from crosstest.reading.opening import read_study
from crosstest.records.case_text import assertion_text
from crosstest.records.cells import Matrix
from crosstest.records.tasks import Task
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.store.cases import listed_cases

GOAL = 5
PLAIN = """
import pathlib, subprocess, sys

def run(tests):
    for source, given in tests:
        pathlib.Path("main.py").write_text(source)
        subprocess.run([sys.executable, "main.py"], input=given, text=True, capture_output=True)
"""


def tests_of(task, program, count):
    """A whole file and its standard input, for each of the first so many tests."""
    source, inputs = f"{task.preamble}\n{program}\n", listed_cases(task)[:count]
    if task.kind == "script":
        return [(source, each.input) for each in inputs]
    return [(f"{source}{assertion_text(task.entry_point, each)}\n", "") for each in inputs]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=5, help="take every Nth task")
    given = parser.parse_args()
    folder = Folder(given.folder)
    pair = read_study(folder).pairs[0]
    # The public examples are part of the hidden test, and are not run a second time as evidence.
    tasks = {task.task_id: task.model_copy(update={"public": []}) for task in read_view(folder.tasks(pair[0]), Task)}
    chosen = {
        matrix.task_id: {
            program: len(outcome.inputs.rstrip("s"))
            for program, outcome in zip(matrix.programs, matrix.hidden, strict=True)
            if outcome.verdict in ("passed", "failed", "error")
        }
        for matrix in list(read_view(folder.matrices(*pair), Matrix))[:: given.every]
    }
    jobs = [tests_of(tasks[name], *each) for name, programs in chosen.items() for each in programs.items()]

    start = time.monotonic()
    with Runner(None, Execution()) as runner:
        for future in [runner.matrix(tasks[name], 0, list(programs), []) for name, programs in chosen.items()]:
            future.result()
    ours, start = time.monotonic() - start, time.monotonic()
    plain = Task(task_id="plain", prompt="", entry_point="run", test="", time_limit=600)
    with Runner(None, Execution()) as runner:
        cells = [future.result()[0] for future in [runner.cells(plain, PLAIN, [f"run({job!r})"]) for job in jobs]]
    theirs = time.monotonic() - start
    assert all(cell.verdict == "passed" for cell in cells)
    print(f"{len(jobs):,} programs on {sum(map(len, jobs)):,} tests: {ours:.1f} s, against {theirs:.1f} s")
    print(f"crosstest is {theirs / ours:.1f} times as fast (goal: {GOAL})")
    return int(theirs < GOAL * ours)


if __name__ == "__main__":
    sys.exit(main())
