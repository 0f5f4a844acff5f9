"""Dealing a dataset's tasks out to a model's replicas."""

from pathlib import Path

from crosstest.records.tasks import read_outlines
from crosstest.system.files import replacing


def split_tasks(tasks: Path, share: Path, replica: int, replicas: int) -> None:
    """Tasks with the same prompt make the same requests, so they stay together and are paid for once."""
    numbers: dict[str, int] = {}
    with tasks.open("rb") as lines, replacing(share) as file:
        for line, task in zip(lines, read_outlines(tasks), strict=True):
            if numbers.setdefault(task.prompt, len(numbers)) % replicas == replica - 1:
                file.write(line)
