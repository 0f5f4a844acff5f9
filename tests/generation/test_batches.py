"""`batch: true` pays for each reply once, at half the price, however runs and batches end."""

import asyncio
from collections import Counter

import pytest
from batch_host import EXPIRED, BatchHost
from standin import Refusal, StandIn

from crosstest.errors import InputError, JobError
from crosstest.generation.batch_notes import BatchNote, batch_notes, in_flight
from crosstest.generation.batches import queue
from crosstest.generation.client import Client, Job, Request
from crosstest.generation.models import Model
from crosstest.generation.spending import Account, total_cost
from crosstest.records.usage import Usage
from crosstest.records.views import read_view

PRICE = {"prompt": 0, "reply": 2e6}  # in a batch a token costs 1, and so a reply 10
PROMPTS = [f"task {n:03}" for n in range(12)]
REPLIES = [prompt * 5 for prompt in PROMPTS]


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(queue, "QUIET_SECONDS", 0.005)
    monkeypatch.setattr(queue, "POLL_SECONDS", 0.005)


def echo(asked):
    return asked.prompt * 5


def run(folder, host, max_cost=None, stop_when=None, prompts=PROMPTS, **settings):
    """The replies' texts. The job is interrupted once `stop_when` holds."""
    model = Model(**host.settings(**{"batch": True, "price": PRICE} | settings))
    fields = {"purpose": "program", "seed": 0, "temperature": 1, "top_p": 1, "max_tokens": 10}
    requests = [Request(prompt=prompt, index=index, **fields) for index, prompt in enumerate(prompts)]

    async def job():
        account = Account(model="m", max_cost=max_cost, folder=folder)
        async with Client(folder / "store", model, Job("sampling", "d"), account) as client:
            replies = await asyncio.gather(*map(client.ask, requests))
        client.write_usage(folder / "usage" / "sample.jsonl")
        return [reply.text for reply in replies]

    async def watched():
        task = asyncio.create_task(job())
        while stop_when and not task.done() and not stop_when():
            await asyncio.sleep(0.002)
        if stop_when:
            task.cancel()
            return await asyncio.gather(task, return_exceptions=True)
        return await asyncio.wait_for(task, 30)

    return asyncio.run(watched())


def usage(folder):
    return next(read_view(folder / "usage" / "sample.jsonl", Usage))


@pytest.mark.parametrize("limits", [{}, {"most_rows": 5}, {"most_bytes": 1000}, {"most_queued": 2}])
def test_batches_keep_to_the_limits_and_cost_half(tmp_path, monkeypatch, limits):
    monkeypatch.setattr(queue, "MOST_ROWS", limits.get("most_rows", queue.MOST_ROWS))
    monkeypatch.setattr(queue, "MOST_BYTES", limits.get("most_bytes", queue.MOST_BYTES))
    with BatchHost(echo, **limits) as host:
        assert run(tmp_path, host) == REPLIES
        assert (len(host.batches) == 1) == (not limits)
        assert usage(tmp_path).cost == total_cost(tmp_path) == 120
        assert run(tmp_path, host, batch=False, prompts=[*PROMPTS, "one more"])[:-1] == REPLIES
    assert (len(host.billed), len(host.requests)) == (12, 1)
    assert usage(tmp_path).cost == total_cost(tmp_path) == 120 + 20
    assert not batch_notes(tmp_path)


def test_samples_with_equal_bodies_stay_apart(tmp_path):
    with BatchHost(lambda asked: f"reply {len(host.billed)}") as host:
        assert len(set(run(tmp_path, host, prompts=["same"] * 3, extra={"seed": None}))) == 3


@pytest.mark.parametrize("fault", [EXPIRED, Refusal(500), Refusal(429)])
def test_only_failed_and_expired_rows_are_asked_again(tmp_path, fault):
    tries = Counter()

    def reply(asked):
        tries[asked.prompt] += 1
        return fault if asked.prompt in PROMPTS[:4] and tries[asked.prompt] < 3 else echo(asked)

    with BatchHost(reply) as host:
        assert run(tmp_path, host) == REPLIES
    assert [tries[prompt] for prompt in PROMPTS] == [3] * 4 + [1] * 8
    assert total_cost(tmp_path) == 120


