import asyncio
import re
from random import Random
from types import SimpleNamespace

import pytest
from ruamel.yaml import YAML
from stages import backprompt, missing_rounds, sample
from standin import Answer, StandIn, default_reply, tokens

from crosstest.errors import InputError, JobError
from crosstest.experiments.backprompting import preflight, strategies
from crosstest.experiments.backprompting.records import Trajectory
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.views import trajectories_file
from crosstest.generation import retries
from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.generation.spending import Account, total_cost
from crosstest.records.views import read_view
from crosstest.sandbox.settings import Execution
from crosstest.system.files import WORKFLOW

MANUAL = (WORKFLOW / "docs" / "strategies.md").read_text()
WRONG = "```python\ndef add(a, b):\n    return a - b - {}\n```"


def arguments(folder, server, body=None, rounds=3, model=None, **more):
    if body:
        lines = "".join(f"    {line}\n" for line in body.split("\n"))
        (folder.root / "mine.py").write_text(f"import asyncio\nasync def search(task, model, sandbox):\n{lines}")
    return {
        "folder": folder,
        "dataset": "sums",
        "model": "m",
        "settings": Model(**server.settings(**model or {})),
        "sampling": Sampling(programs=2, suites=1, max_tokens=100),
        "seeds": [0],
        "prompts": {},
        "backprompting": Backprompting(rounds=rounds, arms=[{"strategy": f"{folder.root}/mine.py:search"}]),
        "execution": Execution(),
    } | more


def play(folder, *given, **named):
    backprompt(**arguments(folder, *given, **named))
    return list(read_view(trajectories_file(folder, "sums", "m"), Trajectory))


def wrong_until_told(asked):
    if asked.kind == "suite":
        return "```python\nassert add(1, 1) == 2\n```"
    return "```python\ndef add(a, b):\n    return a + b\n```" if "AssertionError" in asked.prompt else WRONG.format(0)


def test_the_manuals_example_runs_and_replays(folder, monkeypatch):
    monkeypatch.chdir(folder.root)
    code, study = re.findall(r"(?s)```\w+\n(.*?)```", MANUAL)
    (folder.root / "mine.py").write_text(code)
    settings = Backprompting(**YAML(typ="safe").load(study)["backprompting"])
    with StandIn(wrong_until_told) as server:
        given = arguments(folder, server, backprompting=settings)
        assert missing_rounds(**given) == 3 * 4 + 8
        search, repair, thompson, _ = play(folder, server, backprompting=settings)
        assert missing_rounds(**given) == 0
    assert [outcome.passed for outcome in search.matrix.hidden] == [False, True, False]
    for built_in in (repair, thompson):  # these stop at the second program, which then stands at no cost
        assert [outcome.passed for outcome in built_in.matrix.hidden] == [False, True, True]
        assert [each.tokens > 0 for each in built_in.rounds] == [True, True, False]
        assert built_in.matrix.suites == [[0], [], []]
    assert search.rounds[1].steps[0].title == "Sandbox: 0 of 1 cases passed"
    assert not any("MARKED" in asked.prompt for asked in server.requests)


def test_an_edit_pays_only_for_changed_requests_and_plain_ones_are_samplings(folder):
    body = "yield await model.program()\nawait model.ask('A')\nyield await model.program()\nyield await model.ask('B')"
    with StandIn() as server:
        sample(**arguments(folder, server))
        server.requests.clear()
        play(folder, server, body)
        play(folder, server, "await model.ask('new')\nawait model.ask('B')\n" + body)
    assert [asked.prompt for asked in server.requests] == ["A", "B", "new", "B"]


def test_every_request_is_charged_to_the_round_that_began_it(folder):
    body = "dropped = asyncio.create_task(model.ask('dropped'))\nawait asyncio.sleep(0)\ndropped.cancel()\nyield ''\n"
    body += "await asyncio.gather(model.ask('twice'), model.ask('twice'))\nyield ''\nawait model.ask('too late')"
    with StandIn() as server:
        [trajectory] = play(folder, server, body, rounds=2)
    spent = [tokens(asked.prompt) + tokens(default_reply(asked)) for asked in server.requests]
    assert [asked.prompt for asked in server.requests] == ["dropped", "twice", "twice"]
    assert [each.tokens for each in trajectory.rounds] == [spent[0], spent[1] + spent[2]]


def test_the_task_holds_nothing_hidden(folder):
    with StandIn() as server:
        [trajectory] = play(folder, server, "yield f'# {vars(task)}'", rounds=1)
    assert "Return the sum" in trajectory.matrix.programs[0]
    assert "MARKED" not in trajectory.matrix.programs[0]


