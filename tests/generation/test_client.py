import asyncio
import logging
import socket
import time
from pathlib import Path

import pytest
from aiohttp import web
from standin import DROP, Answer, Refusal, StandIn, tokens

from crosstest.errors import InputError, JobError
from crosstest.generation import pacing, retries
from crosstest.generation.client import Client, Job, Request, for_each
from crosstest.generation.models import Model
from crosstest.store.segments import Segment

KEY = "sk-test-0123456789abcdefghij"


def in_turn(*answers):
    waiting = list(answers)
    return lambda asked: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def everything_in(folder):
    """The text of every file, with the store's records unpacked."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    records = [record.opened()[1] for path in files if path.suffix == ".segment" for record in Segment(path).records()]
    return b"".join([*map(Path.read_bytes, files), *records]).decode(errors="replace")


def test_a_request_carries_every_setting(ask):
    with StandIn(in_turn(Answer(None, "length", "Let me think"))) as server:
        settings = server.settings(system="Be brief.", extra={"top_k": 5, "top_p": None})
        [reply] = ask(settings, "12345678", temperature=0.5)
    [asked] = server.requests
    assert 0 <= asked.body.pop("seed") < 2**31
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "12345678"}]
    assert asked.body == {"model": "stand-in", "messages": messages, "temperature": 0.5, "max_tokens": 100, "top_k": 5}
    assert (reply.text, reply.reasoning, reply.finish_reason, reply.prompt_tokens) == ("", "Let me think", "length", 2)


@pytest.mark.parametrize(
    ("message", "text", "reasoning"),
    [
        ({"content": "a", "reasoning_content": "r"}, "a", "r"),
        ({"content": [{"type": "thinking", "thinking": "r"}, {"type": "text", "text": "a"}]}, "a", ""),
        ({"content": "half a pair \ud83d"}, "half a pair ?", ""),
    ],
)
def test_other_servers_answers_are_read(ask, message, text, reasoning):
    with StandIn(lambda asked: web.json_response({"choices": [{"message": message}]})) as server:
        [reply] = ask(server.settings(), "hello")
    assert (reply.text, reply.reasoning, reply.finish_reason) == (text, reasoning, "stop")


def test_identical_requests_are_made_once_and_slots_are_limited(ask):
    with StandIn(lambda asked: asked.prompt, latency=0.05) as server:
        replies = ask(server.settings(concurrency=3), *"abcdefgh" * 3)
    assert [reply.text for reply in replies] == list("abcdefgh" * 3)
    assert len(server.requests) == 8
    assert server.most_in_flight <= 3


@pytest.mark.parametrize(
    "fault",
    [Refusal(429), Refusal(500), Refusal(503), Refusal(408), DROP, Answer("half", "abort"), web.json_response({})],
)
def test_a_passing_fault_is_retried_and_never_stored(ask, tmp_path, fault):
    with StandIn(in_turn(fault, "whole")) as server:
        assert ask(server.settings(), "hello")[0].text == "whole"
    assert len(server.requests) == 2
    assert "half" not in everything_in(tmp_path)


def test_a_rate_limit_is_waited_out_as_told(ask, monkeypatch):
    monkeypatch.setattr(pacing, "_LONGEST_PAUSE", 0.01)
    limits = [Refusal(429)] * retries.TRIES
    with StandIn(in_turn(Refusal(429, headers={"Retry-After": "0.4"}), *limits, "whole")) as server:
        assert ask(server.settings(), "hello")[0].text == "whole"
    assert server.spans[1][0] - server.spans[0][1] >= 0.4


def test_a_rate_limit_that_lets_nothing_through_ends_the_job(ask, monkeypatch):
    monkeypatch.setattr(retries, "PATIENCE", 0.05)
    with StandIn(in_turn(Refusal(429, "Slow down"))) as server, pytest.raises(JobError, match="Slow down"):
        ask(server.settings(), "hello")


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (Refusal(401, f"Incorrect API key: {KEY[:11]}***"), InputError, r"HTTP 401\)\. Check the key in \$THE_KEY"),
        (Refusal(404, f"No such model for {KEY}"), InputError, "No such model.*Check `model`"),
        (Refusal(400, f"Unknown field, dear {KEY}"), InputError, "Unknown field.*`extra`"),
        (Refusal(400, "max_tokens is not allowed"), InputError, "Check `max_tokens`"),
        (Refusal(429, "insufficient_quota"), JobError, "out of credit"),
        (Refusal(500, f"Crashed on Bearer {KEY}"), JobError, "failed 12 times.*Crashed"),
        (Answer("half", "abort"), JobError, "gave up on the reply"),
        (web.Response(text="<html>", content_type="text/html"), InputError, "web page. Check `url`"),
    ],
)
def test_a_lasting_fault_gives_one_message_without_the_key(ask, tmp_path, monkeypatch, caplog, answer, error, words):
    monkeypatch.setenv("THE_KEY", KEY + "\n")
    caplog.set_level(logging.INFO)
    with StandIn(in_turn(answer)) as server, pytest.raises(error, match=words) as raised:
        ask(server.settings(key_variable="THE_KEY"), "hello")
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY[:11] not in str(raised.value) + caplog.text + "".join(map(str, raised.getrepr(chain=True).chain[:-1]))
    assert everything_in(tmp_path) == ""


def test_a_key_echoed_in_a_reply_is_not_stored(ask, tmp_path, monkeypatch):
    monkeypatch.setenv("THE_KEY", KEY)
    with StandIn(lambda asked: Answer(asked.headers["Authorization"], reasoning=KEY)) as server:
        assert ask(server.settings(key_variable="THE_KEY"), "hello")[0].text == "Bearer [API key]"
    assert KEY not in everything_in(tmp_path)


def test_a_key_goes_only_where_the_study_sends_it(ask, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    with StandIn() as server:
        ask(server.settings(), "hello")
    assert KEY not in str(server.requests[0].headers)


@pytest.mark.parametrize(("value", "words"), [("", r"\$THE_KEY is not set"), ("sk-a\nb", "holds a space")])
def test_a_key_is_needed_only_on_a_miss(ask, monkeypatch, value, words):
    with StandIn() as server:
        first = ask(server.settings(), "hello")
    monkeypatch.setenv("THE_KEY", value)
    assert ask(server.settings(key_variable="THE_KEY"), "hello") == first
    with pytest.raises(InputError, match=words):
        ask(server.settings(key_variable="THE_KEY"), "something new")


def test_a_server_that_is_not_there(ask):
    with socket.socket() as ours:  # bound and not listening, so that connections are refused
        ours.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{ours.getsockname()[1]}/v1"
        with pytest.raises(JobError, match=r"cannot be reached.*Check `url`"):
            ask({"engine": "openai", "model": "m", "url": url}, "hello")


# A context of 4096 tokens and a prompt of 1000 leave 3096. Each refusal is in the manner of one family of servers.
@pytest.mark.parametrize(
    ("refusal", "cap", "granted"),
    [
        ("This model's maximum context length is 4096 tokens. However, you requested {total} tokens.", None, 3096),
        ("max_tokens={asked} cannot be greater than max_model_len=4,096 for this prompt", None, 3096),
        ("`inputs` tokens + `max_new_tokens` must be <= 4096. Given: {prompt} and {asked}", None, 3096),
        ("Error 400: the request exceeds the available context size", None, 2048),
        ("max_tokens is too large: {asked}. This model supports at most 3000 completion tokens.", 3000, 3000),
    ],
)
def test_a_max_tokens_that_does_not_fit_spoils_nothing(ask, refusal, cap, granted):
    def reply(asked):
        prompt, wanted = tokens(asked.prompt), asked.body["max_tokens"]
        if wanted > cap if cap else prompt + wanted > 4096:
            return Refusal(400, refusal.format(prompt=prompt, asked=wanted, total=prompt + wanted))
        return Refusal(400, "The prompt is too long") if prompt > 4096 else str(wanted)

    with StandIn(reply) as server:
        prompts = "a" * 4000, "b" * 20_000, "c" * 4000
        replies = ask(server.settings(concurrency=1), *prompts, max_tokens=32768)
    assert [(r.text, r.finish_reason) for r in replies] == [
        (str(granted), "stop"),
        ("", "context"),
        (str(granted), "stop"),
    ]


def test_a_short_room_for_one_prompt_does_not_shorten_the_others(ask):
    def reply(asked):
        prompt, wanted = tokens(asked.prompt), asked.body["max_tokens"]
        return Refusal(400, "Error 400: over the context length of 1024") if prompt + wanted > 1024 else str(wanted)

    with StandIn(reply) as server:
        replies = ask(server.settings(concurrency=1), "a" * 3600, "b" * 400, max_tokens=32768)
    assert [reply.text for reply in replies] == ["124", "924"]


def test_a_server_may_want_max_completion_tokens(ask):
    refusal = Refusal(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with StandIn(lambda a: refusal if "max_tokens" in a.body else str(a.body["max_completion_tokens"])) as server:
        assert [reply.text for reply in ask(server.settings(), "a", "b")] == ["100", "100"]


def test_jobs_that_raced_each_keep_their_own_reply(tmp_path, ask):
    request = Request(prompt="hello", purpose="program", seed=0, temperature=1, top_p=0.95, max_tokens=100)

    async def race(clients):
        for client in clients:
            async with client:
                await client.ask(request)
            time.sleep(0.001)

    with StandIn(in_turn("one", "two")) as server:
        asyncio.run(race([Client(tmp_path / "store", Model(**server.settings()), Job(job, "")) for job in "ab"]))
    assert [ask(server.settings(), "hello", job=job)[0].text for job in "abc"] == ["one", "two", "one"]


def test_for_each_draws_lazily_and_stops_at_an_error():
    drawn = []

    async def work(item):
        await asyncio.sleep(0)
        if item == 5:
            raise InputError("five")

    with pytest.raises(InputError, match="five"):
        asyncio.run(for_each((drawn.append(n) or n for n in range(10**6)), work, at_once=3))
    assert len(drawn) < 15
