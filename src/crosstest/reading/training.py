"""A finished study's programs as data to train on, in TRL's layouts. See docs/library.md."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from crosstest.errors import InputError
from crosstest.experiments import EXPERIMENTS
from crosstest.extraction.programs import standalone
from crosstest.generation.questions import task_prompt
from crosstest.judge.trees import tree_key
from crosstest.reading.frames import Results
from crosstest.records.pools import SamplePool
from crosstest.records.tasks import Task, read_outlines
from crosstest.records.views import read_view
from crosstest.system.files import digest, file_sha256, replacing, write_text

VERIFIED, PAIRS = "verified.jsonl", "pairs.jsonl"
# A user's own training files have the same fields as ours, so only their digests tell them apart.
_WRITTEN = ".crosstest-training.json"


@dataclass
class _Answers:
    """The programs for one prompt, by their syntax tree."""

    task: Task
    passing: dict[str, str] = field(default_factory=dict)
    rejected: dict[str, str] = field(default_factory=dict)
    failing: set[str] = field(default_factory=set)


def check_folder(folder: Path) -> None:
    written = {}
    with suppress(OSError, ValueError, TypeError):
        written = dict(json.loads((folder / _WRITTEN).read_bytes()))
    for name in (VERIFIED, PAIRS):
        if (path := folder / name).exists() and not (path.is_file() and written.get(name) == file_sha256(path)):
            raise InputError(
                f"{path} is not as crosstest wrote it, and would be overwritten. Move it, or name another folder."
            )


def write_training(results: Results, folder: Path) -> dict[Path, int]:
    """The files, and the number of rows in each."""
    check_folder(folder)
    counts = {folder / VERIFIED: 0, folder / PAIRS: 0}
    with replacing(folder / VERIFIED) as verified, replacing(folder / PAIRS) as pairs:
        for prompt, answers in _by_prompt(results):
            both = answers.failing & answers.passing.keys()  # a verdict that varies verifies nothing
            passing, rejected = (_replies(answers.task, each, both) for each in (answers.passing, answers.rejected))
            for reply in passing:
                verified.write(_line(prompt=prompt, completion=reply))
            for chosen, other in zip(passing, rejected, strict=False):
                pairs.write(_line(prompt=prompt, chosen=chosen, rejected=other))
            counts[folder / VERIFIED] += len(passing)
            counts[folder / PAIRS] += min(len(passing), len(rejected))
    write_text(folder / _WRITTEN, json.dumps({path.name: file_sha256(path) for path in counts}))
    return counts


def _by_prompt(results: Results) -> Iterator[tuple[str, _Answers]]:
    """Models that were given the same prompt share their programs."""
    study, rules = results.study, [part for each in EXPERIMENTS if (part := each.part("training"))]
    for dataset in study.datasets:
        tasks = {task.task_id: task for task in read_outlines(results.folder.tasks(dataset))}
        found: defaultdict[str, dict[str, _Answers]] = defaultdict(dict)
        for model in study.models_of(dataset):
            for matrix in read_view(results.folder.matrices(dataset, model), SamplePool):
                task = tasks[matrix.task_id]
                prompt = task_prompt(task, "program", study.prompts_of(model)).rstrip() + "\n\n"
                answers = found[task.task_id].setdefault(prompt, _Answers(task))
                for program, outcome in dict(zip(matrix.programs, matrix.hidden, strict=True)).items():
                    key = tree_key(program)
                    if outcome.passed:
                        answers.passing.setdefault(key, program)
                        continue
                    answers.failing.add(key)
                    if task.has_test and any(rule.is_worth_rejecting(task, program, outcome) for rule in rules):
                        answers.rejected.setdefault(key, program)
        for prompts in found.values():
            yield from prompts.items()


def _replies(task: Task, programs: dict[str, str], without: set[str]) -> list[str]:
    """Each as the one code block that the prompt asks for. A digest orders them, so that no model comes first."""
    replies = []
    for key in sorted(programs.keys() - without, key=digest):
        code = standalone(task, programs[key]).strip("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        replies.append(f"{fence}{task.language}\n{code}\n{fence}")
    return replies


def _line(**fields: str) -> bytes:
    return json.dumps(fields).encode() + b"\n"