def test_a_row_that_keeps_failing_is_missing_and_a_filtered_one_is_refused(tmp_path):
    faults = {PROMPTS[0]: Refusal(500), PROMPTS[1]: Refusal(400, "content_policy")}
    with BatchHost(lambda asked: faults.get(asked.prompt) or echo(asked)) as host:
        assert run(tmp_path, host) == ["", "", *REPLIES[2:]]
    assert (usage(tmp_path).missing, usage(tmp_path).refused) == (1, 1)


@pytest.mark.parametrize("knows_its_id", [True, False])
def test_a_stopped_run_finds_its_batches(tmp_path, monkeypatch, knows_its_id):
    monkeypatch.setattr(queue, "MOST_ROWS", 4)
    with BatchHost(echo) as host:
        host.holding = True
        run(tmp_path, host, stop_when=lambda: sum(bool(note.batch_id) for note in in_flight(tmp_path)) == 3)
        assert total_cost(tmp_path) == 120 and not host.billed
        for note in in_flight(tmp_path) if not knows_its_id else ():
            note.model_copy(update={"batch_id": None}).save(tmp_path)
        with pytest.raises(InputError, match="would be paid for twice"):
            run(tmp_path, host, batch=False)
        host.holding = False
        # What the second run has no use for waits for the third.
        assert run(tmp_path, host, max_cost=120, prompts=PROMPTS[:1]) == REPLIES[:1]
        assert run(tmp_path, host, max_cost=120) == REPLIES
    assert (len(host.batches), len(host.billed), total_cost(tmp_path)) == (3, 12, 120)
    assert not batch_notes(tmp_path)


def test_a_batch_is_counted_once_if_the_job_dies_as_it_is_counted(tmp_path, monkeypatch):
    save = BatchNote.save

    def failing(note, folder):
        if note.settled:
            raise OSError("the disk is full")
        save(note, folder)

    with BatchHost(echo) as host:
        with monkeypatch.context() as patch, pytest.raises(OSError, match="full"):
            patch.setattr(BatchNote, "save", failing)
            run(tmp_path, host)
        assert run(tmp_path, host) == REPLIES
    assert (len(host.billed), total_cost(tmp_path)) == (12, 120)


def test_a_lost_answer_makes_no_second_batch(tmp_path):
    with BatchHost(echo) as host:
        host.answers_to_lose = 1
        assert run(tmp_path, host) == REPLIES
    assert len(host.batches) == 1


def test_max_cost_holds(tmp_path):
    with BatchHost(echo) as host:
        for _ in range(2):
            with pytest.raises(JobError, match="Stopped at max_cost: 70 of 75 is spent"):
                run(tmp_path, host, max_cost=75)
        assert [len(host.rows(batch)) for batch in host.batches.values()] == [1, 6]
        assert run(tmp_path, host, max_cost=120) == REPLIES
    assert len(host.billed) == 12


def test_a_host_that_wants_max_completion_tokens_gets_it(tmp_path):
    refusal = Refusal(400, "Use 'max_completion_tokens' instead.")
    with BatchHost(lambda asked: refusal if "max_tokens" in asked.body else echo(asked)) as host:
        assert run(tmp_path, host) == REPLIES
    assert len(host.batches) == 2


@pytest.mark.parametrize(("ending", "batches"), [("failed", 1), ("cancelled", 1), ("expired", 3)])
def test_batches_that_give_nothing_stop_the_job(tmp_path, ending, batches):
    with BatchHost(echo) as host:
        host.ending = ending
        with pytest.raises(JobError, match=f"as {ending}"):
            run(tmp_path, host)
        assert (len(host.batches), total_cost(tmp_path)) == (batches, 0)
        host.ending = None
        assert run(tmp_path, host) == REPLIES


def test_a_host_with_no_batch_api_is_named(tmp_path):
    with StandIn() as host, pytest.raises(InputError, match="remove `batch: true`"):
        run(tmp_path, host)
