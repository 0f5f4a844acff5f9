"""Our verdicts against those in another tool's result file."""

from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crosstest.datasets.other_tools import is_missing, sample_rows
from crosstest.datasets.task_ids import TaskIds, written_id
from crosstest.errors import InputError
from crosstest.results.folder import Folder
from crosstest.store.replies import read_samples
from crosstest.study.whole import Study
from crosstest.system.rows import MAX_DOCUMENT, read_rows
from crosstest.system.sheets import scalar

_FORMATS = "Give a file with another tool's verdicts, such as human-eval's, EvalPlus's or LiveCodeBench's."


class Difference(NamedTuple):
    dataset: str
    model: str
    task_id: str
    sample: int  # from 0, within the task
    ours: str
    theirs: str
    reason: str


class Comparison(NamedTuple):
    differences: list[Difference]
    compared: int
    left_out: int  # their results for tasks that the study left out
    unmatched: int  # their results that fit no sample of ours


class _Result(NamedTuple):
    code: str | None  # None if their file has only verdicts
    base: bool  # on the benchmark's own tests
    plus: bool | None  # on EvalPlus's extra inputs too, if those were run
    status: str
    by_statement: bool = False  # as crosstest judges a contest task, and not as the benchmark's grader does


class _Ours(NamedTuple):
    reply: str
    row: dict[str, Any]


def diff(folder: Folder, path: Path) -> Comparison:
    """Compare with each model of the study whose samples the file holds."""
    theirs: defaultdict[str, list[_Result]] = defaultdict(list)
    pairs = Study.model_validate_json(folder.study.read_bytes()).pairs
    samples = {pair: _samples(folder, *pair) for pair in pairs}
    for task_id, result in _results(path, [TaskIds(list(ours)) for ours in samples.values()]):
        theirs[task_id].append(result)
    alike = {pair: sum(_alike(mine, result) for *_, mine, result in _matches(samples[pair], theirs)) for pair in pairs}
    chosen = [pair for pair in pairs if alike[pair] == max(alike.values())]
    if len({model for _, model in chosen}) > 1 and not any(alike.values()):
        raise InputError(
            f"{path}: its code is that of no model in {folder.root}. Compare it with the study of its samples."
        )
    differences, compared, left_out, matched = [], 0, 0, set()
    for dataset, model in chosen:
        for task_id, number, position, mine, result in _matches(samples[dataset, model], theirs):
            matched.add((task_id, position))
            if mine.row["passed"] is None:
                left_out += 1
                continue
            compared += 1
            if found := _difference(mine, result):
                differences.append(Difference(dataset, model, task_id, number, *found))
    if not matched:
        raise InputError(
            f"{path}: no result in it fits a sample in {folder.root}. Compare it with the study of its samples."
        )
    return Comparison(differences, compared, left_out, sum(map(len, theirs.values())) - len(matched))


def describe(folder: Folder, path: Path) -> str:
    """The comparison as text that is safe to print."""
    found = diff(folder, path)
    lines = ["{} {} {} sample {}: ours {}, theirs {}. {}".format(*row) for row in found.differences]
    lines.append(f"{len(found.differences)} of {found.compared} verdicts differ.")
    if found.left_out:
        lines.append(f"Not compared, since the study left out their tasks: {found.left_out}.")
    if found.unmatched:
        lines.append(f"Not compared, since they fit no sample of the study: {found.unmatched}.")
    return "\n".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines)


