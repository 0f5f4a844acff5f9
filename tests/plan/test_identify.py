"""Whose reply is it? Each server signs its replies, so a reply from the wrong one shows."""

import asyncio
import json
import shutil
from dataclasses import replace

import pytest
import standin
from aiohttp import web
from lab import ROOT, Lab, crosstest
from standin import StandIn

from crosstest.errors import InputError
from crosstest.generation.client import Client, Request
from crosstest.generation.revisions import identity
from crosstest.generation.spending import Account, Job
from crosstest.plan.estimates import still_to_ask
from crosstest.plan.identify import Declared, identify
from crosstest.records.replies import Reply, Sample
from crosstest.records.views import write_view
from crosstest.results.folder import Folder
from crosstest.store import Shelf
from crosstest.store.sharing import attach
from crosstest.study.file import build_study, load_study
from crosstest.system.files import write_text

REQUEST = Request(prompt="?", purpose="program", seed=0, temperature=1, top_p=1, max_tokens=9)


class Signing(StandIn):
    def __init__(self, weights, *, says=True):
        super().__init__(lambda _: self.weights)
        self.weights, self.says = weights, says

    def application(self):
        async def models(_):
            card = {"id": "stand-in", "created": len(self.requests)} | {"root": self.weights} if self.says else {}
            return web.json_response({"data": [{"id": "stand-in"} | card]})

        application = super().application()
        application.router.add_get("/v1/models", models)
        return application


def study_of(models, root, **more):
    settings = {"datasets": {"humaneval": {}}, "models": models, **more}
    return build_study(settings, [], root, "study.yaml")


def start(root, models, same=(), new=(), **more):
    """What a run does before its jobs. It returns a client for each model."""
    folder = Folder(root)
    identified = identify(study_of(models, root.parent, **more), folder, Declared(same, new))
    study = identified.study
    write_text(folder.study, study.model_dump_json())
    attach(folder.store, study.store and root / study.store, [])
    identified.record(folder)
    job = Job("sampling", "humaneval")
    return {
        name: Client(folder.store, model, job, Account(model=name, folder=folder.spending))
        for name, model in study.models.items()
    }


async def ask(client, count=1):
    async with client:
        return {(await client.ask(replace(REQUEST, index=index))).text for index in range(count)}


def run(root, models, count=1, **more):
    return {name: asyncio.run(ask(client, count)) for name, client in start(root, models, **more).items()}


@pytest.mark.parametrize("says", [True, False])
def test_two_addresses_never_share_replies(tmp_path, says):
    with Signing("/base", says=says) as base, Signing("/tuned", says=says) as tuned:
        assert run(tmp_path, {"b": base.settings()}) == {"b": {"/base"}}
        for _ in range(2):
            assert run(tmp_path, {"a": tuned.settings(), "b": base.settings()}) == {"a": {"/tuned"}, "b": {"/base"}}
        assert len(base.requests) == len(tuned.requests) == 1


def test_a_sweep_of_templates_shares_nothing_and_one_of_parallel_sizes_shares_all(tmp_path):
    def marks(*flags):
        models = {"m": {"engine": "vllm", "model": "m", "sweep": {"serve_args": list(flags)}}}
        study = identify(study_of(models, tmp_path), Folder(tmp_path / "out")).study
        return {model.origin.mark for model in study.models.values()}, study.twins_before(
            "humaneval", max(study.models)
        )

    for name in "ab":
        (tmp_path / f"{name}.jinja").write_text(name)
    before, twins = marks(["--chat-template", "a.jinja"], ["--chat-template", "b.jinja"])
    assert (len(before), twins) == (2, [])
    (tmp_path / "b.jinja").write_text("edited")
    assert len(before & marks(["--chat-template", "a.jinja"], ["--chat-template", "b.jinja"])[0]) == 1
    shared, twins = marks(["-tp", "2"], ["-tp", "4"])
    assert len(shared) == len(twins) == 1


@pytest.mark.parametrize(("way", "replies"), [("new", {"/new"}), ("same", {"/old", "/new"})])
def test_new_weights_at_one_address_stop_the_run(tmp_path, way, replies):
    with Signing("/old") as server:
        models = {"m": server.settings()}
        run(tmp_path, models)
        server.weights = "/new"
        for renamed in (models, {"other": server.settings()}):
            with pytest.raises(InputError, match=r"(?s)'/old'.*'/new'.*--new-model.*--same-model"):
                run(tmp_path, renamed)
        assert run(tmp_path, models, 2, **{way: ["m"]}) == run(tmp_path, models, 2) == {"m": replies}
        assert len(server.requests) == 1 + (2 if way == "new" else 1)


