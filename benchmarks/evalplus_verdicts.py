"""Compare our verdicts on all 16,400 CodeGen-16B programs with EvalPlus's. It takes about 30 minutes on two cores.

python benchmarks/evalplus_verdicts.py --peer COMMAND

COMMAND is as for against_evalplus.py. To save time, programs with the same syntax tree are run once, those that do not
parse count as failed on both sides, and crosstest stops at a program's first failure, which changes no verdict.
"""

import argparse
import json
import shlex
import subprocess
from collections import Counter
from pathlib import Path

from against_evalplus import codegen

from crosstest.datasets.settings import Dataset
from crosstest.extraction.programs import extract_program
from crosstest.judge.runner import Runner
from crosstest.judge.trees import tree_key
from crosstest.pipeline.check_references import check_references
from crosstest.pipeline.load_tasks import load_tasks
from crosstest.records.tasks import Task
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.syntax.parsing import parse

NAME = "humaneval-plus"


def main(peer, out):
    folder, settings, copies, texts = Folder(out), Dataset(benchmark=NAME), Counter(), {}
    for task_id, code in codegen(100):
        copies[task_id, texts.setdefault((task_id, tree_key(code)), code)] += 1
    load_tasks(folder.source(NAME), NAME, settings)
    check_references(folder.source(NAME), [], folder.checked(NAME), folder.store, NAME, settings, Execution())
    ours = {}
    with Runner(folder.store, Execution()) as runner:
        jobs = []
        for task in read_view(folder.checked(NAME), Task):
            codes = [code for task_id, code in copies if task_id == task.task_id]
            programs = [extract_program(task, code, "solution") for code in codes]
            jobs.append((codes, runner.matrix(task.with_test(first_failure=True), 0, programs, [])))
        for codes, job in jobs:
            ours |= {(job.result().task_id, code): each for code, each in zip(codes, job.result().hidden, strict=True)}

    samples, results = out / "samples.jsonl", out / "evalplus.json"
    if not results.exists():
        rows = ({"task_id": task_id, "solution": code} for task_id, code in copies if parse(code))
        samples.write_text("".join(json.dumps(row) + "\n" for row in rows))
        subprocess.run([*peer, "humaneval", samples, results], check=True)
    theirs = {
        (task_id, row["solution"]): (row["base_status"], row["plus_status"])
        for task_id, rows in json.loads(results.read_text())["eval"].items()
        for row in rows
    }
    differing = [key for key in copies if ours[key].passed != (theirs.get(key) == ("pass", "pass"))]
    for key in differing:
        said = f"ours {ours[key].verdict}, theirs {theirs.get(key, 'does not parse')}. {ours[key].message}"
        print(f"{key[0]}, {copies[key]} of its samples, ending in {key[1][-80:]!r}: {said}")
    passing = sum(copies[key] for key in copies if ours[key].passed)
    print(f"{sum(map(copies.get, differing))} of {copies.total():,} verdicts differ. {passing:,} pass here.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", type=shlex.split, required=True, metavar="COMMAND")
    parser.add_argument("--out", type=Path, default=Path("results/evalplus-verdicts"))
    given = parser.parse_args()
    main(given.peer, given.out.absolute())