@pytest.mark.parametrize("caught", ["KeyError", "Exception", "BaseException"])
def test_a_missing_reply_ends_the_trajectory_whatever_is_caught(folder, monkeypatch, caught):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.0001)
    body = f"yield await model.program()\ntry:\n    await model.ask('lost')\nexcept {caught}:\n    pass\nyield 'x = 1'"
    with StandIn(lambda asked: Answer("", "abort") if asked.prompt == "lost" else default_reply(asked)) as server:
        [trajectory] = play(folder, server, body)
    assert len(trajectory.rounds) == len(trajectory.matrix.programs) == 1


def test_max_cost_stops_a_strategy_that_would_ask_for_ever(folder):
    body = "while True:\n    try:\n        await model.ask('more')\n    except Exception:\n        pass\nyield ''"
    account = Account(model="m", max_cost=0.001, folder=folder.spending)
    with StandIn() as server, pytest.raises((InputError, JobError), match="max_cost"):
        play(folder, server, body, model={"price": {"prompt": 1, "reply": 5}}, account=account)
    assert 0 < total_cost(folder.spending) <= 0.001


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("yield ''\n{}['key']", "mine.py:4: search raised KeyError: 'key', on the task add"),
        ("yield ''\nyield None", "mine.py:4: search yielded None, and not a program's text, on the task add"),
        ("return\nyield ''", "mine.py:2: search ended before it yielded a program"),
        ("yield await model.program(3)", "mine.py:3: search raised TypeError: the prompt must be text"),
        ("yield await sandbox.run('', 'assert 1')", "mine.py:3: search raised TypeError: the cases must be a list"),
        ("raise SystemExit(0)\nyield ''", "mine.py:3: search raised SystemExit"),
    ],
)
def test_an_error_names_its_line_and_the_task(folder, body, message):
    with StandIn() as server, pytest.raises(InputError, match=re.escape(message)):
        play(folder, server, body)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("async def search(task, model, sandbox): return ''", "mine.py:1: search is no strategy"),
        ("def search(task, model, sandbox): yield ''", "mine.py:1: search is no strategy"),
        ("async def search(task): yield ''", "mine.py:1: search is no strategy"),
        ("async def serach(task, model, sandbox): yield ''", "Did you mean 'serach'"),
        ("\ndef search(:", "mine.py:2: SyntaxError"),
    ],
)
def test_a_faulty_file_is_refused_before_any_work(tmp_path, code, message):
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(InputError, match=message):
        preflight.check(None, Backprompting(arms=[{"strategy": f"{tmp_path}/mine.py:search"}]))


@pytest.mark.parametrize(
    ("arms", "message"),
    [
        ([{"strategy": "thomson"}], "Did you mean 'thompson'"),
        ([{"strategy": "repair", "feedback": "oracle"}], "`feedback` has no effect"),
        ([{"strategy": "repair"}, {"strategy": "mine.py:repair"}], "two strategies are called repair"),
    ],
)
def test_faulty_arms_are_refused(arms, message):
    with pytest.raises(ValueError, match=message):
        Backprompting(arms=arms)


def repaired(strategy, failures, random=None):
    """Which program each repair starts from, if program n fails `failures[n]` of four cases."""
    prompts = []

    async def program(prompt=None):
        prompts.append(prompt)
        return f"<{len(prompts) - 1}>"

    async def suite():
        return ["case"] * 4

    async def run(code, cases):
        return [SimpleNamespace(passed=n >= failures[int(code[1:-1])], case="", message="") for n in range(4)]

    async def exhaust():
        model, task = SimpleNamespace(program=program, suite=suite), SimpleNamespace(request="", random=random)
        return [each async for each in strategy(task, model, SimpleNamespace(run=run))]

    assert len(asyncio.run(exhaust())) == len(failures)
    return [int(re.search(r"<(\d+)>", prompt)[1]) for prompt in prompts[1:]]


def test_repair_starts_from_the_best_so_far():
    assert repaired(strategies.repair, [2, 3, 1, 4, 1, 0]) == [0, 0, 2, 2, 4]


def test_thompson_draws_from_each_programs_beta_distribution():
    drawn = []

    class Means(Random):
        def betavariate(self, alpha, beta):
            drawn.append((alpha, beta))
            return alpha / (alpha + beta)

    assert repaired(strategies.thompson, [1, 3, 1, 0], Means()) == [0, 0, 2]
    assert drawn == [(16, 6), (16, 7), (6, 16), (16, 8), (6, 16), (16, 6)]
