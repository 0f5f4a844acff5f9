"""Each program with its verdict, in a file that other tools read."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from crosstest.extraction.programs import standalone
from crosstest.records.cells import Matrix, Outcome, Verdict
from crosstest.records.replies import Program, Sample
from crosstest.records.tasks import read_outlines
from crosstest.records.views import read_view
from crosstest.system.files import replacing


def export_samples(checked: Path, replies: Path, programs: Path, matrices: Path, samples: Path) -> None:
    tasks = {task.task_id: task for task in read_outlines(checked)}
    outcomes = {(matrix.task_id, matrix.seed): iter(matrix.hidden) for matrix in read_view(matrices, Matrix)}
    pools = [(program.task_id, program.seed, program.missing) for program in read_view(programs, Program)]
    several_seeds = len({seed for _, seed, _ in pools}) > 1
    missing = Counter((task_id, seed) for task_id, seed, is_missing in pools if is_missing)
    sampled = (sample for sample in read_view(replies, Sample) if sample.kind == "program")
    with replacing(samples) as file:
        for sample, program in zip(sampled, read_view(programs, Program), strict=True):
            if program.missing:  # any row would be a wrong answer to the tools that read this file
                continue
            task, code = tasks.get(sample.task_id), program.code
            if task and not (sample.form == "solution" and code == sample.reply.text):
                code = standalone(task, code)
            row: dict[str, Any] = {"task_id": sample.task_id, "solution": code}
            if judged := outcomes.get((sample.task_id, sample.seed)):
                row |= _judged(next(judged))
            else:
                reason = task.left_out if task and task.left_out else "the study does not use this task"
                row |= {"passed": None, "verdict": None, "result": f"left out: {reason}"}
            if several_seeds:
                row["seed"] = sample.seed
            if missing:
                row["missing"] = missing[sample.task_id, sample.seed]
            for key, value in sample.extra.items():
                while key in row or key in ("seed", "missing"):
                    key = f"imported_{key}"
                row[key] = value
            file.write(json.dumps(row).encode() + b"\n")


def _judged(outcome: Outcome) -> dict[str, Any]:
    # `result` is worded as human-eval words it, for the scripts that read it.
    results = {Verdict.PASSED: "passed", Verdict.TIMEOUT: "timed out"}
    result = results.get(outcome.verdict, f"failed: {outcome.message or outcome.verdict}")
    fields: dict[str, Any] = {"passed": outcome.passed, "verdict": outcome.verdict, "result": result}
    if outcome.official is not None:
        fields["official"] = outcome.official
    if outcome.base_passed is not None:
        fields |= {"base_passed": outcome.base_passed, "extra_share": outcome.extra_share}
        fields["extra_share_is_lower_bound"] = outcome.cut_short
    return fields
