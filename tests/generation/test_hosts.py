"""What paid hosts do: refuse one prompt, refuse a setting, limit the rate, cut a prompt, and charge."""

import asyncio
import time
from collections import deque

import pytest
from aiohttp import web
from standin import Refusal, StandIn

from crosstest.errors import InputError, JobError
from crosstest.generation import retries
from crosstest.generation.client import Client, Job, Request, for_each
from crosstest.generation.models import Model
from crosstest.generation.spending import Account, spent

PROMPTS = [f"prompt {number}" for number in range(8)]


@pytest.mark.parametrize(
    ("answer", "ending", "asked_again"),
    [
        (
            Refusal(400, "Could not finish the message because max_tokens or model output limit was reached"),
            "length",
            0,
        ),
        ({"choices": [{"finish_reason": "content_filter"}]}, "content_filter", 0),
        (Refusal(403, "Your input was flagged by moderation"), "content_filter", 0),
        (Refusal(400, "Content Exists Risk"), "content_filter", 0),
        (Refusal(400, "Wir lehnen das ab"), "missing", 2 * retries.TRIES_IF_UNCLEAR),
    ],
)
def test_a_refusal_of_some_prompts_spoils_only_those(ask, answer, ending, asked_again):
    def reply(asked):
        return "fine" if asked.prompt[-1] not in "04" else web.json_response(answer) if type(answer) is dict else answer

    with StandIn(reply) as server:
        replies = ask(server.settings(), *PROMPTS)
        before = len(server.requests)
        assert ask(server.settings(), *PROMPTS) == replies
    assert [(each.text, each.finish_reason) for each in replies] == [("", ending), *[("fine", "stop")] * 3] * 2
    assert len(server.requests) - before == asked_again


def test_a_refusal_of_every_prompt_stops_the_job_and_stores_nothing(ask):
    with StandIn(lambda asked: Refusal(400, "Content Exists Risk")) as server, pytest.raises(InputError, match="Risk"):
        ask(server.settings(concurrency=1), *(f"prompt {number}" for number in range(100)))
    assert len(server.requests) < 10
    with StandIn(lambda asked: "fine") as server:
        assert ask(server.settings(), "prompt 0")[0].text == "fine"


@pytest.mark.parametrize(
    ("said", "field"),
    [
        ("Unsupported parameter: 'top_p' is not supported with this model.", "top_p"),
        ("`temperature` and `top_p` cannot both be specified for this model.", "top_p"),
        ('Invalid JSON payload received. Unknown name "seed": Cannot find field.', "seed"),
    ],
)
def test_a_refused_setting_gets_the_line_to_add(ask, said, field):
    with StandIn(lambda asked: Refusal(400, said) if field in asked.body else "fine") as server:
        with pytest.raises(InputError, match=f"add the line `extra: {{{field}: null}}`"):
            ask(server.settings(), "hello")
        assert ask(server.settings(extra={field: None}), "hello")[0].text == "fine"


@pytest.mark.parametrize("known", [True, False])
def test_a_limited_host_seldom_has_to_refuse(ask, known):
    taken = deque(maxlen=20)

    def reply(asked):
        if len(taken) == 20 and time.monotonic() - taken[0] < 0.5:
            return Refusal(429)
        taken.append(time.monotonic())
        return "fine"

    with StandIn(reply) as server:
        ask(server.settings(requests_per_minute=2400 if known else None), *map(str, range(100)))
    assert len(server.requests) - 100 <= 15


def test_a_cut_prompt_gets_a_warning(ask, caplog):
    answer = {"choices": [{"message": {"content": "x"}}], "usage": {"prompt_tokens": 100, "completion_tokens": 1}}
    with StandIn(lambda asked: web.json_response(answer)) as server:
        ask(server.settings(), "word " * 110)
        assert not caplog.text
        ask(server.settings(), "word " * 1000)
    assert "may be cutting prompts" in caplog.text


def test_max_cost_is_never_passed_and_a_higher_one_goes_on(tmp_path):
    requests = [
        Request(prompt="abcd", purpose="program", seed=n, temperature=1, top_p=1, max_tokens=10) for n in range(20)
    ]

    async def run(server, most):
        model = Model(**server.settings(price={"prompt": 0, "reply": 1e5}))  # a reply of 10 tokens costs 1
        async with Client(
            tmp_path, model, Job("sampling", "d"), Account(model="m", max_cost=most, folder=tmp_path)
        ) as client:
            await for_each(requests, client.ask, at_once=20)

    with StandIn(lambda asked: "x" * 40) as server:
        for _ in range(2):
            with pytest.raises(JobError, match=r"7 of 7\.5 is spent.*raise `max_cost`"):
                asyncio.run(run(server, 7.5))
        asyncio.run(run(server, 100))
    assert (len(server.requests), [row.cost for row in spent(tmp_path)]) == (20, [20])
