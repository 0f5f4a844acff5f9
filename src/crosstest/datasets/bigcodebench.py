"""BigCodeBench. Its tests are unittest classes that use, and patch, the program's globals."""

from collections.abc import Iterable, Iterator

from crosstest.datasets.fields import Fields, Text, read_fields
from crosstest.datasets.origins import PublicFile, github, hub
from crosstest.errors import InputError
from crosstest.records.tasks import NEEDS_NETWORK, Task
from crosstest.syntax.outline import preamble_of
from crosstest.syntax.parsing import with_unix_line_ends
from crosstest.system.rows import Row

_PARQUET = "data/v0.1.4-00000-of-00001.parquet"
FILES = {
    "BigCodeBench-Hard-v0.1.4.jsonl": PublicFile(
        hub("bigcode/bigcodebench-hard", _PARQUET, "298d2cc7b96612e15e47313c3603ee124cee0c1f"),
        "73a4270b43feb81abefad7bb1b592937c768ea45c3263bedc1cabd30a9a6ce79",
        ("task_id", "complete_prompt", "code_prompt", "canonical_solution", "test", "entry_point"),
        "9791f9b2bc73a1fcd4fbd051fe8c5b3e",
    ),
    "BigCodeBench-v0.1.4.parquet": PublicFile(
        hub("bigcode/bigcodebench", _PARQUET), None, older="BigCodeBench.jsonl.gz"
    ),
    "BigCodeBench.jsonl.gz": github(
        "bigcode-project/bigcodebench-annotation",
        "a3b89850db670d7302571142b881e4f85eef18e3",
        "hf_data/BigCodeBench.jsonl.gz",
        "58142744edaf6036387f8761701f1b353432b0ed33f2edec1de8a59e7431ef7a",
    ),
}
MARKS = ("complete_prompt", "code_prompt")

_REACH_A_HOST = (59, 101, 147, 176, 314, 590, 1005, 1012)
_UNMOCKED = "https://getsamplefiles.com"  # task 1006 downloads from it, until v0.1.4 gave it a mock
_RUN_A_SERVER = (1038, 1040)
_DOWNLOAD_NLTK_DATA = (177, 290, 332, 334, 376, 383, 633, 635, 655, 656, 658, 726, 734, 806, 808, 849, 940, 1109)
_NEED_NETWORK = {f"BigCodeBench/{number}" for number in (*_REACH_A_HOST, *_RUN_A_SERVER, *_DOWNLOAD_NLTK_DATA)}


class _BigCodeBenchFields(Fields):
    complete_prompt: Text
    code_prompt: Text
    canonical_solution: Text
    entry_point: Text
    test: Text


def read(rows: Iterable[Row]) -> Iterator[Task]:
    for given in (read_fields(row, _BigCodeBenchFields) for row in rows):
        # Copies differ in the blank lines around a field, which must not change a prompt or a cell's key.
        head = given.complete_prompt.strip("\n") + "\n"
        yield Task(
            task_id=given.task_id,
            prompt=head,
            entry_point=given.entry_point,
            preamble=preamble_of(given.code_prompt, given.entry_point),
            head=head,
            reference=head + given.canonical_solution.strip("\n") + "\n",
            test=given.test.strip("\n") + "\n",
            image="bigcodebench",
            left_out=NEEDS_NETWORK if given.task_id in _NEED_NETWORK or _UNMOCKED in given.test else None,
        )


def as_instruction(task: Task, row: Row) -> Task:
    """The Instruct split, whose prompt is prose that ends in the imports and the signature."""
    if not isinstance(prompt := row.fields.get("instruct_prompt"), str) or not prompt.strip():
        raise InputError(f"{row.place}: `split: instruct` is for BigCodeBench, and needs its `instruct_prompt`.")
    head = str(row.fields["code_prompt"]).strip("\n") + "\n"
    return task.model_copy(update={"prompt": with_unix_line_ends(prompt).strip("\n") + "\n", "head": head})
