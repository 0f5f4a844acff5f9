import json

import pytest

from crosstest.archive.import_results import check_other_studies, import_results
from crosstest.errors import InputError
from crosstest.generation.models import Model
from crosstest.pipeline.borrow_suites import borrow_suites
from crosstest.pipeline.execute import execute
from crosstest.pipeline.finish import finish
from crosstest.records.cells import Outcome
from crosstest.records.pools import SamplePool
from crosstest.records.replies import Program, Reply, Sample, Suite
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.study.whole import Study


def task(task_id, prompt, **more):
    return Task(**{"task_id": task_id, "prompt": prompt, "entry_point": "f", "test": "assert f()"} | more)


def reply(task_id, kind, seed, text=""):
    said = Reply(text=text, prompt_tokens=3, reply_tokens=4)
    return Sample(task_id=task_id, kind=kind, seed=seed, index=0, form="reply", reply=said)


@pytest.fixture
def take(tmp_path):
    """The other study has tasks a and b, and seed 7."""
    other = Folder(tmp_path / "other")
    write_view(other.tasks("d"), [task("a", "A"), task("b", "B")])
    write_view(
        other.replies("d", "llama"), [reply(name, kind, 7, name) for name in "ab" for kind in ("program", "suite")]
    )
    judged = {"cases": [], "suites": [[]], "verdicts": [""], "outputs": [[]], "hidden": [Outcome(verdict="passed")]}
    write_view(other.matrices("d", "llama"), [SamplePool(task_id=n, seed=7, programs=[n], **judged) for n in "ab"])
    other.image("d").write_text("{}")
    other.study.write_text(
        Study(datasets={"d": {"path": "d"}}, models={"llama": {"engine": "files", "samples": "s"}}).model_dump_json()
    )
    finish(other.finished, [])

    def run(tasks, model="llama", **execution):
        ours, replies, matrices = (tmp_path / name for name in ("tasks", "replies", "judged"))
        write_view(ours, tasks)
        settings = Model(engine="results", path=str(other.root), model=model)
        import_results(ours, other.image("d"), replies, matrices, "mine", "theirs", settings, Execution(**execution))
        return list(read_view(replies, Sample)), [(m.task_id, m.programs) for m in read_view(matrices, SamplePool)]

    run.other = other
    return run


def test_tasks_are_matched_by_content_and_the_rest_are_named(take, caplog):
    replies, judged = take([task("x", "B"), task("new", "C")])
    assert replies == [reply("x", "program", 7, "b"), reply("x", "suite", 7, "b")]
    assert judged == [("x", ["b"])]
    assert "no programs for 1 task (new)" in caplog.text
    assert "does not use 1 task (a)" in caplog.text


@pytest.mark.parametrize("change", [{"test": "assert f() == 2"}, {"time_limit": 2}])
def test_a_task_that_is_judged_otherwise_keeps_no_verdict(take, caplog, change):
    replies, judged = take([task("a", "A", **change), task("b", "B")])
    assert (len(replies), judged) == (4, [("b", ["b"])])
    assert "differs for 1 task (a)" in caplog.text


def test_no_verdict_is_kept_under_other_limits_or_from_another_judge(take, caplog):
    assert take([task("a", "A")], memory_mb=512)[1] == []
    assert "memory_mb is 512 here and 4096" in caplog.text
    take.other.finished.write_text(json.dumps({"versions": {}, "inputs": []}))
    assert take([task("a", "A")])[1] == []


@pytest.mark.parametrize(
    ("tasks", "model", "message"),
    [
        ([task("a", "Changed"), task("b", "B")], "llama", r"another prompt or entry point for 1 task \(a\)"),
        ([task("z", "Z")], "llama", "has no task of mine"),
        ([task("a", "A")], "lama", "Did you mean 'llama'"),
    ],
)
def test_refusals(take, tasks, model, message):
    with pytest.raises(InputError, match=message):
        take(tasks, model)


def test_a_mistyped_model_is_refused_before_any_job(take):
    model = Model(engine="results", path=str(take.other.root), model="lama")
    with pytest.raises(InputError, match=r"models.theirs .*Did you mean 'llama'"):
        check_other_studies(Study(datasets={"d": {"path": "d"}}, models={"theirs": model}))


def test_each_seed_meets_the_lenders_suites_in_place_of_its_own(tmp_path):
    own, lender = tmp_path / "own", tmp_path / "lender"
    write_view(own, [reply("a", kind, seed, "own") for seed in (1, 5) for kind in ("program", "suite")])
    write_view(lender, [reply("a", kind, seed, f"lent {seed}") for seed in (0, 1) for kind in ("program", "suite")])
    borrow_suites(own, [lender])
    assert [(each.kind, each.seed, each.reply.text) for each in read_view(own, Sample)] == [
        ("program", 1, "own"),
        ("program", 5, "own"),
        ("suite", 1, "lent 1"),
        ("suite", 5, "lent 1"),
    ]


@pytest.mark.parametrize(("code", "verdict"), [("a", "passed"), ("", "no_code")])
def test_a_verdict_is_taken_only_for_the_same_programs(take, tmp_path, code, verdict):
    take([task("a", "A")])
    tasks, programs, suites, made = (tmp_path / name for name in ("tasks", "programs", "suites", "made"))
    write_view(programs, [Program(task_id="a", seed=7, index=0, code=code)])
    write_view(suites, [Suite(task_id="a", seed=7, index=0, cases=[])])
    execute(
        tasks, programs, suites, made, tmp_path / "store", "d", "m", 0, 1, Execution(), judged=[tmp_path / "judged"]
    )
    assert [pool.hidden[0].verdict for pool in read_view(made, SamplePool)] == [verdict]