def test_weights_that_change_during_a_job_are_not_blended(tmp_path):
    with Signing("/old") as server:

        def restarted(_):
            server.weights = "/new" if len(server.requests) == 3 else "/old"
            return server.weights

        server.reply = restarted
        with pytest.raises(InputError, match="now serves '/new'"):
            run(tmp_path, {"m": server.settings()}, 5)
        server.weights = "/old"
        assert run(tmp_path, {"m": server.settings()}, 5) == {"m": {"/old"}}
        assert len(server.requests) == 6


@pytest.mark.parametrize(("way", "replies"), [("new", {"june"}), ("same", {"may", "june"})])
def test_an_alias_that_has_moved_is_not_blended(tmp_path, way, replies):
    def dated(_):
        choice = {"message": {"content": server.weights}, "finish_reason": "stop"}
        changing = {"system_fingerprint": str(len(server.requests))}
        return web.json_response({"model": f"stand-in-{server.weights}", "choices": [choice], **changing})

    with Signing("may", says=False) as server:
        server.reply, models = dated, {"m": server.settings()}
        run(tmp_path, models, 2)
        server.weights = "june"
        with pytest.raises(InputError, match=r"'stand-in-may'.*'stand-in-june'"):
            run(tmp_path, models, 3)
        for _ in range(2):
            assert run(tmp_path, models, 3, **{way: ["m"]}) == {"m": replies}
        assert len(server.requests) == 3 + (3 if way == "new" else 1)


def test_revisions_can_be_served_in_turn(tmp_path):
    with Signing("/1") as server:
        models = {"a": server.settings(revision="1")}
        run(tmp_path, models)
        server.weights, models["b"] = "/2", server.settings(revision="2")
        assert run(tmp_path, models) == {"a": {"/1"}, "b": {"/2"}}
        with pytest.raises(InputError, match="now serves '/2'"):
            run(tmp_path, models, 2)


@pytest.mark.parametrize("says", [True, False])
def test_the_same_weights_at_another_address_are_not_paid_for_again(tmp_path, says):
    with Signing("/w", says=says) as first, Signing("/w", says=says) as second:
        run(tmp_path, {"m": first.settings()})
        if not says:
            with pytest.raises(InputError, match="nothing shows"):
                run(tmp_path, {"m": second.settings()})
            run(tmp_path, {"m": second.settings()}, same=["m"])
        assert run(tmp_path, {"m": second.settings()}) == {"m": {"/w"}}
        assert not second.requests
    assert run(tmp_path, {"m": second.settings()}) == {"m": {"/w"}}  # with the server gone


def test_an_address_that_gave_no_reply_can_be_corrected(tmp_path):
    with Signing("/a", says=False) as wrong, Signing("/b", says=False) as right:
        start(tmp_path, {"m": wrong.settings()})
        assert run(tmp_path, {"m": right.settings()}) == {"m": {"/b"}}


def test_studies_that_buy_at_once_each_keep_their_own_replies(tmp_path):
    with Signing("/w") as server:
        server.reply = lambda _: f"reply {len(server.requests)}"
        settings = {"models": {"m": server.settings()}, "store": str(tmp_path / "shared")}
        clients = [start(tmp_path / name, **settings)["m"] for name in "ab"]
        assert [asyncio.run(ask(client)) for client in clients] == [{"reply 1"}, {"reply 2"}]
        assert [run(tmp_path / name, **settings)["m"] for name in "abc"] == [{"reply 1"}, {"reply 2"}, {"reply 1"}]


def test_a_merged_store_changes_no_reply(tmp_path):
    with Signing("/w") as server:
        server.reply = lambda _: f"reply {len(server.requests)}"
        for name in "ab":
            run(tmp_path / name, {"m": server.settings()})
        shutil.copytree(tmp_path / "a" / "store", tmp_path / "b" / "store", dirs_exist_ok=True)
        assert run(tmp_path / "b", {"m": server.settings()}) == {"m": {"reply 2"}}


def as_an_earlier_release(root, models, *values):
    study = study_of(models, root)
    write_text(Folder(root).study, study.model_dump_json())
    model = next(iter(study.models.values()))
    name = identity(root / "store", model)
    with Shelf(root / "store", f"replies/{name}") as shelf:
        for value in values:
            whole = Reply(text="", finish_reason="stop", prompt_tokens=1, reply_tokens=1).model_dump()
            shelf.put(REQUEST.key(model, name), whole | {"job": "sampling humaneval"} | value)


