"""Run a finished `codet` study's cells in another way, and explain each difference. Exits 1 if one is unexplained.

crosstest run codet && python benchmarks/same_verdicts.py results/codet MODE [--every N] [--store DIR]

case: every cell with `isolation: case`. load: the hidden test, while other processes keep every core busy.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

from execution import CODET, load

from crosstest.judge.runner import Runner
from crosstest.records.cells import Cell, Matrix
from crosstest.records.tasks import Task
from crosstest.results.folder import Folder
from crosstest.system.files import allocated_cores
from crosstest.system.progress import progress

LIMIT = 0.1
Job = tuple[Task, str, list[str]]  # the case "" stands for the hidden test


def start(runner: Runner, task: Task, program: str, cases: list[str]) -> Future[list[Cell]]:
    return runner.hidden(task, program) if cases == [""] else runner.cells(task, program, cases)


def explain(task: Task, program: str, case: str, cells: tuple[Cell, Cell], tries: list[Runner]) -> str:
    """Runs the cell several times more, with ten times the limit."""
    patient = task.model_copy(update={"time_limit": 10 * LIMIT})
    again = [start(runner, patient, program, [case]).result()[0] for runner in tries]
    if any(cell.verdict == "timeout" for cell in cells):
        seconds = [cell.seconds for cell in (*cells, *again) if cell.verdict != "timeout"]
        if any(LIMIT / 2 <= each <= 2 * LIMIT for each in seconds):
            return "within a factor of two of the limit"
    return "random" if len({(cell.verdict, cell.output) for cell in again}) > 1 else "UNEXPLAINED"


def jobs_of(task: Task, matrix: Matrix, with_cases: bool) -> Iterator[Job]:
    for program in dict.fromkeys(matrix.programs):
        yield task, program, [""]
        if with_cases and matrix.cases:
            yield task, program, matrix.cases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("mode", choices=["case", "load"])
    parser.add_argument("--every", type=int, default=1, help="take every Nth task")
    parser.add_argument("--store", type=Path, help="keep the cells here, so that a second start goes on from the first")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    jobs = [job for pair in load(given.folder, given.every) for job in jobs_of(*pair, given.mode == "case")]
    apart = CODET.model_copy(update={"isolation": "case"})
    counts: Counter[str] = Counter()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        stack.callback(lambda: print(*(f"{count:9,} {label}" for label, count in counts.items()), sep="\n"))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for _ in range(2 * allocated_cores() if given.mode == "load" else 0):
            hog = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(hog.kill)
        first = stack.enter_context(Runner(Folder(given.folder).store, CODET, 1, offline=True))
        execution = apart if given.mode == "case" else CODET
        second = stack.enter_context(Runner(given.store or scratch / "store", execution, given.workers))
        tries = [stack.enter_context(Runner(scratch / str(number), apart, 1)) for number in range(4)]
        advance = stack.enter_context(progress("Running again", sum(len(job[2]) for job in jobs)))
        futures = deque(start(second, *job) for job in jobs)
        for task, program, cases in jobs:
            before, after = start(first, task, program, cases).result(), futures.popleft().result()
            for case, old, new in zip(cases, before, after, strict=True):
                counts["generated cells" if case else "hidden tests"] += 1
                if (old.verdict, old.output) != (new.verdict, new.output):
                    what = "verdicts" if old.verdict != new.verdict else "outputs"
                    why = explain(task, program, case, (old, new), tries)
                    counts[f"{what} differ: {why}"] += 1
                    both = f"{old.verdict} in {old.seconds:.3f} s, then {new.verdict} in {new.seconds:.3f} s"
                    print(f"{task.task_id} {case[:60] or 'hidden test'!r}: {both}; {what}: {why}", flush=True)
            advance(len(cases))
    return int(any("UNEXPLAINED" in label for label in counts))


if __name__ == "__main__":
    sys.exit(main())
