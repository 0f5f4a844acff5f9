"""`max_cost` holds however a host counts tokens."""

import asyncio

import pytest
from host_faults import sent
from standin import StandIn

from crosstest.errors import JobError
from crosstest.generation.client import Client, Job, Request, for_each
from crosstest.generation.models import Model
from crosstest.generation.spending import Account

REQUESTS = [Request(prompt="a", purpose="program", seed=n, temperature=1, top_p=1, max_tokens=10) for n in range(40)]


@pytest.mark.parametrize(
    ("usage", "finish_reason", "bill"),
    [
        ({"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 15}, "stop", 10),
        ({"prompt_tokens": 5, "completion_tokens": 1, "total_tokens": 30}, "stop", 25),  # reasoning beyond max_tokens
        (None, "stop", 10),
        ({"prompt_tokens": 5}, "stop", 10),
        ({"prompt_tokens": 5, "completion_tokens": 10}, "network_error", 10),
    ],
)
def test_max_cost_holds_over_reruns(tmp_path, usage, finish_reason, bill):
    async def run():
        model = Model(**server.settings(price={"prompt": 0, "reply": 1e6}))  # a token costs 1
        async with Client(
            tmp_path, model, Job("sampling", "d"), Account(model="m", max_cost=100, folder=tmp_path)
        ) as client:
            await for_each(REQUESTS, client.ask, at_once=40)

    answer = {"choices": [{"message": {"content": "x"}, "finish_reason": finish_reason}], "usage": usage}
    with StandIn(lambda asked: sent(answer), latency=0.02) as server:
        for _ in range(3):
            with pytest.raises(JobError, match="Stopped at max_cost"):
                asyncio.run(run())
    assert 50 <= len(server.requests) * bill <= 100
