"""Qiskit HumanEval. Its tests rely on the prompt's imports, and none calls its own `check`."""

from collections.abc import Iterable, Iterator

from crosstest.datasets.fields import Fields, Text, columns_of, read_fields
from crosstest.datasets.origins import github
from crosstest.records.tasks import NEEDS_NETWORK, Task
from crosstest.syntax.outline import preamble_of, top_level
from crosstest.system.rows import Row

FILES = {
    "qiskit_human_eval-0.1.2.json": github(
        "qiskit-community/qiskit-human-eval",
        "d1b825ba1f2241065f4204987b3395d657cffd43",
        "dataset/dataset_qiskit_test_human_eval.json",
        "2261a724adc70a90fd018d8e92ac84d944b81fad6e6f80f3bf10f9dcf13682c1",
    ),
}
MARKS = ("difficulty_scale", "canonical_solution")

_NEED_IBMS_CLOUD = {f"qiskitHumanEval/{number}" for number in (43, 97, 98, 122, 129, 133, 134, 146)}


class _QiskitFields(Fields):
    prompt: Text
    canonical_solution: Text
    entry_point: Text
    test: Text


def read(rows: Iterable[Row]) -> Iterator[Task]:
    for row in rows:
        given = read_fields(row, _QiskitFields)
        head = given.prompt.rstrip() + "\n"
        # The "hard" variant of the file has prose for prompts, and whole programs for solutions.
        if not top_level(head):
            head = ""
        yield Task(
            task_id=given.task_id,
            prompt=head or given.prompt,
            entry_point=given.entry_point,
            preamble=preamble_of(head, given.entry_point),
            head=head,
            reference=head + given.canonical_solution.removeprefix("\n"),
            test=f"{given.test}\n\ncheck({given.entry_point})\n",
            image="qiskit",
            columns=columns_of(row, ["difficulty_scale"]),
            left_out=NEEDS_NETWORK if given.task_id in _NEED_IBMS_CLOUD else None,
        )
