import asyncio
import itertools
import json
import shutil
import subprocess
import sys
import threading

import pytest
from stages import backprompt, calls, missing_rounds, sample
from standin import Answer, Refusal, StandIn, default_reply, tokens

from crosstest.errors import InputError
from crosstest.experiments.backprompting.backprompt import most_requests
from crosstest.experiments.backprompting.records import Trajectory
from crosstest.experiments.backprompting.settings import Backprompting
from crosstest.experiments.backprompting.views import trajectories_file
from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution

ORDERS = ("independent", "test_first", "code_first")
MEMORIES = ("summary", "insights", "raw")
SELF_ARMS = [{"order": order, "memory": memory} for order, memory in itertools.product(ORDERS, MEMORIES)]
ORACLE_ARMS = [{"feedback": "oracle", "memory": memory} for memory in MEMORIES]


def arguments(folder, server, arms, rounds=3, *, model=None, prompts=None, seeds=(0,), **more):
    return {
        "folder": folder,
        "dataset": "sums",
        "model": "m",
        "settings": Model(**server.settings(**model or {})),
        "sampling": Sampling(programs=1, suites=1, max_tokens=1000),
        "seeds": list(seeds),
        "prompts": prompts or {},
        "backprompting": Backprompting(rounds=rounds, arms=arms, **more),
        "execution": Execution(),
    }


def play(folder, server, *given, **named):
    backprompt(**arguments(folder, server, *given, **named))
    return list(read_view(trajectories_file(folder, "sums", "m"), Trajectory))


def numbered():
    """Wrong programs, suites and notes, marked P1, S1, M1 and so on in the order in which they are asked for."""
    counts = {kind: itertools.count(1) for kind in ("program", "suite", "memory")}

    def reply(asked):
        n = next(counts[asked.kind])
        return {
            "program": f"```python\ndef add(a, b):\n    return a - b  # <P{n}>\n```",
            "suite": f"```python\nassert add(1, 1) == 2, '<S{n}>'\n```",
            "memory": f"- <M{n}>",
        }[asked.kind]

    return reply


def marks(asked):
    return " ".join(f"{kind}{n}" for kind in "MPS" for n in range(1, 9) if f"<{kind}{n}>" in asked.prompt)


# What each request of three rounds is shown, worked out from the definitions of the arms.
@pytest.mark.parametrize(
    ("arm", "programs", "suites", "memories"),
    [
        ({"memory": "summary"}, ["", "M1", "M1 M2"], ["", "M1", "M1 M2"], ["P1 S1", "P2 S2"]),
        ({"memory": "insights"}, ["", "M1", "M2"], ["", "M1", "M2"], ["P1 S1", "M1 P2 S2"]),
        ({"memory": "raw"}, ["", "P1 S1", "P1 P2 S1 S2"], ["", "P1 S1", "P1 P2 S1 S2"], []),
        ({"order": "test_first"}, ["S1", "M1 S2", "M1 M2 S3"], ["", "M1", "M1 M2"], ["P1 S1", "P2 S2"]),
        ({"order": "code_first"}, ["", "M1", "M1 M2"], ["P1", "M1 P2", "M1 M2 P3"], ["P1 S1", "P2 S2"]),
        ({"feedback": "oracle", "memory": "insights"}, ["", "M1", "M2"], [], ["P1", "M1 P2"]),
        ({"feedback": "oracle", "order": "test_first", "memory": "raw"}, ["", "P1", "P1 P2"], [], []),
    ],
)
def test_each_arm_shows_what_it_should(folder, arm, programs, suites, memories):
    with StandIn(numbered()) as server:
        [trajectory] = play(folder, server, [arm])
    shown = {kind: [marks(a) for a in server.requests if a.kind == kind] for kind in ("program", "suite", "memory")}
    assert shown == {"program": programs, "suite": suites, "memory": memories}
    assert most_requests(Backprompting(rounds=3, arms=[arm])) == len(server.requests)
    assert [f"<P{n + 1}>" in code for n, code in enumerate(trajectory.matrix.programs)] == [True] * 3
    assert trajectory.matrix.verdicts == ["fff" if suites else ""] * 3
    assert [outcome.verdict for outcome in trajectory.matrix.hidden] == ["failed"] * 3
    assert any("424242" in asked.prompt for asked in server.requests) == (not suites)


