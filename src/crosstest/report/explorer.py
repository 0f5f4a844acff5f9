"""The explorer's data: a list of every task to filter and sort, and a block for each of its runs."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import orjson

from crosstest.analysis.choices import best
from crosstest.analysis.disputes import ambiguity_of
from crosstest.display.text import clipped, counted, visible
from crosstest.pipeline.experiment import ExplorerRun
from crosstest.records.case_text import RUN, arguments_text
from crosstest.records.cells import Matrix, Outcome, Verdict
from crosstest.records.pools import SamplePool
from crosstest.records.replies import MISSING, Sample
from crosstest.records.tasks import Pair, Task, read_outlines
from crosstest.records.views import read_view
from crosstest.report.blocks import Candidate, PackedRun, first_that_fit
from crosstest.results.by_task import TaskMeans, add_pass_at_k
from crosstest.results.folder import Folder
from crosstest.results.selectors import StoredScores
from crosstest.store.replies import restorer
from crosstest.study.whole import Study
from crosstest.syntax.pairs import Sides, call_and_expected, sides_by_message
from crosstest.syntax.parsing import entry_names

_INPUTS_SHOWN = 20
_RESULTS_SHOWN = 5
BUDGET = 13_000_000  # bytes of the page
MOST_CHARACTERS = 8_000  # of one program, case or reply
MOST_ROWS = 1_000  # programs, and cases, in one heat map

_sides_by_message = lru_cache(maxsize=1024)(sides_by_message)

# They differ in lightness as well as hue, and large cells carry their letter.
_LOOKS = {
    Verdict.PASSED: {"colour": "#0072B2", "ink": "#fff"},
    Verdict.FAILED: {"colour": "#F6D28B", "ink": "#000"},
    Verdict.ERROR: {"colour": "#D55E00", "ink": "#fff"},
    Verdict.TIMEOUT: {"colour": "#CC79A7", "ink": "#000"},
    Verdict.MEMORY: {"colour": "#332288", "ink": "#fff"},
    Verdict.CRASHED: {"colour": "#000000", "ink": "#fff"},
    Verdict.NO_CODE: {"colour": "#BBBBBB", "ink": "#000"},
    Verdict.RIGGED: {"colour": "#004D40", "ink": "#fff"},
    Verdict.SKIPPED: {"colour": "#EEEEEE", "ink": "#000"},
}


class Collection(NamedTuple):
    """One dataset and model: all its tasks, and the runs that fit in the page."""

    pair: Pair
    tasks: list[dict[str, Any]]
    runs: list[PackedRun]
    cut: int


class Explorer(NamedTuple):
    contents: dict[str, Any]
    blocks: list[str]
    cut: int  # the runs that did not fit


def collect(folder: Folder, study: Study, pair: Pair) -> Collection:
    source = _Source(folder, study, pair)
    streams, shares = [source.samples()], len(study.pairs)
    for experiment, settings in study.experiments:
        if part := experiment.part("explorer"):
            pairs = part.pairs(study, settings)
            shares += len(pairs)
            if pair in pairs:
                streams.append(source.offered(experiment.name, part.runs(study, settings, folder, pair)))
    runs, cut = [], 0
    for stream in streams:
        kept, offered = first_that_fit(stream, BUDGET // shares)
        runs += kept
        cut += offered - len(kept)
    return Collection(pair, source.listed(), runs, cut)


def assemble(collections: list[Collection]) -> Explorer:
    blocks: list[str] = []
    pairs = []
    for collection in collections:
        tasks: dict[str, Any] = {task["id"]: task | {"runs": []} for task in collection.tasks}
        for run in collection.runs:
            tasks[run.task_id]["runs"].append({"label": run.label, "number": len(blocks)})
            blocks.append(run.block)
        if tasks:
            dataset, model = collection.pair
            pairs.append({"dataset": dataset, "model": model, "tasks": list(tasks.values())})
    looks = {verdict[0]: {"name": verdict.value, "letter": verdict[0], **_LOOKS[verdict]} for verdict in Verdict}
    return Explorer({"pairs": pairs, "verdicts": looks}, blocks, sum(collection.cut for collection in collections))


class _Source:
    """One dataset and model's views."""

    def __init__(self, folder: Folder, study: Study, pair: Pair) -> None:
        self._folder, self._study, self._pair = folder, study, pair
        self._outlines = {task.task_id: task for task in read_outlines(folder.tasks(pair[0]), _INPUTS_SHOWN)}
        self._tasks = {task_id: _describe(task) for task_id, task in self._outlines.items()}
        self._deltas: defaultdict[str, list[float]] = defaultdict(list)  # one a seed
        self._places = {task_id: place for place, task_id in enumerate(self._tasks)}
        self._scores, self._restored = StoredScores(folder, study.selection), restorer(folder.store)
        self._verdicts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._means, self._selectors, self._k = TaskMeans(), dict[str, None](), min(study.selection.k)
        self._tested = False
        self._marks: defaultdict[str, list[str]] = defaultdict(list)  # the labels of a task's runs with no matrix
        self._numbers: defaultdict[str, dict[str, float]] = defaultdict(dict)

    def listed(self) -> list[dict[str, Any]]:
        """Once every run has been gone through."""
        shown = [name for name in self._selectors if self._tested or name in ("random", "oracle")]
        chances = {name: self._means[name, 1].round(3).to_dict() for name in shown}
        return [
            {
                "id": task_id,
                "name": visible(task_id),
                "verdicts": dict(counts),
                "scores": [[name, chances[name].get(task_id)] for name in shown],
                "columns": {visible(key): visible(str(each)) for key, each in self._tasks[task_id]["columns"].items()},
                "numbers": self._numbers[task_id],
                "marks": self._marks[task_id],
                "command": self._command(task_id),
            }
            for task_id, counts in self._verdicts.items()
        ]

    def samples(self) -> Iterator[Candidate]:
        replies = self._folder.replies(*self._pair)
        offsets = _program_offsets(replies)
        for line, matrix in enumerate(read_view(self._folder.matrices(*self._pair), SamplePool)):
            first, scores = self._verdicts[matrix.task_id].total(), self._scores.of(self._pair, matrix)
            self._verdicts[matrix.task_id].update(outcome.verdict[0] for outcome in matrix.hidden)
            add_pass_at_k(self._means, matrix, scores, {1, self._k})
            self._selectors |= dict.fromkeys(scores)
            self._tested |= bool(matrix.cases) or bool(self._study.selection.own) or "likelihood" in scores
            choices = {
                name: best(each)
                for name, each in scores.items()
                if matrix.cases or name in ("random", "oracle") or each.any()
            }
            places = [offset for _, offset in sorted(offsets[matrix.task_id, matrix.seed])]
            data = partial(self._sampled, matrix, choices, first, places, self._note_ambiguity(matrix))
            yield self._candidate(matrix, line, "sampling", data)

    def _note_ambiguity(self, matrix: Matrix) -> list[str]:
        """The list of tasks gets the number, and the run a note with the call and its competing results."""
        if (found := ambiguity_of(self._outlines[matrix.task_id], matrix)) is None:
            return []
        self._deltas[matrix.task_id].append(found.delta)
        self._numbers[matrix.task_id]["ambiguity"] = round(fmean(self._deltas[matrix.task_id]), 3)
        shown = [f"{each.share:.0%} give {each.result}" for each in found.choices[:_RESULTS_SHOWN]]
        if others := len(found.choices) - len(shown):
            shown.append(f"the rest give {counted(others, 'other result')} or fail")
        return [_text(f"The programs disagree most on {found.call}: {'; '.join(shown)}.")] if found.call else []

    def offered(self, experiment: str, runs: Iterator[ExplorerRun]) -> Iterator[Candidate]:
        for line, run in enumerate(runs):
            self._verdicts.setdefault(run.task_id, Counter())  # it is listed even if all its samples are missing
            self._numbers[run.task_id] |= {visible(name): round(number, 3) for name, number in run.numbers}
            data = partial(self._of_experiment, experiment, run)
            if run.matrix:
                yield self._candidate(run.matrix, line, run.label, data)
            else:
                self._marks[run.task_id].append(run.label)
                yield Candidate((0, self._places[run.task_id], line), run.task_id, run.label, data)

    def _command(self, task_id: str) -> str:
        options = [f"--dataset={self._pair[0]}", f"--model={self._pair[1]}"] if len(self._study.pairs) > 1 else []
        return visible(shlex.join([*options, *(["--"] if task_id.startswith("-") else []), ".", task_id]))

    def _candidate(self, matrix: Matrix, line: int, name: str, data: Callable[[], dict[str, Any]]) -> Candidate:
        seeds = sorted({*self._study.seeds, matrix.seed})
        label = f"{name}, seed {matrix.seed}" if len(seeds) > 1 else name
        return Candidate((seeds.index(matrix.seed), self._places[matrix.task_id], line), matrix.task_id, label, data)

    def _sampled(
        self, matrix: Matrix, choices: dict[str, list[int]], first: int, offsets: list[int], notes: list[str]
    ) -> dict[str, Any]:
        texts = []
        with self._folder.replies(*self._pair).open("rb") as file:
            for offset, code in zip(offsets, matrix.programs[:MOST_ROWS], strict=False):
                file.seek(offset)
                reply = self._restored(Sample.model_validate_json(file.readline())).reply
                ending = "" if reply.finish_reason == "stop" else f"\n[ended by: {reply.finish_reason}]"
                ending += f"\n[... {len(reply.reasoning):,} characters of reasoning cut ...]" * bool(reply.reasoning)
                texts.append("" if reply.text.strip() == code.strip() and not ending else _text(reply.text + ending))
        shared = self._matrix(matrix, choices)
        return shared | {"first": first, "replies": texts, "notes": [*shared["notes"], *notes]}

    def _of_experiment(self, experiment: str, run: ExplorerRun) -> dict[str, Any]:
        shared = self._matrix(run.matrix, run.choices()) if run.matrix else self._tasks[run.task_id]
        own: dict[str, Any] = _as_text(run.data())
        return shared | own | {"experiment": experiment, "notes": [*shared["notes"], *run.notes]}

    def _matrix(self, matrix: Matrix, choices: dict[str, list[int]]) -> dict[str, Any]:
        task, hidden = self._tasks[matrix.task_id], matrix.hidden[:MOST_ROWS]
        notes = list(task["notes"])
        for noun, items in (("program", matrix.programs), ("case", matrix.case_texts)):
            if len(items) > MOST_ROWS:
                notes.append(f"Only the first {MOST_ROWS:,} of {counted(len(items), noun)} are shown.")
        cases, entry_point = matrix.case_texts[:MOST_ROWS], task["entry_point"]
        return task | {
            "notes": notes,
            "programs": [_text(code) for code in matrix.programs[:MOST_ROWS]],
            "cases": [_text(case) for case in cases],
            "sides": [_as_text(call_and_expected(case, entry_point)) for case in cases],
            "public": matrix.public,
            "verdicts": [letters[:MOST_ROWS] for letters in matrix.verdicts[:MOST_ROWS]],
            "outputs": [row[:MOST_ROWS] for row in matrix.outputs[:MOST_ROWS]],
            "remarks": _as_text(matrix.remarks),
            "remarked": [row[:MOST_ROWS] for row in matrix.remarked[:MOST_ROWS]],
            "reference": (matrix.reference or "")[:MOST_ROWS],
            "hidden": "".join(outcome.verdict[0] for outcome in hidden),
            "official": [outcome.official for outcome in hidden],
            "messages": [_text(outcome.message) for outcome in hidden],
            "failures": [_as_text(_failing_call(outcome, task["test"], entry_point)) for outcome in hidden],
            "returned": [_text(outcome.returned) for outcome in hidden],
            "choices": [
                {"selector": name, "programs": top, "correct": sum(matrix.hidden[row].passed for row in top)}
                for name, top in choices.items()
            ],
        }


