"""Run the reference check of every benchmark, or of those named, and print the table of docs/benchmarks.md.

python benchmarks/references.py [--out results/references] [BENCHMARK...]

Each benchmark goes through `crosstest eval` with its references as the samples. So each kept reference must also
come through extraction, and pass within its own time limit. Exits 1 if one does not, or if too few tasks are kept.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.records.tasks import NEEDS_NETWORK, Task
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.system.rows import read_rows

MUST_KEEP = {
    "starter": 20,
    "humaneval": 164,
    "humaneval-plus": 164,
    "mbpp": 495,
    "mbpp-sanitized": 255,
    "mbpp-plus": 375,
    "leetcode": 226,
    "odex": 410,
    "qiskit-sim": 141,
    "bigcodebench-hard": 139,
    "bigcodebench": 1000,
}


def check(benchmark: str, folder: Folder) -> tuple[str, list[str], bool]:
    """The table's row, a line for each loss, and whether all is well."""
    samples = folder.root.with_suffix(".jsonl")
    samples.parent.mkdir(parents=True, exist_ok=True)
    rows = ({"task_id": task.task_id, "solution": task.reference} for task in read_tasks(Dataset(benchmark=benchmark)))
    samples.write_text("".join(json.dumps(row) + "\n" for row in rows))
    program = Path(sys.executable).with_name("crosstest")
    command: list[str | Path] = [program, "eval", "--tasks", benchmark, "--samples", samples]
    if subprocess.run([*command, "--out", folder.root], stdout=sys.stderr).returncode:
        return f"| `{benchmark}` | failed | | | |", [], False

    tasks = list(read_view(folder.checked(benchmark), Task))
    by_id = sum(task.left_out == NEEDS_NETWORK for task in tasks)
    lost = [f"{task.task_id}: {task.left_out}" for task in tasks if task.left_out not in (None, NEEDS_NETWORK)]
    kept = len(tasks) - by_id - len(lost)
    scored = (row.fields for row in read_rows(folder.samples(benchmark, "samples")))
    failed = [f"{row['task_id']}: kept, but as a sample {row['result']}" for row in scored if row["passed"] is False]
    row = f"| `{benchmark}` | {len(tasks)} | {by_id} | {len(lost)} | {kept} |"
    return row, lost + failed, kept >= MUST_KEEP[benchmark] and not failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmarks", nargs="*", metavar="BENCHMARK")
    parser.add_argument("--out", type=Path, default=Path("results/references"))
    arguments = parser.parse_args()
    if unknown := set(arguments.benchmarks) - set(MUST_KEEP):
        parser.error(f"unknown benchmark {unknown.pop()}; choose from {', '.join(MUST_KEEP)}")
    results = [check(name, Folder(arguments.out / name)) for name in arguments.benchmarks or MUST_KEEP]
    print("| Benchmark | Tasks | Need a network | Lost | Kept |\n|---|--:|--:|--:|--:|")
    print(*(row for row, _, _ in results), "", *(line for _, lines, _ in results for line in lines), sep="\n")
    return int(not all(well for _, _, well in results))


if __name__ == "__main__":
    sys.exit(main())