def test_tokens_count_every_prompt_and_reply(folder):
    with StandIn() as server:
        [trajectory] = play(folder, server, [{"order": "code_first"}], 2)
    spent = [tokens(asked.prompt) + tokens(default_reply(asked)) for asked in server.requests]
    assert [round_.tokens for round_ in trajectory.rounds] == [sum(spent[:2]), sum(spent[2:])]


@pytest.mark.parametrize("with_inputs", [False, True])
def test_no_self_arm_shows_the_hidden_test_or_the_reference(folder, task, with_inputs):
    if with_inputs:
        task = task.model_copy(update={"test": calls(([424242, 1], 424243))})
        write_view(folder.tasks("sums"), [task])

    # The oracle arms run alongside, and their replies are marked, so that a leak between arms would show too.
    def reply(asked):
        return default_reply(asked) + ("\nMARKED_ORACLE" if "official" in asked.prompt else "")

    with StandIn(reply) as server:
        play(folder, server, ORACLE_ARMS + SELF_ARMS, seeds=[0, 1])
        assert any("42424" in asked.prompt for asked in server.requests)
        assert not any("MARKED_REFERENCE" in asked.prompt for asked in server.requests)
        together = read_view(trajectories_file(folder, "sums", "m"), Trajectory)
        together = [trajectory for trajectory in together if trajectory.arm.feedback == "self"]
        shutil.rmtree(folder.store / "replies")
        server.requests.clear()
        assert play(folder, server, SELF_ARMS, seeds=[0, 1]) == together
    assert not [asked.prompt for asked in server.requests if "MARKED" in asked.prompt or "42424" in asked.prompt]


def test_a_template_cannot_reach_the_hidden_test(folder):
    with StandIn() as server, pytest.raises(InputError, match="no value 'task'"):
        play(folder, server, [{}], prompts={"round_program": "{{ task.test }}"})


def test_the_first_round_is_plain_samplings_first_sample(folder):
    with StandIn() as server:
        given = arguments(folder, server, SELF_ARMS + ORACLE_ARMS, 1)
        sample(**{name: value for name, value in given.items() if name not in ("backprompting", "execution")})
        backprompt(**given)
    # The sampled pair, a program that sees that suite, and a suite that sees that program.
    assert len(server.requests) == 4


def test_more_rounds_continue_and_fewer_cost_nothing(folder):
    arms = [{"order": "test_first"}]
    with StandIn() as server:
        assert missing_rounds(**arguments(folder, server, arms, 2)) == 5
        [short] = play(folder, server, arms, 2)
        assert [missing_rounds(**arguments(folder, server, arms, rounds)) for rounds in (1, 2, 4)] == [0, 0, 6]
        [long] = play(folder, server, arms, 4)
        assert play(folder, server, arms, 2) == [short]
    assert len(server.requests) == len({asked.seed for asked in server.requests}) == 11
    assert [r.model_copy(update={"memory": ""}) for r in long.rounds[:2]] == [
        r.model_copy(update={"memory": ""}) for r in short.rounds
    ]


@pytest.mark.parametrize("memory", ["summary", "insights"])
@pytest.mark.parametrize(
    "unreadable",
    ["\n" * 4, Answer(None, reasoning="Hm."), "<think>- hm", Answer("- cut of", "length"), "```\nx = 1\n```"],
)
def test_an_unreadable_memory_reply_keeps_the_old_memory(folder, memory, unreadable):
    notes = iter(["- Mind the sign.", unreadable])
    with StandIn(lambda asked: next(notes, unreadable) if asked.kind == "memory" else default_reply(asked)) as server:
        [trajectory] = play(folder, server, [{"feedback": "oracle", "memory": memory}])
    first, second, _ = trajectory.rounds
    assert (first.unreadable, second.unreadable) == (False, True)
    assert second.memory == first.memory == {"summary": "Attempt 1: - Mind the sign."}.get(memory, "- Mind the sign.")
    # The same words are asked again, but for a fresh sample.
    _, again, once_more = (asked for asked in server.requests if asked.kind == "program")
    assert (again.prompt == once_more.prompt, again.seed == once_more.seed) == (True, False)


