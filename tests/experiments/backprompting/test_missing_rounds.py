"""A missing reply ends its trajectory, and the next run goes on from there."""

from collections import Counter

import pytest
from experiments.backprompting.test_trajectories import play
from standin import Refusal, StandIn, default_reply

from crosstest.generation import retries
from crosstest.records.usage import Usage
from crosstest.records.views import read_view


@pytest.mark.parametrize(
    ("order", "kind", "answered", "rounds"),
    [
        ("independent", "program", 0, []),
        ("independent", "suite", 1, [1]),
        ("test_first", "program", 2, [2]),
        ("code_first", "memory", 1, [2]),
    ],
)
def test_only_whole_rounds_are_kept(folder, monkeypatch, order, kind, answered, rounds):
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.0001)
    seen = Counter()

    def faulty(asked):
        seen[asked.kind] += 1
        return Refusal(500) if asked.kind == kind and seen[kind] > answered else default_reply(asked)

    with StandIn(faulty) as server:
        played = play(folder, server, [{"order": order}])
        for sizes in (lambda t: t.rounds, lambda t: t.matrix.programs, lambda t: t.matrix.suites):
            assert [len(sizes(trajectory)) for trajectory in played] == rounds
        usage = list(read_view(folder.usage("sums", "m", "backprompt"), Usage))
        assert sum(each.missing for each in usage) == 1
        server.reply, before = default_reply, len(server.requests)
        assert [len(trajectory.rounds) for trajectory in play(folder, server, [{"order": order}])] == [3]
        assert len(server.requests) - before == 8 - sum(each.requests for each in usage)
