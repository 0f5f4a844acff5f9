"""The questions that were asked about one matrix."""

from crosstest.records.views import Record


class Exchange(Record):
    call: str
    answer: str | None  # None if the reference rejected the input
    in_hidden_test: bool
    remaining: list[int]  # the programs that are left afterwards


class Dialogue(Record):
    task_id: str
    seed: int
    exchanges: list[Exchange]