def _results(path: Path, ids: list[TaskIds]) -> Iterator[tuple[str, _Result]]:
    for row in sample_rows(path):
        if is_missing(row.fields):
            continue
        fields: dict[str, Any] = row.fields | ({"passed": scalar(row.fields.get("passed", ""))} if row.tabular else {})
        texts = (fields.get(name) for name in ("solution", "response", "completion"))
        code, plus = next((text for text in texts if isinstance(text, str)), None), fields.get("plus_status")
        if isinstance(fields.get("passed"), bool):
            status = str(fields.get("result") or ("passed" if fields["passed"] else "failed"))
            plus = bool(fields["passed"]) if "base_passed" in fields else None
            result = _Result(code, bool(scalar(fields.get("base_passed", fields["passed"]))), plus, status[:200])
            result = result._replace(by_statement="official" in fields)
        elif isinstance(base := fields.get("base_status", fields.get("status")), str):
            result = _Result(code, base == "pass", None, base)
            if plus is not None:
                result = result._replace(plus=base == plus == "pass", status=f"base {base}, plus {plus}")
        elif fields.get("passed", True) is None:  # a task left out, in crosstest's own files
            continue
        else:
            raise InputError(f"{row.place}: there is no `passed` that is true or false, and no `eval`. {_FORMATS}")
        yield next(filter(None, (each.find(row) for each in ids)), None) or written_id(row), result


def _samples(folder: Folder, dataset: str, model: str) -> dict[str, list[_Ours]]:
    replies = (
        sample
        for sample in read_samples(folder.replies(dataset, model), folder.store)
        if sample.kind == "program" and not sample.reply.missing
    )
    by_task = defaultdict(list)
    for sample, row in zip(replies, read_rows(folder.samples(dataset, model), MAX_DOCUMENT), strict=True):
        by_task[sample.task_id].append(_Ours(sample.reply.text, row.fields))
    return by_task


def _matches(
    ours: dict[str, list[_Ours]], theirs: dict[str, list[_Result]]
) -> Iterator[tuple[str, int, int, _Ours, _Result]]:
    """Pair samples by their code, and the rest by their order where both sides have as many."""
    for task_id, samples in ours.items():
        results = theirs.get(task_id, [])
        waiting: defaultdict[str | None, deque[int]] = defaultdict(deque)
        for position, result in enumerate(results):
            waiting[result.code and result.code.strip()].append(position)
        pairs = {}
        for number, mine in enumerate(samples):
            if queue := waiting[mine.reply.strip()] or waiting[mine.row["solution"].strip()]:
                pairs[number] = queue.popleft()
        if len(samples) == len(results):
            rest = sorted(position for queue in waiting.values() for position in queue)
            pairs |= dict(zip([number for number in range(len(samples)) if number not in pairs], rest, strict=True))
        for number, position in sorted(pairs.items()):
            yield task_id, number, position, samples[number], results[position]


def _alike(mine: _Ours, result: _Result) -> bool:
    """EvalPlus and BigCodeBench put the task's prompt before the code that they were given."""
    if result.code is None:
        return False
    texts = (mine.reply.strip(), mine.row["solution"].strip())
    return any(result.code.strip().endswith(text) if text else not result.code.strip() for text in texts)


def _difference(mine: _Ours, result: _Result) -> tuple[str, str, str] | None:
    """Both verdicts and our reason, on the tests that both tools ran, and by the same rule."""
    row = mine.row
    official = "official" in row and not result.by_statement
    if official:
        passed, they_passed = row["official"], result.base
    elif result.plus is not None and "base_passed" in row:
        passed, they_passed = row["passed"], result.plus
    else:
        passed, they_passed = row.get("base_passed", row["passed"]), result.base
    if passed == they_passed:
        return None
    if official and passed != row["passed"]:
        reason = f"That is by the grader's rule. By the statement it is {'right' if row['passed'] else 'wrong'}."
    elif not passed:
        reason = f"Our result: {row['result'].removeprefix('failed: ').rstrip('.')}."
    else:
        reason = "It passed the hidden test here." if row["passed"] else "It passed the base inputs here."
    if result.code is None:
        reason += " Their file holds no code, so the sample was matched by its position."
    elif not _alike(mine, result):
        reason += " Their file holds other code for this sample, which was matched by its position."
    elif mine.reply.strip() not in row["solution"]:
        reason += " We ran the code extracted from the reply."
    return "passed" if passed else "failed" if row["passed"] else row["verdict"], result.status, reason
