import pytest
from stages import missing_samples, sample
from standin import Answer, Refusal, StandIn, default_reply

from crosstest.errors import JobError
from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.records.replies import Sample
from crosstest.records.views import read_view


def arguments(folder, server, *, model=None, seeds=(0,), prompts=None, **sampling):
    return {
        "folder": folder,
        "dataset": "sums",
        "model": "m",
        "settings": Model(**server.settings(**model or {})),
        "sampling": Sampling(**{"programs": 3, "suites": 2, **sampling}),
        "seeds": list(seeds),
        "prompts": prompts or {},
    }


def written(folder):
    return list(read_view(folder.replies("sums", "m"), Sample))


def test_every_sample_has_its_place_and_its_own_seed(folder):
    with StandIn() as server:
        sample(**arguments(folder, server, seeds=[0, 7], programs=2, suites=1))
    places = [(s.kind, s.seed, s.index) for s in written(folder) if s.task_id == "sums/1"]
    assert places == [("program", *place) for place in ((0, 0), (0, 1), (7, 0), (7, 1))] + [
        ("suite", 0, 0),
        ("suite", 7, 0),
    ]
    assert len({asked.seed for asked in server.requests}) == 12
    assert all(("assert" in s.reply.text) == (s.kind == "suite") and s.form == "reply" for s in written(folder))
    assert not any("MARKED" in asked.prompt for asked in server.requests)


# The first study makes 2 tasks x (3 programs + 2 suites) = 10 requests.
@pytest.mark.parametrize(
    ("edit", "requests"),
    [
        ({}, 0),
        ({"programs": 5}, 4),
        ({"programs": 1, "suites": 0}, 0),
        ({"seeds": [0, 1]}, 10),
        ({"model": {"concurrency": 3, "gpus": 4, "minutes": 5}}, 0),
        ({"temperature": 1}, 0),
        ({"temperature": 0.5}, 10),
        ({"top_p": 0.5}, 10),
        ({"max_tokens": 99}, 10),
        ({"prompts": {"program": "Solve {{ prompt }}"}}, 6),
        ({"model": {"model": "other"}}, 10),
        ({"model": {"revision": "v2"}}, 10),
        ({"model": {"dtype": "float16"}}, 10),
        ({"model": {"quantization": "fp8"}}, 10),
        ({"model": {"context_length": 999}}, 10),
        ({"model": {"system": "Be brief."}}, 10),
        ({"model": {"extra": {"top_k": 5}}}, 10),
        ({"model": {"chat": False}}, 10),
    ],
)
def test_an_edit_costs_only_the_requests_it_changes(folder, edit, requests):
    with StandIn() as first, StandIn() as elsewhere:
        sample(**arguments(folder, first))
        edited = arguments(folder, elsewhere, **edit)
        assert missing_samples(**edited) == requests
        sample(**edited)
    assert (len(first.requests), len(elsewhere.requests), missing_samples(**edited)) == (10, requests, 0)


def test_a_failed_job_keeps_its_replies_and_the_rerun_matches_an_undisturbed_one(folder):
    server = StandIn(lambda asked: default_reply(asked) if len(server.requests) <= 4 else Refusal(503))
    with server, pytest.raises(JobError, match="Finished replies are kept"):
        sample(**arguments(folder, server, model={"concurrency": 1}))
    with StandIn() as server:
        sample(**arguments(folder, server))
        assert len(server.requests) == 6
        resumed = written(folder)
        folder.store.rename(folder.root / "old")
        sample(**arguments(folder, server))
    assert written(folder) == resumed


def test_a_prompt_past_the_context_spoils_only_its_own_samples(folder, caplog):
    def reply(asked):
        return Refusal(400, "The prompt exceeds the context window.") if "integers" in asked.prompt else "fine"

    with StandIn(reply) as server:
        sample(**arguments(folder, server))
        assert missing_samples(**arguments(folder, server)) == 0
    outcomes = {(s.task_id, s.reply.finish_reason, s.reply.text) for s in written(folder)}
    assert outcomes == {("sums/0", "context", ""), ("sums/1", "stop", "fine")}
    assert "sums/0" in caplog.text


def test_a_base_model_continues_the_code(folder):
    with StandIn(lambda asked: Answer("    return a + b", "length")) as server:
        sample(**arguments(folder, server, model={"chat": False, "concurrency": 1}, programs=1, suites=1))
    program, suite = server.requests[:2]
    head = 'def add(a, b):\n    """Return the sum of two integers."""\n'
    assert (program.path, program.prompt) == ("/v1/completions", head)
    assert suite.prompt == head + "    ...\n\n\n# Tests of add\nassert"
    assert "\ndef " in program.body["stop"]
    assert {(s.form, s.reply.finish_reason) for s in written(folder)} == {("continuation", "length")}
