"""Programs and suites that other tools wrote. docs/samples.md describes the formats."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from crosstest.datasets.other_tools import Place, is_missing, sample_rows
from crosstest.datasets.task_ids import TaskIds, written_id
from crosstest.errors import InputError, suggest
from crosstest.records.replies import MISSING, Form, Reply, Sample
from crosstest.records.tasks import Task
from crosstest.system.bad_rows import BadRows
from crosstest.system.rows import Row
from crosstest.system.sheets import column_name, listed, scalar

Kind = Literal["program", "suite"]

_COLUMNS = {"program": ("solution", "completion", "response"), "suite": ("tests", "completion", "response")}

_MOST_MISSING = 100_000  # of one pool

_SET_COLUMN = "Set the model's `column` to the field that holds it. With `eval`: --set models.samples.column=FIELD."


class SampleRow(NamedTuple):
    """One row of a file: replies to one task."""

    task_ids: dict[str, str]  # by dataset
    form: Form
    texts: list[str]
    extra: dict[str, Any]
    place: str

    @property
    def missing(self) -> bool:
        return is_missing(self.extra)

    @property
    def ours(self) -> bool:
        """Whether it is a row of a samples file that crosstest wrote."""
        return {"passed", "verdict", "result"} <= self.extra.keys()

    @property
    def seed(self) -> int | None:
        return self._whole_number("seed")

    @property
    def tokens(self) -> dict[str, int]:
        return {name: max(0, self._whole_number(name) or 0) for name in ("prompt_tokens", "reply_tokens")}

    @property
    def missing_from_pool(self) -> int:
        """The programs of its task and seed that have no row, because they are missing."""
        count = (self._whole_number("missing") or 0) if self.ours else 0
        if not 0 <= count <= _MOST_MISSING:
            raise InputError(
                f"{self.place}: `missing` is {count}, which is no count of programs. Correct or remove it."
            )
        return count

    def _whole_number(self, field: str) -> int | None:
        value = scalar(self.extra.get(field))
        if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
            return int(value)
        return None


def read_entries(
    path: Path,
    kind: Kind,
    tasks: Mapping[str, Sequence[Task]],
    column: str | None = None,
    chosen: Mapping[str, Sequence[str]] | None = None,
) -> Iterator[SampleRow]:
    """The rows of a file, each placed in every dataset that has its task. Its bad rows are named at the end.

    With no `tasks`, any id will do.
    """
    ids = {
        name: TaskIds([task.task_id for task in among], (chosen or {}).get(name, ())) for name, among in tasks.items()
    }
    first, answered = None, False
    with BadRows() as bad:
        for row in sample_rows(path, column is None, bad):
            first, answered = first or row.place, answered or not is_missing(row.fields)
            with bad.noting():
                yield _entry(row, kind, tasks, ids, column)
    if first is None:
        raise InputError(f"{path}: there are no samples in it. Give a file with a row for each sample.")
    if not answered:
        raise InputError(f"{first}: this request failed, and so did all the others in the file. Send them again.")


def _entry(
    row: Row, kind: Kind, tasks: Mapping[str, Sequence[Task]], ids: dict[str, TaskIds], column: str | None
) -> SampleRow:
    if column is None and "prompt" in row.fields and isinstance(row.fields.get("samples"), list):
        return _codet_entry(row, kind, tasks)
    named = column and (column_name(column) if row.tabular else column)
    if is_missing(row.fields):  # such a row need have no text
        row.fields[named := named or "completion"] = ""
    name = named or _code_column(row, kind)
    if not tasks and not isinstance(row.fields.get("task_id"), Place):
        written_id(row)
    homes = {dataset: found for dataset in ids if (found := ids[dataset].find(row))}
    # An id that is spelt as one dataset has it belongs to no other.
    homes = {dataset: found for dataset, found in homes.items() if found == row.fields.get("task_id")} or homes
    if len(set(homes.values())) > 1:
        raise InputError(
            f"{row.place}: this could be {' or '.join(homes.values())}. Write the id in full, or give the model "
            "`datasets`."
        )
    if tasks and not homes:
        task_id = written_id(row)
        known = [task.task_id for among in tasks.values() for task in among]
        numbered = [name for name in known if name.endswith(f"/{task_id}")]
        raise InputError(
            f"{row.place}: {task_id[:200]!r} is not a task of {' or '.join(tasks)}. "
            f"Correct the id, or name the dataset that has it. {suggest(task_id[:200], numbered or known)}"
        )
    if kind == "suite" and name in row.fields:
        row.fields[name] = _as_text(listed(row.fields[name]) if row.tabular else row.fields[name])
    texts = _texts(row, name)
    several = isinstance(row.fields[name], list)
    if kind == "suite" and name == "tests":
        texts = ["\n\n".join(texts)]
    used = {"task_id", name} if several or name == "solution" or kind == "suite" else {"task_id"}
    extra = {key: value for key, value in row.fields.items() if key not in used}
    return SampleRow(homes, "solution" if name in ("solution", "tests") else "completion", texts, extra, row.place)


def pool_seeds(entries: Iterable[SampleRow]) -> list[int]:
    """The seeds of a file whose `seed` field divides it into pools, and none for a file that is one pool.

    Other tools also give each sample a seed of its own. Then no task has two samples with the same one.
    """
    sizes: Counter[tuple[object, ...]] = Counter()
    seeds, ours, unseeded = set[int](), False, None
    for entry in entries:
        if (seed := entry.seed) is None:
            unseeded = unseeded or entry.place
            continue
        seeds.add(seed)
        sizes[seed, *entry.task_ids.items()] += len(entry.texts)
        ours |= entry.ours
    if len(seeds) < 2 or not (ours or max(sizes.values()) > 1):
        return []
    if unseeded:
        raise InputError(
            f"{unseeded}: this row has no whole number as its `seed`, and other rows are divided into pools by theirs. "
            "Give it the seed of its pool."
        )
    return sorted(seeds)


def samples_of(entries: Iterable[SampleRow], dataset: str, kind: Kind, seeds: Sequence[int] | None) -> Iterator[Sample]:
    """One dataset's samples, in the order of the file. Each is given to all of `seeds`, or with None to its own."""
    counts: Counter[tuple[str, int]] = Counter()
    for entry in entries:
        if (task_id := entry.task_ids.get(dataset)) is None:
            continue
        reason = MISSING if entry.missing else entry.extra.get("finish_reason")
        replies = [
            Reply(text=text, finish_reason=reason if isinstance(reason, str) else "stop") for text in entry.texts
        ]
        if replies and not entry.missing:
            replies[0] = replies[0].model_copy(update=entry.tokens)
        used = {"seed": seeds is None, "missing": entry.ours}
        extra = {key: value for key, value in entry.extra.items() if not used.get(key)}
        for seed in seeds or [entry.seed or 0]:
            absent = 0 if counts[task_id, seed] else entry.missing_from_pool
            for reply in (*replies, *[Reply(text="", finish_reason=MISSING)] * absent):
                place = {"task_id": task_id, "kind": kind, "seed": seed, "index": counts[task_id, seed]}
                yield Sample(**place, form=entry.form, reply=reply, extra=extra)
                counts[task_id, seed] += 1