@pytest.mark.parametrize(("asker", "of_base"), [({"model": "a"}, "old"), ({}, "/base")])
def test_replies_that_an_earlier_release_shared_go_to_the_entry_that_asked(tmp_path, asker, of_base):
    with Signing("/base") as base, Signing("/tuned") as tuned:
        models = {"a": base.settings(), "b": tuned.settings()}
        as_an_earlier_release(tmp_path, models, {"text": "old"} | asker)
        for _ in range(2):
            assert run(tmp_path, models) == {"a": {of_base}, "b": {"/tuned"}}


def test_an_earlier_release_s_flags_keep_their_replies(tmp_path):
    (tmp_path / "t.jinja").write_text("template")
    flags = ["--chat-template", str(tmp_path / "t.jinja")]
    model = {"engine": "vllm", "model": "m", "command": standin.command(), "serve_args": flags}
    as_an_earlier_release(tmp_path, {"m": model}, {"text": "old", "model": "m"})
    assert start(tmp_path, {"m": model | {"serve_args": []}})["m"].stored(REQUEST) is None
    assert run(tmp_path, {"m": model}) == {"m": {"old"}}


def test_an_earlier_release_s_study_keeps_the_replies_that_it_scored(tmp_path):
    with Signing("/w") as server:
        as_an_earlier_release(tmp_path, {"m": server.settings()}, {"text": "theirs"}, {"text": "ours"})
        scored = Sample(task_id="t", kind="program", seed=0, index=0, form="reply", reply=Reply(text="ours"))
        write_view(Folder(tmp_path).replies("humaneval", "m"), [scored])
        assert run(tmp_path, {"m": server.settings()}) == {"m": {"ours"}}


def test_an_earlier_release_s_shared_store_does_not_say_whose_replies_it_has(tmp_path):
    with Signing("/w") as server:
        as_an_earlier_release(tmp_path, {"m": server.settings()}, {"text": "old"})
        settings = {"models": {"m": server.settings()}, "store": str(tmp_path / "store")}
        with pytest.raises(InputError, match="earlier release"):
            run(tmp_path / "other", **settings)
        assert run(tmp_path / "other", **settings, same=["m"]) == {"m": {"old"}}


def test_a_folder_s_own_store_is_enough(tmp_path):
    with Signing("/w") as server:
        as_an_earlier_release(tmp_path, {"m": server.settings()}, {"text": "old"})
        Folder(tmp_path).study.unlink()
        assert run(tmp_path, {"m": server.settings()}) == {"m": {"old"}}
        Folder(tmp_path).study.unlink()
        server.weights = "/new"
        with pytest.raises(InputError, match="now serves"):
            run(tmp_path, {"m": server.settings()})


@pytest.mark.parametrize("version", [1, 2])
def test_every_archive_format_keeps_its_samples(tmp_path, version):
    with Signing("/w") as server:
        unpack_for(server, f"format-{version}.zip", tmp_path)
        study = identify(load_study(tmp_path / "study.yaml"), Folder(tmp_path)).study
    assert [row.requests for row in still_to_ask(study, Folder(tmp_path)) if row.stage == "sampling"] == [0]


@pytest.mark.parametrize("version", [1, 2])
def test_a_folder_of_every_release_reruns_with_no_request(tmp_path, version):
    """88b2d33 and 18d6a76 made these, by sampling, backprompting and judging. Each holds the study and its replies.

    Feedback is part of later prompts, so this also fails if a cell's message is worded differently.
    """
    views = [f"work/datasets/sums/models/m/{view}.jsonl" for view in ("trajectories", "judgements")]
    with Signing("/w") as server:
        unpack_for(server, f"folder-{version}.zip", tmp_path)
        done = crosstest("run", "study.json", "--out", tmp_path, "--", *views, cwd=tmp_path)
    assert not server.requests
    assert "Replies: 54 reused, 0 bought" in done.stderr


def unpack_for(server, fixture, root):
    """The fixture's server is gone, so a stand-in takes its place in the recorded settings."""
    shutil.unpack_archive(ROOT / "tests" / "fixtures" / fixture, root)
    gone = json.loads((root / "study.json").read_text())["models"]["m"]["url"]
    for path in root.glob("study.*"):
        path.write_text(path.read_text().replace(gone, server.url))


def test_a_run_says_what_it_reused_and_bought_and_stops_for_new_weights(tmp_path):
    replies = ("--", "work/datasets/sums/models/m/replies.jsonl")
    with Signing("/old") as server:
        lab = Lab.create(tmp_path, server.settings())
        assert "Replies: 0 reused, 18 bought" in lab.run(*replies).stderr
        server.weights = "/new"
        assert "--same-model m" in lab.run(*replies, expect=2).stderr
        more = lab.run("--set", "sampling.programs=5", "--same-model", "m", *replies)
        assert "Replies: 18 reused, 3 bought" in more.stderr
