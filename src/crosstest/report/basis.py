"""What the scores rest on: the tasks used and left out, and the shares of odd replies and of each verdict."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson
import pandas as pd

from crosstest.display.listings import Listing
from crosstest.display.sections import ReportSection
from crosstest.plan.targets import usage_files
from crosstest.records.cells import Matrix, Verdict
from crosstest.records.replies import BORROWED, MISSING, REFUSALS
from crosstest.records.tasks import read_outlines
from crosstest.records.usage import Usage
from crosstest.records.views import read_view
from crosstest.report.libraries import MissingLibraries
from crosstest.report.tables import (
    COVERAGE,
    LEFT_OUT,
    MISSING_LIBRARIES,
    REPLIES,
    SEVERAL_ANSWERS,
    TABLES,
    USAGE,
    VERDICTS,
    WEAK_TESTS,
)
from crosstest.results.folder import Folder
from crosstest.results.tables import TableRows
from crosstest.study.whole import Study

SECTION = ReportSection(
    "basis",
    "What the scores rest on",
    "A score can be low because replies were cut off or a limit was tight, and not because the model is weak.",
    tuple(Listing(table, folded=False) for table in TABLES),
    stages=(),
)
_COUNTS_OF_USAGE = [column.name for column in USAGE.columns if column.type is int]


def count_basis(folder: Folder, study: Study) -> dict[str, pd.DataFrame]:
    rows, usage = TableRows(*TABLES), list[Usage]()
    for dataset in dict(study.pairs):
        with folder.source(dataset).open("rb") as file:
            size = sum(1 for _ in file)
        checked = list(read_outlines(folder.checked(dataset)))
        reasons = {task.task_id: task.left_out for task in checked}
        for task in checked:
            if task.constant is not None and not task.left_out:
                rows.add(WEAK_TESTS, dataset=dataset, task_id=task.task_id, answer=task.constant)
            if task.several_answers and not task.left_out:
                rows.add(SEVERAL_ANSWERS, dataset=dataset, task_id=task.task_id, evidence=task.several_answers)
        left_out = [task_id for task_id, reason in reasons.items() if reason]
        for task_id in left_out:
            rows.add(LEFT_OUT, dataset=dataset, task_id=task_id, reason=reasons[task_id])
        overlapping = {
            task.task_id
            for task in read_outlines(folder.tasks(dataset))
            if any(example.overlaps_hidden_test for example in task.examples)
        }
        for model in study.models_of(dataset):
            counts, pair = _Counts(folder, dataset, model), {"dataset": dataset, "model": model}
            rows.add(
                COVERAGE,
                **pair,
                tasks=size,
                chosen=len(reasons),
                left_out=len(left_out),
                scored=len(counts.tasks),
                untested=len(counts.tasks - counts.tested),
                overlapping_examples=len(counts.tasks & overlapping),
            )
            for row in counts.replies(study.models[model].imported):
                rows.add(REPLIES, **pair, **row)
            if study.models[model].imported:
                usage += counts.usage(dataset, model)
            for row in counts.verdicts():
                rows.add(VERDICTS, **pair, **row)
            for row in counts.libraries.rows(study.datasets[dataset].packages):
                rows.add(MISSING_LIBRARIES, **pair, **row)
    totals: defaultdict[tuple[str, str, str], list[Usage]] = defaultdict(list)
    usage += [used for path in usage_files(study, folder) if path.exists() for used in read_view(path, Usage)]
    for used in usage:
        totals[used.dataset, used.model, used.purpose].append(used)
    for (dataset, model, purpose), parts in sorted(totals.items()):
        sums = {name: sum(getattr(part, name) for part in parts) for name in _COUNTS_OF_USAGE}
        cost = sum(part.cost or 0 for part in parts) if study.models[model].price else None
        rows.add(USAGE, dataset=dataset, model=model, purpose=purpose, **sums, cost=cost)
    return {table.name: rows.frame(table) for table in TABLES}


def without_reference(folder: Folder, study: Study) -> dict[str, int]:
    """How many of each dataset's tasks have none."""
    return {name: sum(task.reference is None for task in read_outlines(folder.tasks(name))) for name in study.datasets}


class _Counts:
    """Counts over the tasks that one model was scored on."""

    def __init__(self, folder: Folder, dataset: str, model: str) -> None:
        self.tasks: set[str] = set()
        self.tested: set[str] = set()
        self.libraries = MissingLibraries()
        self.missing: Counter[str] = Counter()  # by kind, with those of tasks that have no sample left
        self._bought: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by kind, where a file counts tokens
        self._sizes: dict[str, list[int]] = {"program": [], "suite": []}
        self._odd: Counter[tuple[str, str]] = Counter()
        self._letters: dict[str, Counter[str]] = {"hidden": Counter(), "generated": Counter()}
        for matrix in read_view(folder.matrices(dataset, model), Matrix):
            self._add(matrix)
        for sample in _lines(folder.replies(dataset, model)):
            reason = sample["reply"]["finish_reason"]
            tokens = {name: sample["reply"].get(name, 0) for name in ("prompt_tokens", "reply_tokens")}
            if any(tokens.values()) and BORROWED not in sample.get("extra", ()):
                self._bought[sample["kind"]].update(tokens, requests=1)
            if reason == MISSING:
                self.missing[sample["kind"]] += 1
            elif reason not in ("stop", *REFUSALS) and sample["task_id"] in self.tasks:
                self._odd[sample["kind"], "past_context" if reason == "context" else "truncated"] += 1

    def _add(self, matrix: Matrix) -> None:
        self.tasks.add(matrix.task_id)
        self.libraries.add(matrix)
        if matrix.cases:
            self.tested.add(matrix.task_id)
        programs = [code.strip() for code in matrix.programs]
        for kind, items in (("program", programs), ("suite", [tuple(suite) for suite in matrix.suites])):
            filled = [item for item in items if item]
            self._sizes[kind].append(len(items))
            self._odd[kind, "empty"] += len(items) - len(filled)
            self._odd[kind, "duplicate"] += len(filled) - len(set(filled))
        self._letters["hidden"].update(outcome.verdict[0] for outcome in matrix.hidden)
        letters = "".join(matrix.verdicts)
        self._letters["generated"].update({verdict[0]: letters.count(verdict[0]) for verdict in Verdict})

    def usage(self, dataset: str, model: str) -> Iterator[Usage]:
        """What an imported file says of its requests."""
        for kind in self.missing.keys() | self._bought.keys():
            place = {"dataset": dataset, "model": model, "purpose": kind, "missing": self.missing[kind]}
            yield Usage.model_validate(place | self._bought[kind])

    def replies(self, imported: bool) -> Iterator[dict[str, object]]:
        for kind, sizes in self._sizes.items():
            if total := sum(sizes):
                ends = {name: self._odd[kind, name] / total for name in ("truncated", "past_context")}
                # Most files do not say how a reply ended, and unknown is not zero.
                known = dict.fromkeys(ends) if imported and not any(ends.values()) else ends
                found = {name: self._odd[kind, name] / total for name in ("empty", "duplicate")}
                yield {"kind": kind, "replies": total, "fewest": min(sizes), "most": max(sizes), **known, **found}

    def verdicts(self) -> Iterator[dict[str, object]]:
        for test, letters in self._letters.items():
            if total := letters.total():
                yield {"test": test, "cells": total, **{name: letters[name[0]] / total for name in Verdict}}


def _lines(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        yield from map(orjson.loads, file)
