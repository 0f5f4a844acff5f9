"""Mining and judging in the sandbox, with stand-in judges whose scores are known in advance."""

import re
import shutil

import pytest
from stages import calls, judge, mine, missing_judgements, score_counterfeits
from standin import Refusal, StandIn

from crosstest.analysis.settings import Selection
from crosstest.experiments.counterfeits.judge import most_requests
from crosstest.experiments.counterfeits.records import Specimen
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.experiments.counterfeits.tables import TABLES
from crosstest.experiments.counterfeits.views import sets_file
from crosstest.generation import retries
from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.judge.runner import Runner
from crosstest.records.cells import Matrix
from crosstest.records.tasks import Task
from crosstest.records.usage import Usage
from crosstest.records.views import read_view, write_view
from crosstest.results.folder import Folder
from crosstest.results.tables import read_table
from crosstest.sandbox.settings import Execution

HEAD = 'def size(x):\n    """The distance of x from zero."""\n'
RIGHT, ALSO_RIGHT = f"{HEAD}    return abs(x)\n", f"{HEAD}    return max(x, -x)\n"
SAME, NEGATED, BROKEN = f"{HEAD}    return +x\n", f"{HEAD}    return -x\n", f"{HEAD}    return y\n"
SHARED = {"prompt": HEAD, "head": HEAD, "entry_point": "size", "reference": RIGHT, "time_limit": 8}
TASKS = [
    Task(
        task_id="check",
        test="def check(candidate):\n    assert candidate(3) == 3\n    assert candidate(-4) == 4\ncheck(size)",
        **SHARED,
    ),
    Task(
        task_id="inputs",
        test=calls(([3], 3), ([-4], 4), extra=2),
        counterfeit_rule="extra_inputs",
        **SHARED,
    ),
    Task(task_id="short of counterfeits", test="assert size(3) == 3", **SHARED),
]
PROGRAMS = [RIGHT, RIGHT, ALSO_RIGHT, SAME, SAME, SAME, NEGATED, BROKEN]
SUITES = [["assert size(1) == 1"], ["assert size(-1) == -1"], []]
PROTOCOL = Counterfeits(per_label=2, votes=3, predictions=2, repairs=2)


@pytest.fixture(scope="module")
def mined(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("mined"))
    write_view(folder.tasks("d"), TASKS)
    with Runner(folder.store, Execution()) as runner:
        matrices = [runner.matrix(task, 0, PROGRAMS, SUITES, every_input=True).result() for task in TASKS]
    write_view(folder.matrices("d", "g"), matrices)
    mine(folder, "d", "g", PROTOCOL, Execution(), 0)
    return folder


@pytest.fixture
def folder(mined, tmp_path):
    return Folder(shutil.copytree(mined.root, tmp_path / "study"))


def judged(folder, server, protocol=PROTOCOL, **settings):
    arguments = folder, "d", "j", ["g"], Model(**server.settings(**settings)), Sampling(), {}, protocol, Execution(), 0
    before, missing = len(server.requests), missing_judgements(*arguments)
    judge(*arguments)
    assert len(server.requests) - before == missing <= len(TASKS) * most_requests(protocol)
    assert missing_judgements(*arguments) == 0
    score_counterfeits(folder, [("d", "g")], [("d", "j")], Selection())


def column(folder, table, keys, value):
    return read_table(folder.table(f"counterfeit_{table}")).set_index(keys)[value].to_dict()


def test_mining(mined):
    specimens = list(read_view(sets_file(mined, "d", "g"), Specimen))
    assert [specimen.task_id for specimen in specimens] == ["check"] * 4 + ["inputs"] * 4
    for specimen in specimens:
        calls = {(call.kind, call.call, call.returns, call.correct_returns) for call in specimen.calls}
        found = specimen.label, specimen.wrong_on, specimen.failing_test
        if specimen.solution == SAME:
            assert found == ("counterfeit", "size(-4)", "assert size(-4) == 4")
            assert calls == {("counterfeit_right", "size(3)", "3", "3"), ("counterfeit_wrong", "size(-4)", "-4", "4")}
        elif specimen.solution == NEGATED:
            assert found == ("counterfeit", "size(3)", "assert size(3) == 3")
        else:
            assert found == ("correct", None, None)
            assert calls in ({("correct", "size(3)", "3", "3")}, {("correct", "size(-4)", "4", "4")})


def test_what_needs_no_judge(folder):
    write_view(folder.matrices("d", "g"), list(read_view(folder.matrices("d", "g"), Matrix))[:2])
    score_counterfeits(folder, [("d", "g")], [], Selection())
    assert column(folder, "mining", "label", "share") == {"correct": 3 / 8, "counterfeit": 4 / 8, "wrong": 1 / 8}
    picks = column(folder, "selection", ["selector", "label"], "share")
    # Only SAME passes both suites, since the second is wrong.
    assert [picks[name, "counterfeit"] for name in ("random", "oracle", "maxpass_soft")] == [0.5, 0, 1]
    assert column(folder, "catching", ["method", "label"], "rejected") == {
        ("suite", "correct"): 0.5,
        ("suite", "counterfeit"): 0.5,
        ("valid_cases", "correct"): 0,
        ("valid_cases", "counterfeit"): 0.5,
    }