@pytest.mark.parametrize("memory", ["summary", "insights"])
def test_a_round_with_no_case_is_not_said_to_be_tested(folder, memory):
    suites = iter(["Sorry."])

    def reply(asked):
        return next(suites, default_reply(asked)) if asked.kind == "suite" else default_reply(asked)

    with StandIn(reply) as server:
        play(folder, server, [{"memory": memory}])
    untested, tested = (asked.prompt for asked in server.requests if asked.kind == "memory")
    phrases = ("no test ran", "and tested", "tests may be wrong", "which tests failed")
    assert [phrase in untested for phrase in phrases] == [True, False, False, False]
    assert [phrase in tested for phrase in phrases] == [False, True, True, memory == "summary"]


@pytest.mark.parametrize("server_does", ["refuse", "clamp", "declare"])
def test_feedback_is_cut_to_fit_and_alike_on_a_rerun(folder, server_does):
    context = 700

    def reply(asked):
        left = context - tokens(asked.prompt)
        if left <= 0 or (left < 300 and server_does == "refuse"):
            return Refusal(400, f"This model's maximum context length is {context} tokens.")
        if left < 300:
            return Answer("```", "length")
        if asked.kind == "suite":
            return "\n".join(f"assert add({n}, 1) == {n + 1}" for n in range(6))
        return "def add(a, b):\n    raise ValueError(f'{add} ' + 'word ' * 90)"

    given = [{"order": "code_first", "memory": "raw"}], 3
    model = {"context_length": context} if server_does == "declare" else {}
    with StandIn(reply) as server:
        [trajectory] = play(folder, server, *given, model=model)
        first_run = [asked.body for asked in server.requests]
        assert missing_rounds(**arguments(folder, server, *given, model=model)) == 0
        shutil.rmtree(folder.store)
        server.requests.clear()
        assert play(folder, server, *given, model=model) == [trajectory]
    assert [asked.body for asked in server.requests] == first_run
    assert all(trajectory.matrix.programs) and [len(suite) for suite in trajectory.matrix.suites] == [6] * 3
    assert "Attempt 2" in first_run[-1]["messages"][0]["content"]
    assert (len(first_run) == 6) == (server_does == "declare")
    assert "ValueError" in trajectory.rounds[0].feedback and "0x" not in trajectory.rounds[0].feedback


def test_a_slow_trajectory_holds_up_no_other(folder, task):
    write_view(folder.tasks("sums"), [task.model_copy(update={"task_id": "slow", "prompt": "Slowly: add"}), task])
    others_done = asyncio.Event()

    async def reply(asked):
        if "Slowly" in asked.prompt:
            await asyncio.wait_for(others_done.wait(), 120)
        elif "Attempt 2" in asked.prompt:
            others_done.set()
        return default_reply(asked)

    with StandIn(reply) as server:
        play(folder, server, [{"feedback": "oracle", "memory": "raw"}])
    assert ["Slowly" in asked.prompt for asked in server.requests[2:]] == [False, False, True, True]


def test_a_killed_job_repeats_no_finished_request(folder):
    arms, reached = [{"order": "test_first"}], threading.Event()

    async def reply(asked):
        if len(server.requests) == 5:
            reached.set()
            await asyncio.sleep(3600)
        return default_reply(asked)

    script = (
        "import json, sys, pydantic; from crosstest.experiments.backprompting.backprompt import backprompt;"
        "pydantic.validate_call(backprompt)(**json.loads(sys.argv[1]))"
    )
    with StandIn(reply) as server:
        given = arguments(folder, server, arms)
        pair, _ = (given["dataset"], given["model"]), given.pop("folder")
        paths = {
            "tasks": folder.tasks(pair[0]),
            "trajectories": trajectories_file(folder, *pair),
            "store": folder.store,
        }
        paths["usage"] = folder.usage(*pair, "backprompt")
        given |= {name: str(path) for name, path in paths.items()} | {"account": {"model": pair[1]}}
        with subprocess.Popen(
            [sys.executable, "-c", script, json.dumps(given, default=lambda x: x.model_dump())]
        ) as job:
            try:
                while not reached.wait(0.1):
                    assert job.poll() is None
            finally:
                job.kill()
        resumed = play(folder, server, arms)
        seeds = [asked.seed for asked in server.requests]
        assert (len(seeds), len(set(seeds)), seeds[4]) == (9, 8, seeds[5])
        shutil.rmtree(folder.store)
        assert play(folder, server, arms) == resumed


def test_a_base_model_is_refused(folder):
    with StandIn() as server, pytest.raises(InputError, match=r"models\.m is a base model"):
        play(folder, server, [{}], model={"chat": False})
