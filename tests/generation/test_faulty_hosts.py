"""A fault of the host is never an answer of the model's."""

import multiprocessing
import os
import random
import signal
import sys

import pytest
from host_faults import FAULTS, from_provider, sent
from stages import sample
from standin import Answer, Refusal, StandIn

from crosstest.errors import InputError, JobError
from crosstest.generation import retries
from crosstest.generation.client import Client, Request
from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.records.replies import Sample
from crosstest.records.usage import Usage
from crosstest.records.views import read_view
from crosstest.store import Shelf

RIGHT = "```python\ndef add(a, b):\n    return a + b\n```"
OTHERS = [f"prompt {number}" for number in range(4)]


@pytest.fixture(autouse=True)
def no_long_waits(short_waits, monkeypatch):
    monkeypatch.setattr(retries, "LONGEST_WAIT", 0.01)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_ends_in_the_whole_reply(ask, fault):
    with StandIn(lambda asked: FAULTS[fault](RIGHT) if len(server.requests) <= 3 else RIGHT) as server:
        [reply] = ask(server.settings(), "hello")
    assert (reply.text, reply.finish_reason) == (RIGHT, "stop")
    assert [asked.body["max_tokens"] for asked in server.requests] == [100] * 4


@pytest.mark.parametrize("fault", [name for name in FAULTS if name != "wrapped 429"])
def test_a_lasting_fault_leaves_a_reply_missing_until_the_next_run(ask, fault):
    with StandIn(lambda asked: FAULTS[fault](RIGHT) if asked.prompt == "hello" else RIGHT) as server:
        assert [reply.missing for reply in ask(server.settings(), "hello", *OTHERS)] == [True] + [False] * 4
        server.reply, server.requests = lambda asked: RIGHT, []
        assert {reply.text for reply in ask(server.settings(), "hello", *OTHERS)} == {RIGHT}
    assert [asked.prompt for asked in server.requests] == ["hello"]


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        (lambda: sent({"error": {"code": 401}}), InputError, "valid API key"),
        (lambda: sent({"error": {"code": "invalid_api_key"}}), InputError, "valid API key"),
        (lambda: sent({"error": {"code": 402, "message": "Top up"}}), JobError, "out of credit"),
        (lambda: from_provider(404, "No endpoint has it"), InputError, "Provider returned error: No endpoint has it"),
        (lambda: from_provider(400, '{"error": {"message": "No top_p here"}}', 400), InputError, "top_p: null"),
        (
            lambda: Refusal(429, "Request too large for m on tokens per min (TPM): Limit 30000, Requested 33000."),
            InputError,
            "Requested 33000.*lower `sampling.max_tokens`",
        ),
    ],
)
def test_what_no_retry_can_mend_stops_at_once_with_its_cause(ask, answer, error, words):
    with StandIn(lambda asked: answer()) as server, pytest.raises(error, match=words):
        ask(server.settings(), "hello")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "ending"),
    [
        (lambda: Answer("x", "eos_token"), "stop"),
        (lambda: Answer("x", "MAX_TOKENS"), "length"),
        (lambda: Answer(None, "length"), "length"),
        (lambda: Answer("    "), "stop"),
        (lambda: from_provider(400, "The maximum context length is 9 tokens"), "context"),
    ],
)
def test_an_ending_that_the_model_or_the_prompt_caused_is_stored(ask, answer, ending):
    with StandIn(lambda asked: answer()) as server:
        assert ask(server.settings(), "hello")[0].finish_reason == ending
        server.requests = []
        assert ask(server.settings(), "hello")[0].finish_reason == ending
    assert not server.requests


def test_a_passing_refusal_about_length_shortens_no_reply(ask):
    with StandIn(lambda asked: Refusal(413) if len(server.requests) == 1 else str(asked.body["max_tokens"])) as server:
        assert ask(server.settings(), "hello")[0].text == "100"


@pytest.mark.parametrize(
    ("old", "asked_again"),
    [
        ({"text": "", "finish_reason": "stop"}, True),
        ({"text": "def ad", "finish_reason": "network_error", "reply_tokens": 2}, True),
        ({"text": "", "finish_reason": "stop", "reply_tokens": 1}, False),
        ({"text": "", "finish_reason": "context"}, False),
        ({"text": "", "finish_reason": "length", "refused": True}, False),
        ({"text": "wrong", "finish_reason": "eos"}, False),
    ],
)
def test_a_fault_that_an_earlier_release_stored_is_asked_again_once(ask, tmp_path, old, asked_again):
    request = Request(prompt="hello", purpose="program", seed=0, temperature=1, top_p=0.95, max_tokens=100)
    with StandIn(lambda asked: RIGHT) as server:
        client = Client(tmp_path / "store", Model(**server.settings()))
        with Shelf(tmp_path / "store", f"replies/{client.identity}") as shelf:
            shelf.put(client.key(request), {"reasoning": "", "job": "", **old})
        texts = [ask(server.settings(), "hello")[0].text for _ in range(2)]
    assert (texts, len(server.requests)) == ([RIGHT if asked_again else old["text"]] * 2, asked_again)


class Weather:
    """A host whose real replies are all right. Each run meets its own mix of faults, and may be killed or refused."""

    def __init__(self, seed):
        self.random, self.victim = random.Random(seed), None
        self.calm()

    def calm(self):
        self.rate, self.doomed, self.left, self.ending = 0, None, -1, None

    def storm(self):
        self.rate, self.doomed = self.random.choice([0.3, 0.6, 0.95]), self.random.choice([None, 0, 1])
        self.left, self.ending = self.random.randrange(1, 30), self.random.choice(["kill", "key", None])

    def __call__(self, asked):
        self.left -= 1
        if self.left == 0 and self.ending == "key":
            return Refusal(401)
        if self.left == 0 and self.ending == "kill":
            self.victim.kill()
        if asked.seed % 4 == self.doomed or self.random.random() < self.rate:
            return self.random.choice(list(FAULTS.values()))(RIGHT)
        return RIGHT


def sample_or_stop_clearly(arguments):
    try:
        sample(**arguments)
    except (InputError, JobError):
        sys.exit(2)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CROSSTEST_TEST_STORMS", 6))))
def test_under_any_mix_of_faults_kills_and_reruns_every_sample_is_right_or_missing(folder, seed):
    weather, fork = Weather(seed), multiprocessing.get_context("fork")
    with StandIn(weather) as server:
        arguments = {"folder": folder, "dataset": "sums", "model": "m", "seeds": [0], "prompts": {}}
        arguments |= {"settings": Model(**server.settings(concurrency=3)), "sampling": Sampling(programs=8, suites=2)}
        for change in (weather.storm, weather.storm, weather.storm, weather.calm):
            change()
            weather.victim = run = fork.Process(target=sample_or_stop_clearly, args=[arguments])
            run.start()
            run.join()
            assert run.exitcode in (0, 2, -signal.SIGKILL)
            if run.exitcode == 0:
                replies = [each.reply for each in read_view(folder.replies("sums", "m"), Sample)]
                missing = sum(row.missing for row in read_view(folder.usage("sums", "m", "sample"), Usage))
                assert sum(reply.missing for reply in replies) == missing
                assert [reply.text for reply in replies if not reply.missing] == [RIGHT] * (20 - missing)
    assert (run.exitcode, missing) == (0, 0)