def credulous(asked):
    """Calls every program correct, predicts what a correct one returns, and repairs only when shown a test."""
    if "Verdict" in asked.prompt:
        return "Verdict: correct"
    if call := re.search(r"^size\((.*)\)$", asked.prompt, re.MULTILINE):
        return f"Answer: {abs(int(call[1]))}"
    return SAME if "is wrong" in asked.prompt and "fails this test" not in asked.prompt else RIGHT


def perfect(asked):
    sign = 1 if "return +x" in asked.prompt else -1 if "return -x" in asked.prompt else None
    if "Verdict" in asked.prompt:
        return f"Verdict: {'incorrect' if sign else 'correct'}"
    if call := re.search(r"^size\((.*)\)$", asked.prompt, re.MULTILINE):
        return f"Answer: {sign * int(call[1]) if sign else abs(int(call[1]))}"
    return f"```python\n{ALSO_RIGHT}```"


@pytest.mark.parametrize(
    ("reply", "checking", "prediction", "repair", "unreadable"),
    [
        (credulous, [1, 0, 0.5], [1, 1, 0, 1], [0, 1, 1], 0),
        (perfect, [1, 1, 1], [1, 1, 1, 0], [1, 1, 1], 0),
        (lambda asked: "Who can say?", [0, 0, 0], [0, 0, 0, 0], [0, 0, 0], 1),
    ],
)
def test_known_judges(reply, checking, prediction, repair, unreadable, folder):
    with StandIn(reply) as server:
        judged(folder, server)
    for table, value, rates, answers in [
        ("checking", "accuracy", checking, [12, 12, 24]),
        ("prediction", "rate", prediction, [8, 8, 8, 8]),
        ("repair", "success", repair, [8, 8, 4]),
    ]:
        found = read_table(folder.table(f"counterfeit_{table}"))
        assert list(found[value]) == rates
        assert list(found["answers"]) == answers
        assert list(found["unreadable"]) == [count * unreadable for count in answers]


def test_prompts_show_only_what_the_protocol_allows(folder):
    with StandIn(perfect) as server:
        judged(folder, server)
    for asked in server.requests:
        predicts, checks = "What does this call return" in asked.prompt, "Verdict" in asked.prompt
        assert ("distance" in asked.prompt) != predicts
        assert ("assert" in asked.prompt) == ("fails this test" in asked.prompt)
        assert asked.body["temperature"] == (0.2 if predicts or checks else 0.6)


def test_more_votes_ask_only_for_the_new_ones(folder):
    with StandIn(perfect) as server:
        judged(folder, server)
        before = len(server.requests)
        judged(folder, server, PROTOCOL.model_copy(update={"votes": 4}))
    assert len(server.requests) - before == 4  # both tasks have the same description and programs


def test_a_base_model_continues_its_prompts(folder):
    def reply(asked):
        if asked.prompt.endswith("Verdict:"):
            return " correct"
        if call := re.search(r"size\((.*)\) ==$", asked.prompt):
            return f" {abs(int(call[1]))}"
        return "    return abs(x)\n\nprint(size(" if asked.prompt.endswith(HEAD) else ""

    with StandIn(reply) as server:
        judged(folder, server, chat=False)
    assert column(folder, "checking", "label", "accuracy")["correct"] == 1
    assert column(folder, "prediction", "measure", "rate")["confused"] == 1
    assert set(column(folder, "repair", "method", "success").values()) == {1}


def test_with_no_sets_nothing_is_asked_and_every_table_is_written(folder):
    protocol = Counterfeits(per_label=3)
    mine(folder, "d", "g", protocol, Execution(), 0)
    with StandIn(perfect) as server:
        judged(folder, server, protocol)
    assert not server.requests
    assert column(folder, "sets", "model", "tasks_with_sets") == {"g": 0}
    assert all(folder.table(table.name).exists() for table in TABLES)
    assert set(read_table(folder.claims("counterfeits"))["finding"]) == {"inconclusive"}


@pytest.mark.parametrize("lost", ["Verdict", "is wrong"])
def test_missing_replies_are_in_no_rate(folder, monkeypatch, lost):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.0001)

    def faulty(asked):
        return Refusal(400, "hiccup") if lost in asked.prompt and "return +x" in asked.prompt else perfect(asked)

    with StandIn(faulty) as server:
        judge(folder, "d", "j", ["g"], Model(**server.settings()), Sampling(), {}, PROTOCOL, Execution(), 0)
    score_counterfeits(folder, [("d", "g")], [("d", "j")], Selection())
    assert sum(each.missing for each in read_view(folder.usage("d", "j", "judge"), Usage)) > 0
    for table, key, rate in (("checking", "label", "accuracy"), ("repair", "method", "success")):
        assert set(column(folder, table, key, rate).values()) == {1}
        assert set(column(folder, table, key, "unreadable").values()) == {0}