def _as_text(tests: object) -> object:
    """A script's suite may come as a list of inputs and outputs."""
    return json.dumps(tests) if isinstance(tests, list) and any(isinstance(test, dict) for test in tests) else tests


def _code_column(row: Row, kind: Kind) -> str:
    present = [name for name in _COLUMNS[kind] if row.fields.get(name) is not None]
    if present == ["completion", "response"]:
        if "starter_code" in row.fields:
            return "response"  # LeetCodeDataset's own `completion` is the reference
        remedy = "Set the model's `column` to one of them." if kind == "program" else "Rename one to `tests`."
        raise InputError(f"{row.place}: both `completion` and `response` could hold the code. {remedy}")
    if names := present or [name for name in _COLUMNS[kind] if name in row.fields]:
        return names[0]
    if "base_status" in row.fields:
        raise InputError(
            f"{row.place}: these results of EvalPlus hold verdicts and no code. Score the file of samples that they "
            "were made from, and then give this one to `crosstest diff`."
        )
    remedy = _SET_COLUMN if kind == "program" else "Name it `tests`."
    raise InputError(
        f"{row.place}: no code was found under {', '.join(f'`{name}`' for name in _COLUMNS[kind])}; "
        f"the row has {', '.join(row.fields)[:200]}. {remedy}"
    )


def _texts(row: Row, name: str) -> list[str]:
    if name not in row.fields:
        raise InputError(f"{row.place}: there is no field `{name}`. {suggest(name, row.fields)}")
    value = row.fields[name]
    texts = value if isinstance(value, list) else [value]
    for text in texts:
        if not isinstance(text, str):
            found = "null" if text is None else repr(text)[:60]
            raise InputError(f'{row.place}: `{name}` holds {found}, not text. Write "" for an empty reply.')
    # A row with no replies still stands for an attempt, as it does in CodeT.
    return texts or [""]


def _codet_entry(row: Row, kind: Kind, tasks: Mapping[str, Sequence[Task]]) -> SampleRow:
    prompt = row.fields["prompt"]
    if not isinstance(prompt, str):
        raise InputError(f"{row.place}: `prompt` is not text. Give the prompt that the samples continue.")
    prompt = prompt.replace("\r\n", "\n")
    homes = {}
    for dataset, among in tasks.items():
        lengths = {
            task.task_id: len(start)
            for task in among
            for start in (task.prompt, task.head)
            if start and prompt.startswith(start)
        }
        longest = [task_id for task_id, length in lengths.items() if length == max(lengths.values())]
        if len(longest) > 1:
            raise InputError(
                f"{row.place}: this prompt fits both {longest[0]} and {longest[1]}. "
                "Write a row with `task_id` and `completion` for each sample."
            )
        if longest:
            homes[dataset] = longest[0]
    if tasks and not homes:
        raise InputError(
            f"{row.place}: this `prompt` does not start with the prompt of any task of {' or '.join(tasks)}. Use the "
            "tasks that were sampled from; for CodeT's published samples, HumanEval_for_code_generation.jsonl."
        )
    # A test prompt is a program prompt with more after it, so a mix-up would otherwise score as nonsense.
    if kind == "program" and prompt.rstrip().endswith("\nassert"):
        raise InputError(f"{row.place}: the prompt ends in `assert`, so these are tests. Give this file as the tests.")
    extra = {key: value for key, value in row.fields.items() if key not in ("task_id", "prompt", "samples")}
    return SampleRow(homes, "continuation", _texts(row, "samples"), extra, row.place)
