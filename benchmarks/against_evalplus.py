"""Time `crosstest eval` beside EvalPlus, each from an empty store and cache, and list the verdicts that differ.

python benchmarks/against_evalplus.py --peer COMMAND WORK...

WORK is a number of CodeGen-16B's programs for each HumanEval+ task, `right` for five copies of each reference, or
`mbpp` for each MBPP+ reference and one wrong variant of it.
COMMAND is called with `humaneval` or `mbpp`, a samples file, and the file to write EvalPlus's results
to. EvalPlus has no sandbox, so COMMAND must start it in one, and must print the seconds that it took on its last line.
"""

import argparse
import ast
import json
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from crosstest.datasets.downloads import locate
from crosstest.datasets.samples import read_entries
from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.extraction.continuations import cut
from crosstest.study.file import find_study, load_study
from crosstest.system.files import cache_folder

CROSSTEST = Path(sys.executable).with_name("crosstest")
OPPOSITES = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Eq: ast.NotEq, ast.Lt: ast.Gt, ast.Gt: ast.Lt}


def codegen(count: int) -> list[tuple[str, str]]:
    study = load_study(find_study("codet"))
    tasks = {task.task_id: task for task in read_tasks(study.datasets["humaneval"])}
    entries = read_entries(locate(str(study.models["codegen-16b"].samples)), "program", {"": list(tasks.values())})
    rows = ((entry.task_ids[""], text) for entry in entries for text in entry.texts[:count])
    return [(task_id, tasks[task_id].prompt + cut(text)) for task_id, text in rows]


def right() -> list[tuple[str, str]]:
    """As from a strong model. Each has a constant of its own, so that no two share their verdicts."""
    tasks = read_tasks(Dataset(benchmark="humaneval-plus"))
    return [(task.task_id, f"{task.reference}\nCOPY = {copy}\n") for task in tasks for copy in range(5)]


def spoilt(reference: str) -> str:
    """With its first operator replaced by another, or else with a `return` that gives nothing."""
    tree = ast.parse(reference)
    for node in ast.walk(tree):
        if isinstance(node, ast.BinOp) and type(node.op) in OPPOSITES:
            node.op = OPPOSITES[type(node.op)]()
            break
        if isinstance(node, ast.Compare) and type(node.ops[0]) in OPPOSITES:
            node.ops[0] = OPPOSITES[type(node.ops[0])]()
            break
    else:
        next(node for node in ast.walk(tree) if isinstance(node, ast.Return)).value = None
    return ast.unparse(tree)


def mbpp() -> list[tuple[str, str]]:
    tasks = read_tasks(Dataset(benchmark="mbpp-plus"))
    return [(task.task_id, code) for task in tasks for code in (task.reference, spoilt(task.reference))]


def compare(work: str, peer: list[str], out: Path) -> None:
    name, rows = (
        ("mbpp", mbpp()) if work == "mbpp" else ("humaneval", right() if work == "right" else codegen(int(work)))
    )
    samples, theirs, folder = (out / f"{work}{suffix}" for suffix in (".jsonl", "-evalplus.json", ""))
    samples.write_text("".join(json.dumps({"task_id": task_id, "solution": code}) + "\n" for task_id, code in rows))
    for old in (folder, cache_folder() / "references"):
        shutil.rmtree(old, ignore_errors=True)
    start = time.monotonic()
    command = [CROSSTEST, "eval", "--tasks", f"{name}-plus", "--samples", samples, "--out", folder]
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.monotonic() - start
    files = [path.stat().st_size for path in (folder / "store").rglob("*") if path.is_file()]
    print(f"{work}: {len(rows):,} programs in {seconds:.1f} s; {sum(files) / 1e6:.1f} MB in {len(files)} store files")
    if peer:
        said = subprocess.run([*peer, name, samples, theirs], check=True, capture_output=True, text=True).stdout
        other = float(said.split()[-1])
        print(f"EvalPlus took {other:.1f} s, so crosstest is {other / seconds:.2f} times as fast", flush=True)
        subprocess.run([CROSSTEST, "diff", folder, theirs], check=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("works", nargs="+", metavar="WORK")
    parser.add_argument("--peer", type=shlex.split, default=[], metavar="COMMAND")
    parser.add_argument("--out", type=Path, default=Path("results/against-evalplus"))
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    for each in given.works:
        compare(each, given.peer, given.out.absolute())
