"""Replicas divide the tasks, the cost cap and the rate limit between them."""

import asyncio

import pytest
from standin import StandIn

from crosstest.errors import JobError
from crosstest.generation import shares
from crosstest.generation.client import Client, Job, Request, for_each
from crosstest.generation.models import Model
from crosstest.generation.spending import Account
from crosstest.generation.tally import RunTally
from crosstest.pipeline.split_tasks import split_tasks
from crosstest.plan.estimates import Estimate
from crosstest.plan.requested import resource_table
from crosstest.plan.resources import Site
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.study.whole import Study

PRICE = {"prompt": 0, "reply": 1e6}  # a token costs 1, and so each reply of the stand-in 10


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(shares, "_WAIT_SECONDS", 0.01)
    with StandIn(lambda asked: "x" * 40, latency=0.02) as server:
        yield server


async def job(folder, model, replica, counts, max_cost=None):
    """`counts` gives the number of requests for each prompt."""
    fields = {"purpose": "program", "temperature": 1, "top_p": 1, "max_tokens": 10}
    requests = [Request(prompt=prompt, seed=n, **fields) for prompt in counts for n in range(counts[prompt])]
    account = Account(model="m", max_cost=max_cost, folder=folder / "spending", replica=replica)
    async with Client(folder / "store", model, Job("sampling", "d"), account) as client:
        await for_each(requests, client.ask, at_once=40)


def run_replicas(folder, model, counts, max_cost=None):
    async def run():
        jobs = (job(folder, model, n, {f"task {n}": count}, max_cost) for n, count in enumerate(counts, 1))
        return await asyncio.gather(*jobs, return_exceptions=True)

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("replicas", "expected"), [(2, ["acd", "be"]), (3, ["ace", "b", "d"]), (5, ["ac", *"bde", ""])]
)
def test_every_task_has_one_replica_and_equal_prompts_the_same(tmp_path, replicas, expected):
    prompts = {"a": "1", "b": "2", "c": "1", "d": "3", "e": "4"}
    write_view(tmp_path / "all", [Task(task_id=n, prompt=p, entry_point="f", test="f()") for n, p in prompts.items()])
    for replica, names in enumerate(expected, 1):
        split_tasks(tmp_path / "all", tmp_path / "share", replica, replicas)
        assert "".join(task.task_id for task in read_view(tmp_path / "share", Task)) == names


def test_replicas_run_at_once_and_keep_to_one_cap(tmp_path, server):
    model = Model(**server.settings(price=PRICE, replicas=3, concurrency=1))
    for _ in range(2):
        errors = run_replicas(tmp_path, model, [20, 20, 20], max_cost=205)
        assert all(isinstance(error, JobError) and "200 of 205 is spent" in str(error) for error in errors)
    assert len(server.requests) == 20
    assert server.most_in_flight == 3


def test_a_replica_gets_what_the_others_leave_of_the_cap(tmp_path, server):
    model = Model(**server.settings(price=PRICE, replicas=3))
    assert run_replicas(tmp_path, model, [1, 18, 1], max_cost=200) == [None] * 3
    assert len(server.requests) == 20


def test_replicas_keep_to_one_rate(tmp_path, server):
    model = Model(**server.settings(replicas=3, requests_per_minute=1200))
    assert run_replicas(tmp_path, model, [6, 6, 6]) == [None] * 3
    arrivals = sorted(arrived for arrived, _ in server.spans)
    assert arrivals[-1] - arrivals[0] > 0.55  # five gaps of 0.15 s; with the whole rate each, of 0.05 s


def test_what_replicas_bought_is_not_called_reused(tmp_path, server):
    model = Model(**server.settings(replicas=2))
    asyncio.run(job(tmp_path, model, None, {"task 1": 2}))
    tally = RunTally(tmp_path / "spending", [])
    run_replicas(tmp_path, model, [3, 4])
    asyncio.run(job(tmp_path, model, None, {"task 1": 3, "task 2": 4}))
    assert len(server.requests) == 7
    assert tally.sentence() == "Replies: 2 reused, 5 bought."


def test_a_dry_run_shows_what_each_job_asks_for(monkeypatch):
    monkeypatch.setattr("crosstest.plan.resources._nodes", str)
    model = {"engine": "vllm", "model": "a/b", "gpus": 2, "replicas": 4, "minutes": 90}
    study = Study.model_validate({"datasets": {"d": {"path": "tasks.jsonl"}}, "models": {"m": model}})
    site = Site(cores=8, cluster=True, gpu_partition="gpu", gpu_model="a100")
    estimates = [Estimate("sampling", "d", "m", 5), Estimate("judging", "d", "m", 0)]
    rows = [" ".join(line.split()) for line in resource_table(study, site, estimates)]
    assert rows[1] == "sampling m on d, each of 4 replicas gpu 2 a100 6 72,000 MB 1:30:00"
    assert rows[2].startswith("running programs (default) 0 8")
