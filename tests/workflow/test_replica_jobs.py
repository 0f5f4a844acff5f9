"""Whole runs with `replicas`."""

import os
import re
import subprocess

import pytest
import standin
from lab import ROOT, Lab, crosstest, read_rows, reply

VIEWS = [f"work/datasets/sums/models/m/{name}.jsonl" for name in ("replies", "trajectories", "judgements")]
# No engine answers until two are up.
TOGETHER = """
import asyncio, runpy
from pathlib import Path
lab_reply = runpy.run_path({lab!r})["reply"]

async def reply(asked):
    while len(Path({starts!r}).read_text().splitlines()) < 2:
        await asyncio.sleep(0.1)
    return lab_reply(asked)
"""


@pytest.mark.by_hand
def test_replicas_make_the_requests_of_one_job_and_a_change_buys_nothing(tmp_path):
    sections = {
        "backprompting": {"rounds": 2, "arms": [{"order": "code_first"}]},
        "counterfeits": {"per_label": 1, "votes": 1, "inputs": 1, "predictions": 1, "repairs": 1},
    }
    with standin.StandIn(reply) as server:
        lab = Lab.create(tmp_path, server.settings(replicas=2), **sections)
        said = lab.run("--", *VIEWS).stderr
        bought = len(server.requests)
        assert f"Replies: 0 reused, {bought} bought." in said
        assert len({asked.seed for asked in server.requests}) == bought
        buyers = {path.stem for path in (lab.out / "spending").glob("*.jsonl")}
        assert buyers >= {f"{stage}@sums@m@{n}" for stage in ("sampling", "backprompting") for n in (1, 2)}
        assert any(name.startswith("judging") for name in buyers) and all(name[-1] in "12" for name in buyers)

        views = [(lab.out / view).read_bytes() for view in VIEWS]
        for view in VIEWS:
            (lab.out / view).unlink()
        lab.run("--set", "models.m.replicas=1", "--", *VIEWS)
        assert len(server.requests) == bought
        assert [(lab.out / view).read_bytes() for view in VIEWS] == views


@pytest.mark.skipif(not os.environ.get("CROSSTEST_TEST_SLURM"), reason="needs the test cluster: .ci/slurm make test")
def test_two_replicas_take_a_node_each(tmp_path):
    log, starts, source = tmp_path / "requests.jsonl", tmp_path / "starts.jsonl", tmp_path / "replying.py"
    source.write_text(TOGETHER.format(lab=str(ROOT / "tests" / "lab.py"), starts=str(starts)))
    command = standin.command(reply=f"{source}:reply", log=log, starts=starts)
    model = {"engine": "vllm", "model": "stand-in", "gpus": 2, "command": command, "replicas": 2, "minutes": 30}
    lab = Lab.create(tmp_path / "lab", model)
    crosstest("init", ".", cwd=lab.root)
    profile = lab.root / "slurm" / "config.yaml"
    quick = re.sub(r"(status-checks): \d+", r"\1: 1", profile.read_text()).replace("cores: 8", "cores: 2")
    profile.write_text(quick.replace("# gpu_partition", "gpu_partition"))

    lab.run("--profile", "slurm", "--", VIEWS[0])
    assert len(standin.read_log(log)) == len(read_rows(lab.out / VIEWS[0])) == 18
    jobs = [start["environment"]["SLURM_JOB_ID"] for start in read_rows(starts)]
    if os.environ.get("ACCOUNTING") != "no":
        shown = [subprocess.check_output(["scontrol", "show", "job", job], text=True) for job in jobs]
        assert sorted(re.search(r"\sNodeList=(\S+)", text)[1] for text in shown) == ["n1", "n2"]
    assert len(set(jobs)) == len(jobs) == 2
