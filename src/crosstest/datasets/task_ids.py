"""Which task a row of another tool's file means."""

import re
from collections.abc import Sequence

from crosstest.datasets.benchmarks import BENCHMARKS
from crosstest.datasets.other_tools import Place
from crosstest.errors import InputError
from crosstest.system.rows import Row, text_id

_OTHER_NAMES = ("question_id", "problem_id", "id")


class TaskIds:
    def __init__(self, ids: Sequence[str], chosen: Sequence[str] = ()) -> None:
        """`chosen` are those that the study's `tasks` and `limit` leave, which a file may also be in the order of."""
        self._orders, self._exact = {len(chosen): chosen, len(ids): ids}, set(ids)
        self._loose: dict[str, str | None] = {}
        for task_id in ids:
            for spelling in {_loosely(task_id), task_id.rpartition("/")[2]}:
                self._loose[spelling] = None if spelling in self._loose else task_id

    def find(self, row: Row) -> str | None:
        """`HumanEval/2` may be written `humaneval_2` or `2`. A batch's id may go on, as in `HumanEval/2-sample-7`."""
        if isinstance(place := row.fields.get("task_id"), Place):
            if place.of not in self._orders or place.number >= place.of:
                fewer = place.of < max(self._orders)
                fitting = " or ".join(name for name, each in BENCHMARKS.items() if each.size == place.of)
                raise InputError(
                    f"{row.place}: the file has no ids, only an order, and its {place.of} entries are not one for each "
                    f"of the {max(self._orders)} tasks. "
                    + (f"If they are for {fitting}, use that benchmark. " if fitting else "")
                    + (f"If they are for the first {place.of}, set the dataset's `limit` to {place.of}. " * fewer)
                    + "Otherwise give a dataset, or its `tasks`, with exactly the tasks that were sampled."
                )
            return self._orders[place.of][place.number]
        name = written_id(row)
        ends = [gap.start() for gap in re.finditer(r"[\W_]", name)] if "custom_id" in row.fields else []
        for start in (name[:end] for end in reversed([*ends, len(name)])):
            if found := start if start in self._exact else self._loose.get(start) or self._loose.get(_loosely(start)):
                return found
        return None


def written_id(row: Row) -> str:
    return text_id(row, next((name for name in ("task_id", *_OTHER_NAMES) if name in row.fields), "task_id"))


def _loosely(task_id: str) -> str:
    return task_id.strip().lower().replace("/", "_")
