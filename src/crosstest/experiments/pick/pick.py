"""picks.jsonl: each task's best program, with the evidence for it. questions.jsonl: what would settle most."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from crosstest.analysis.arrays import Floats, Integers
from crosstest.analysis.choices import best, scores_of, usable
from crosstest.analysis.disputes import choices_of
from crosstest.analysis.evidence import Evidence
from crosstest.analysis.questions import Inquiry, scores_among
from crosstest.analysis.settings import Selection
from crosstest.errors import InputError, suggest
from crosstest.experiments.pick.answers import UserAnswer, read_answers
from crosstest.experiments.pick.settings import DEFAULT, Pick
from crosstest.extraction.programs import standalone
from crosstest.judge.runner import Runner
from crosstest.pipeline.experiment import Rounds
from crosstest.pipeline.join_shards import with_trust
from crosstest.pipeline.trying import fitting, try_inputs
from crosstest.records.case_calls import input_text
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
    questions: Path,
    store: Path,
    settings: Pick,
    selection: Selection,
    execution: Execution,
) -> None:
    selector, rows, asked = chosen_selector(settings, selection), [], list[dict[str, Any]]()
    with Runner(store, execution) as runner:
        for pair, path in matrices.items():
            parts, answers = defaultdict(list), read_answers(settings, pair[0])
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
                place = {"dataset": pair[0], "model": pair[1], "task_id": task.task_id}
                pooled = _with_new_inputs(runner, task, matrix, parts[task.task_id])
                row, question = pick_one(runner, task, pooled, selector, answers.get(task.task_id, []))
                rows.append(place | row)
                asked += [place | question] if question else []
    for path, lines in ((questions, sorted(asked, key=lambda row: -row["doubt"])), (picks, rows)):
        write_text(path, "".join(json.dumps(row) + "\n" for row in lines))


def pick_one(
    runner: Runner, task: Task, matrix: Matrix, selector: str, answers: list[UserAnswer]
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The task's pick, and its next question if the remaining programs still differ."""
    inquiry, fits = Inquiry(task, matrix), {}
    for answer in answers:
        if not answer.invalid:
            fits[answer.text(task)] = fitting(runner, task, matrix.programs, answer.expecting(task))
        inquiry.answer(answer.given(task), None if answer.invalid else fits[answer.text(task)])
    left = inquiry.remaining
    scores = _scores(task, matrix, selector, left)
    tied = [int(left[at]) for at in best(scores)]
    row = _first_among_equals(task, matrix, tied)
    picked = {
        "solution": standalone(task, matrix.programs[row]),
        "selector": selector,
        "score": float(scores.max()),
        **_evidence_for(matrix, row, len(tied)),
        "unmet_answers": [text for text, fit in fits.items() if not fit[row]],
    }
    if (question := inquiry.next_question()) is None:
        return picked, None
    results = question.results
    choices = choices_of(results.results, [results.gave[at] for at in left])
    call = input_text(task, results.given)
    return picked, {"call": call, "choices": [each._asdict() for each in choices], "doubt": round(question.doubt, 6)}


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


def _with_new_inputs(runner: Runner, task: Task, joined: Matrix, parts: list[Matrix]) -> Matrix:
    """Those of every seed, tried on all the programs."""
    inputs = {each.given: joined.cases.index(part.cases[each.parent]) for part in parts for each in part.new_inputs}
    if not inputs:
        return joined
    return joined.model_copy(update={"new_inputs": try_inputs(runner, task, joined.programs, inputs)})


def _scores(task: Task, matrix: Matrix, selector: str, left: Integers) -> Floats:
    if not usable([selector], matrix):
        raise InputError("`likelihood` needs log-probabilities. Set `logprobs: true` for every model.")
    with on_task(task.task_id):
        if len(left) == len(matrix.programs):
            return scores_of(matrix, [selector])[selector]
        return scores_among(Evidence.from_matrix(matrix), left, selector)


def _first_among_equals(task: Task, matrix: Matrix, tied: list[int]) -> int:
    """One that compiles, then the text that was sampled most often."""

    def is_code(row: int) -> bool:
        code = matrix.programs[row].strip()
        return bool(code) and (compiles(code) if task.language == "python" else set(matrix.verdicts[row]) != {"e"})

    return max(tied, key=lambda row: (is_code(row), matrix.programs.count(matrix.programs[row])))


def _evidence_for(matrix: Matrix, row: int, tied: int) -> dict[str, Any]:
    cases = list(zip(matrix.case_texts, matrix.verdicts[row], strict=True))
    behaviours = list(zip(matrix.verdicts, matrix.outputs, *(each.outputs for each in matrix.new_inputs), strict=True))
    alike = behaviours.count(behaviours[row])
    return {
        "passed_cases": [case for case, letter in cases if letter == "p"],
        "failed_cases": [case for case, letter in cases if letter != "p"],
        "programs": len(matrix.programs),
        "tied": tied,
        "agreement": alike / len(matrix.programs) if cases else None,
    }