def _failing_call(outcome: Outcome, test: str, entry_point: str) -> Sides | None:
    """The judge knows it for a test that is data. Of one that runs as source, the message tells the assertion."""
    if outcome.call:
        return Sides(outcome.call, outcome.expected)
    if outcome.verdict is not Verdict.FAILED or not outcome.message.startswith("AssertionError"):
        return None
    said = outcome.message.removeprefix("AssertionError").removeprefix(": ")
    return _sides_by_message(test, entry_point).get(said)


def _describe(task: Task) -> dict[str, Any]:
    if isinstance(task.test, str):
        test = task.test
    elif task.test.file:
        test = f"# {counted(task.test.count, 'test')}. They can be large, so they are not in the report."
    else:
        calls = [f"{task.entry_point}({clipped(arguments_text(case), 200)})" for case in task.test.cases]
        test = f"# {counted(task.test.count, 'input')}. The first:\n" + "\n".join(calls) if calls else ""
    overlap = any(example.overlaps_hidden_test for example in task.examples)
    notes = ["The model has seen part of the hidden test: an example in this prompt overlaps it."] if overlap else []
    entry_point = RUN if task.kind == "script" else entry_names(task.entry_point)[1]
    texts = {"prompt": _text(task.prompt), "test": _text(test), "entry_point": _text(entry_point)}
    return texts | {"notes": notes, "columns": task.columns}


def _program_offsets(replies: Path) -> defaultdict[tuple[str, int], list[tuple[int, int]]]:
    """For each task and seed, its programs' indices and places in the file. Replies can be too large to hold."""
    offsets, offset = defaultdict(list), 0
    with replies.open("rb") as file:
        for line in file:
            sample = orjson.loads(line)
            if sample["kind"] == "program" and sample["reply"]["finish_reason"] != MISSING:
                offsets[sample["task_id"], sample["seed"]].append((sample["index"], offset))
            offset += len(line)
    return offsets


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return _text(value) if isinstance(value, str) else value


def _text(text: str) -> str:
    return visible(clipped(text, MOST_CHARACTERS)).strip("\n")
