import os
import signal
import time

import pytest
from batch_host import BatchHost
from lab import Lab, crosstest, reply

TRAJECTORIES = ("--", "work/datasets/sums/models/m/trajectories.jsonl")


@pytest.mark.by_hand
def test_a_killed_run_finds_its_batch_and_plays_its_rounds_in_more(tmp_path):
    with BatchHost(reply) as host:
        model = host.settings(batch=True, price={"prompt": 0, "reply": 2e4})
        lab = Lab.create(tmp_path, model, backprompting={"rounds": 2, "arms": [{"feedback": "oracle"}]})
        host.holding = True
        process = lab.start(*TRAJECTORIES)
        while not host.batches:
            assert process.poll() is None, (tmp_path / "started.log").read_text()
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert (
            "In flight: 18 requests in 1 batch, cost at most 18\n" in crosstest("status", lab.out, cwd=tmp_path).stdout
        )
        host.holding = False
        said = lab.run(*TRAJECTORIES).stderr
    assert f"Replies: 0 reused, {len(host.billed)} bought." in said
    assert len({asked.seed for asked in host.billed}) == len(host.billed) > 18
    assert not host.requests
