"""LeetCodeDataset. Its `prompt` is a block of imports, and its `input_output` holds error strings, so is not read."""

from collections.abc import Iterable, Iterator

from crosstest.datasets.fields import Fields, Text, columns_of, read_fields
from crosstest.datasets.origins import github
from crosstest.records.tasks import Task
from crosstest.system.rows import Row

FILES = {
    "LeetCodeDataset-v0.3.1-test.jsonl.gz": github(
        "newfacade/LeetCodeDataset",
        "182cd19fd53161efd70a1ef074fe1056b659bfa3",
        "data/LeetCodeDataset-v0.3.1-test.jsonl.gz",
        "3ae536cb41342076691730b72424fdfb9264f233e05c81bf37b5f7e227ea1853",
    ),
}
MARKS = ("problem_description", "starter_code", "completion")


# The preamble's star imports of `math` and `operator` hide them, and `math.pow` takes no modulus.
_BUILT_INS_AGAIN = "\npow = abs = None\ndel pow, abs\n"


class _LeetCodeFields(Fields):
    problem_description: Text
    starter_code: Text
    prompt: Text
    completion: Text
    entry_point: Text
    test: Text


def read(rows: Iterable[Row]) -> Iterator[Task]:
    for row in rows:
        given = read_fields(row, _LeetCodeFields)
        head = given.starter_code.rstrip() + "\n"
        yield Task(
            task_id=given.task_id,
            prompt=f"{given.problem_description.strip()}\n\nStart from this code:\n```python\n{head}```\n",
            entry_point=given.entry_point,
            preamble=given.prompt,
            after_preamble=_BUILT_INS_AGAIN,
            columns=columns_of(row, ["difficulty", "estimated_date"]),
            head=head,
            reference=given.completion,
            test=f"{given.test}\n\ncheck({given.entry_point})\n",
        )
