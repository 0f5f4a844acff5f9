import json
import os
import re
import subprocess
import time

import pytest
import standin
from lab import ROOT, TO_TABLE, Lab, crosstest, read_rows
from psutil import pid_exists, process_iter, wait_procs

pytestmark = pytest.mark.skipif(
    not os.environ.get("CROSSTEST_TEST_SLURM"), reason="needs the test cluster: .ci/slurm make test"
)

ACCOUNTING = os.environ.get("ACCOUNTING") != "no"
REPLY = """
import asyncio, runpy
from pathlib import Path
lab_reply = runpy.run_path({lab!r})["reply"]

async def reply(asked):
    if len(Path({log!r}).read_text().splitlines()) in {stalls}:
        await asyncio.sleep(600)
    return lab_reply(asked)
"""
REPLIES = ("--", "work/datasets/sums/models/m/replies.jsonl")


def slurm(*command):
    return subprocess.check_output(command, text=True)


def jobs(rule):
    listing = slurm("scontrol", "--oneliner", "show", "job").splitlines()
    return sorted(
        (dict(re.findall(r"(\S+?)=(\S*)", line)) for line in listing if f"Comment=rule_{rule}_" in line),
        key=lambda job: int(job["JobId"]),
    )


class Cluster:
    """A study whose model stalls at some of its requests, which is when a test does something to the job."""

    def __init__(self, root, stalls, retries, **settings):
        self.log, self.starts = root / "requests.jsonl", root / "starts.jsonl"
        source = REPLY.format(lab=str(ROOT / "tests" / "lab.py"), log=str(self.log), stalls=stalls)
        (root / "replying.py").write_text(source)
        command = standin.command(reply=f"{root / 'replying.py'}:reply", log=self.log, starts=self.starts)
        model = {"engine": "vllm", "model": "stand-in", "gpus": 2, "command": command, "concurrency": 1, "minutes": 30}
        self.lab = Lab.create(root / "on slurm", model | settings)
        crosstest("init", ".", cwd=self.lab.root)
        profile = self.lab.root / "slurm" / "config.yaml"
        quick = re.sub(r"(status-checks): \d+", r"\1: 1", profile.read_text()).replace("cores: 8", "cores: 2")
        quick = re.sub("# (gpu_partition|gpu_model)", r"\1", quick)
        profile.write_text(quick.replace("retries: 2", f"retries: {retries}"))

    def start(self, *arguments):
        self.process = self.lab.start("--profile", "slurm", *arguments)

    def stalled(self, requests):
        """The job that is waiting for that request."""
        deadline = time.monotonic() + 400
        while len(standin.read_log(self.log)) < requests:
            assert self.process.poll() is None and time.monotonic() < deadline, self.said
            time.sleep(0.2)
        return jobs("sample")[-1]

    @property
    def said(self):
        return (self.lab.root / "started.log").read_text()


def test_a_study_on_slurm(finished, tmp_path):
    cluster = Cluster(tmp_path, stalls=(10, 20), retries=2)
    lab, log, starts = cluster.lab, cluster.log, cluster.starts
    lab.study["execution"]["shards"] = 2

    # The first job is cancelled halfway. Its retry asks only for the other half. Nothing ran out, so nothing grows.
    cluster.start()
    first = cluster.stalled(10)
    slurm("scancel", first["JobId"])
    retry = cluster.stalled(11)
    assert cluster.process.wait(900) == 0, cluster.said
    assert lab.tables() == finished.tables()
    assert len(standin.read_log(log)) == 18 + 1
    for job in (first, retry):
        asked = job["Partition"], job["NumTasks"], job["NumNodes"], job["TimeLimit"], job["MinMemoryNode"]
        assert asked == ("gpu", "1", "1", "00:30:00", "72000M")
        assert job["TresPerJob"] == "gres:gpu:a100-80gb:2"
    assert [start["environment"]["CUDA_VISIBLE_DEVICES"] for start in read_rows(starts)] == ["0,1", "0,1"]
    assert not any("gpu" in json.dumps(job) for job in jobs("execute")[-2:])

    # A killed run leaves its job behind. The next cancels it, and with nothing missing it queues for no GPU.
    cluster.start("--set", "seeds=[0, 1]", *TO_TABLE)
    cluster.stalled(20)
    cluster.process.kill()
    cluster.process.wait()
    lab.run("--profile", "slurm", *REPLIES)
    if ACCOUNTING:
        orphan, last = jobs("sample")[-2:]
        assert (orphan["JobState"], last["JobState"], last["Partition"]) == ("CANCELLED", "COMPLETED", "cpu")
        assert "gpu" not in json.dumps(last)
    assert len(read_rows(starts)) == 3
    assert not any(pid_exists(start["pid"]) for start in read_rows(starts))


def test_a_job_outlasts_the_scheduler_with_no_retry_and_pays_for_nothing_twice(tmp_path):
    wanted = {"constraint": "80gb", **({"qos": "long"} if ACCOUNTING else {})}
    cluster = Cluster(tmp_path, stalls=(4, 8, 12), retries=0, slurm=wanted)
    cluster.start(*REPLIES)

    timed_out = cluster.stalled(4)
    # By the time it arrives, `now` can be past.
    slurm("scontrol", "update", f"job={timed_out['JobId']}", "EndTime=now+2")

    preempted = cluster.stalled(8)
    slurm("sbatch", "--partition=urgent", f"--nodelist={preempted['NodeList']}", "-c8", "-o/dev/null", "--wrap=true")

    stranded = cluster.stalled(12)
    slurm("scontrol", "shutdown", "slurmctld")
    time.sleep(2)
    while subprocess.run(["scontrol", "ping"], capture_output=True).returncode:
        time.sleep(1)
    # SLURM would requeue the job itself, but only after two minutes.
    slurm("scontrol", "update", f"job={stranded['JobId']}", "Requeue=0")
    slurm("scontrol", "update", f"node={stranded['NodeList']}", "state=down", "reason=test")
    try:
        assert cluster.process.wait(400) == 0, cluster.said
    finally:
        subprocess.run(["scontrol", "update", f"node={stranded['NodeList']}", "state=resume"], check=False)

    assert re.findall(r"ended as (\w+) with more work stored", cluster.said) == ["TIMEOUT", "PREEMPTED", "NODE_FAIL"]
    assert len(standin.read_log(cluster.log)) == 18 + 3
    # SLURM kills what is left of a job 30 seconds after its SIGTERM.
    left = [each for each in process_iter(["cwd"]) if each.info["cwd"] == str(cluster.lab.out)]
    assert not wait_procs(left, timeout=45)[1]
    assert len(read_rows(cluster.lab.out / REPLIES[1])) == 18
    for job in (timed_out, preempted, stranded):
        assert (job["TimeLimit"], job["MinMemoryNode"], job["Features"]) == ("00:30:00", "72000M", "80gb")
    if ACCOUNTING:
        assert slurm("sacct", "-XnP", "-j", preempted["JobId"], "-o", "State,QOS") == "PREEMPTED|long\n"
