import asyncio

import pytest

from crosstest.generation import retries
from crosstest.generation.client import Client, Job, Request
from crosstest.generation.models import Model
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.results.folder import Folder


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.002)
    monkeypatch.setattr(retries, "LONGEST_WAIT", 0.1)


@pytest.fixture
def ask(tmp_path):
    """Ask for prompts at once, in one client's lifetime, and return the replies."""

    def ask(settings, *prompts, job="", **fields):
        fields = {"purpose": "program", "seed": 0, "temperature": 1, "top_p": 0.95, "max_tokens": 100, **fields}

        async def run():
            async with Client(tmp_path / "store", Model(**settings), Job(job, "")) as client:
                return await asyncio.gather(*(client.ask(Request(prompt=prompt, **fields)) for prompt in prompts))

        return asyncio.run(run())

    return ask


@pytest.fixture
def folder(tmp_path):
    """A study's folder whose dataset `sums` has two tasks, as the stand-in's default replies expect them."""
    heads = [f'def add(a, b):\n    """Return the sum of two {kind}."""\n' for kind in ("integers", "numbers")]
    tasks = [
        Task(
            task_id=f"sums/{number}",
            prompt=head,
            head=head,
            entry_point="add",
            reference="def add(a, b):\n    MARKED_REFERENCE = a + b\n    return MARKED_REFERENCE\n",
            test="assert add(424242, 1) == 424243, 'MARKED_TEST'",
            time_limit=2,
        )
        for number, head in enumerate(heads)
    ]
    write_view(Folder(tmp_path).tasks("sums"), tasks)
    return Folder(tmp_path)
