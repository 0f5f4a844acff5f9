"""picks.jsonl: each task's best program, with the evidence for it."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from crosstest.analysis.choices import best, scores_of
from crosstest.analysis.settings import Selection
from crosstest.errors import InputError, suggest
from crosstest.experiments.pick.settings import DEFAULT, Pick
from crosstest.extraction.programs import standalone
from crosstest.judge.runner import Runner
from crosstest.pipeline.experiment import Rounds
from crosstest.pipeline.join_shards import with_trust
from crosstest.records.cases import SuiteCase
from crosstest.records.cells import Matrix
from crosstest.records.tasks import Pair, Task, read_outlines
from crosstest.records.views import read_view
from crosstest.results.selectors import on_task, selectors_of
from crosstest.sandbox.settings import Execution
from crosstest.syntax.parsing import compiles
from crosstest.system.files import write_text


def pick(
    matrices: dict[Pair, Path],
    rounds: list[tuple[Pair, Path]],
    tasks: dict[str, Path],
    picks: Path,
    store: Path,
    settings: Pick,
    selection: Selection,
    execution: Execution,
) -> None:
    selector, rows = chosen_selector(settings, selection), []
    with Runner(store, execution) as runner:
        for pair, path in matrices.items():
            parts = defaultdict(list)
            played = (each.matrix for owner, view in rounds if owner == pair for each in read_view(view, Rounds))
            for matrix in (*read_view(path, Matrix), *played):
                parts[matrix.task_id].append(matrix)
            sampled = [task for task in read_outlines(tasks[pair[0]]) if task.task_id in parts]
            crossed = [(runner.matrix(task, 0, *_joined(parts[task.task_id])), task) for task in sampled]
            joined = [
                future.result().model_copy(update={"logprobs": [p for m in parts[task.task_id] for p in m.logprobs]})
                for future, task in crossed
            ]
            for task, matrix in zip(sampled, with_trust(joined), strict=True):
                rows.append({"dataset": pair[0], "model": pair[1], **_row(task, matrix, selector)})
    write_text(picks, "".join(json.dumps(row) + "\n" for row in rows))


def chosen_selector(settings: Pick, selection: Selection) -> str:
    listed = [entry.rpartition(":")[2] for entry in selection.selectors or ()]
    wanted = settings.selector or next((name for name in listed if name not in ("random", "oracle", "last")), DEFAULT)
    known = {name: name for name in (*selectors_of(Selection()), *selectors_of(selection)) if name != "oracle"}
    if wanted not in known:
        raise InputError(
            f"pick.selector: there is no selector {wanted!r} that needs no hidden test. {suggest(wanted, known)}"
        )
    return known[wanted]


def _joined(parts: list[Matrix]) -> tuple[list[str], list[list[SuiteCase]]]:
    """The programs and suites of every seed and every round of feedback."""
    programs = [program for matrix in parts for program in matrix.programs]
    return programs, [[matrix.cases[case] for case in suite] for matrix in parts for suite in matrix.suites]


def _row(task: Task, matrix: Matrix, selector: str) -> dict[str, Any]:
    with on_task(task.task_id):
        if (scores := scores_of(matrix, [selector]).get(selector)) is None:
            raise InputError("`likelihood` needs log-probabilities. Set `logprobs: true` for every model.")
    tied = best(scores)
    # Among equals: one that is Python at all, then the text that was sampled most often.
    row = max(
        tied,
        key=lambda at: (
            bool(code := matrix.programs[at].strip()) and compiles(code),
            matrix.programs.count(matrix.programs[at]),
        ),
    )
    cases = list(zip(matrix.case_texts, matrix.verdicts[row], strict=True))
    behaviours = list(zip(matrix.verdicts, matrix.outputs, strict=True))
    alike = behaviours.count(behaviours[row])
    return {
        "task_id": task.task_id,
        "solution": standalone(task, matrix.programs[row]),
        "selector": selector,
        "score": float(scores[row]),
        "passed_cases": [case for case, letter in cases if letter == "p"],
        "failed_cases": [case for case, letter in cases if letter != "p"],
        "programs": len(matrix.programs),
        "tied": len(tied),
        "agreement": alike / len(matrix.programs) if cases else None,
    }
