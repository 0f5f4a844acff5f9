"""The vllm engine, with the stand-in as its `command`."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import standin

from crosstest.errors import InputError, JobError
from crosstest.generation.connect import prepare_engine
from crosstest.generation.engines import gpu_locks, vllm
from crosstest.generation.models import Model
from crosstest.generation.probes import probe_engines

GDN = "--gdn-prefill-backend triton"
REPLIES = """
import asyncio, os, signal, subprocess, sys

async def dies(asked):
    if asked.prompt == "fatal":
        print("torch.OutOfMemoryError: no room", *["more"] * 40, "last words", sep="\\n", flush=True)
        os._exit(3)
    return "fine"

async def stubborn(asked):
    worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], start_new_session=True)
    if asked.prompt == "deaf":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    with open(os.environ["WORKER_FILE"], "w") as file:
        file.write(f"{worker.pid}\\n")
    await asyncio.sleep(600)
"""
JOB = """
import asyncio, json, pathlib, signal, sys
from crosstest.generation.client import Client, Request
from crosstest.generation.models import Model

async def main():
    async with Client(pathlib.Path(sys.argv[1]), Model(**json.loads(sys.argv[2]))) as client:
        await client.ask(Request(prompt=sys.argv[3], purpose="", seed=0, temperature=1, top_p=1, max_tokens=9))

signal.signal(signal.SIGINT, signal.default_int_handler)
asyncio.run(main())
"""


@pytest.fixture(autouse=True)
def own_machine(tmp_path, monkeypatch):
    """Locks and caches of this test alone, a temporary folder too deep for a socket, and no GPU."""
    monkeypatch.setenv("CROSSTEST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)


def served(tmp_path, reply=None, **more):
    (tmp_path / "replies.py").write_text(REPLIES)
    options = {"starts": tmp_path / "starts", **({"reply": f"{tmp_path}/replies.py:{reply}"} if reply else {})}
    return {"engine": "vllm", "model": "maker/model", "command": standin.command(**options), **more}


def starts(tmp_path):
    return [json.loads(line) for line in (tmp_path / "starts").read_text().splitlines()]


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_server_starts_only_on_a_miss_and_leaves_nothing(ask, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5")
    monkeypatch.setenv("VLLM_API_KEY", "not for this server")
    settings = served(tmp_path, gpus=2)
    assert ask(settings, "a", "b") == ask(settings, "a", "b")
    [start] = starts(tmp_path)
    assert (start["environment"]["CUDA_VISIBLE_DEVICES"], start["environment"]["VLLM_NO_USAGE_STATS"]) == ("4,5", "1")
    assert "VLLM_API_KEY" not in start["environment"]
    assert not alive(start["pid"])
    assert not Path(start["socket"]).parent.exists()
    assert not (tmp_path / "cache" / "environments").exists()


def test_a_dead_server_fails_the_job_with_its_last_words_and_replies_are_kept(ask, tmp_path):
    settings = served(tmp_path, "dies", concurrency=1)
    with pytest.raises(JobError, match=r"(?s)exit status 3.*OutOfMemoryError.*last words$"):
        ask(settings, "a", "b", "fatal")
    assert [reply.text for reply in ask(settings, "a", "b")] == ["fine", "fine"]
    assert len(starts(tmp_path)) == 1


@pytest.mark.parametrize(
    ("command", "error", "words"),
    [
        (["sh", "-c", "echo unknown flag >&2; exit 2"], JobError, "(?s)exit status 2.*unknown flag"),
        (["sh", "-c", "kill -9 $$"], JobError, "memory ran out"),
        (["no-such-vllm"], InputError, "no program 'no-such-vllm'. Check `command`"),
    ],
)
def test_a_server_that_does_not_start(ask, command, error, words):
    with pytest.raises(error, match=words):
        ask({"engine": "vllm", "model": "m", "command": command}, "a")


@pytest.mark.parametrize(("how", "prompt"), [(signal.SIGKILL, "deaf"), (signal.SIGINT, "hello")])
def test_no_process_outlives_the_job(tmp_path, monkeypatch, how, prompt):
    worker = tmp_path / "worker"
    monkeypatch.setenv("WORKER_FILE", str(worker))
    command = [sys.executable, "-c", JOB, str(tmp_path / "store"), json.dumps(served(tmp_path, "stubborn")), prompt]
    with subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL) as job:
        try:
            wait_until(lambda: worker.exists() and worker.read_text().endswith("\n"))
            family = [process.pid for process in psutil.Process(job.pid).children(recursive=True)]
            private = Path(starts(tmp_path)[0]["socket"]).parent
            assert (int(worker.read_text()) in family, private.stat().st_mode & 0o777) == (True, 0o700)
        finally:
            os.killpg(job.pid, how)
    wait_until(lambda: not any(map(alive, family)))
    assert not private.exists()


def test_engines_never_share_a_gpu_or_a_compile_cache(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1,2")
    events = []

    async def engine(gpus, until=None):
        async with gpu_locks.gpus(Model(engine="vllm", model="m", gpus=gpus)) as claimed:
            with gpu_locks.compile_cache() as cache:
                events.append((gpu_locks.visible(claimed)["CUDA_VISIBLE_DEVICES"], Path(cache.name).name))
                await (until.wait() if until else asyncio.sleep(0))

    async def three():
        done = asyncio.Event()
        engines = asyncio.gather(engine(2, done), engine(2), engine(1))
        await asyncio.sleep(0.01)
        events.append("the first ends")
        done.set()
        await engines

    asyncio.run(three())
    assert events == [("0,1", "0"), ("2", "1"), "the first ends", ("0,1", "0")]


def test_slurm_jobs_that_both_call_their_gpu_0_do_not_wait_for_each_other(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    settings = Model(engine="vllm", model="m")

    async def two():
        monkeypatch.setenv("SLURM_JOB_ID", "1")
        async with gpu_locks.gpus(settings) as first:
            monkeypatch.setenv("SLURM_JOB_ID", "2")
            async with asyncio.timeout(60), gpu_locks.gpus(settings) as second:
                return gpu_locks.visible(first), gpu_locks.visible(second)

    assert asyncio.run(two()) == ({"CUDA_VISIBLE_DEVICES": "0"},) * 2


def test_too_few_gpus(ask, tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    with pytest.raises(InputError, match=r"needs 4 of .* and 1 can be seen"):
        ask(served(tmp_path, gpus=4), "a")


@pytest.mark.parametrize(
    ("settings", "start", "end"),
    [
        ({}, "/env/bin/vllm serve /weights", GDN),
        ({"gpus": 8, "revision": "v1"}, "/env/bin/vllm serve /weights", f"--tensor-parallel-size 8 {GDN}"),
        ({"gpus": 8, "serve_args": ["-tp=4", "-pp=2"]}, "/env/bin/vllm serve /weights", f"{GDN} -tp=4 -pp=2"),
        ({"command": ["vllm", "serve"], "revision": "v1"}, "vllm serve /weights", "--revision v1"),
        (
            {
                "command": ["run"],
                "dtype": "half",
                "quantization": "fp8",
                "context_length": 9,
                "trust_remote_code": True,
            },
            "run --model /weights",
            "--dtype half --quantization fp8 --max-model-len 9 --trust-remote-code",
        ),
    ],
)
def test_the_launch_command(settings, start, end):
    command = vllm.command(Model(engine="vllm", model="m", **settings), Path("/env"), "/weights", "/s")
    assert " ".join(command) == f"{start} --served-model-name m --uds /s --generation-config vllm {end}".strip()


def test_the_locked_build_finds_no_flashinfer(tmp_path):
    (tmp_path / "flashinfer.py").touch()
    look = [sys.executable, "-c", "import importlib.util as u; print(u.find_spec('flashinfer') is not None)"]
    for variables, found in (({}, "True\n"), (vllm.WITHOUT_FLASHINFER, "False\n")):
        assert subprocess.check_output(look, cwd=tmp_path, env=variables, text=True) == found


def test_a_model_folder_is_known_by_its_contents(ask, tmp_path):
    weights = tmp_path / "weights"
    with pytest.raises(InputError, match="does not exist"):
        prepare_engine(tmp_path / "store", Model(**served(tmp_path, model=str(weights))))
    weights.mkdir()
    (weights / "model.safetensors").write_bytes(b"a" * 2**21)
    first = ask(served(tmp_path, model=str(weights)), "a")
    moved = weights.rename(tmp_path / "moved")
    assert ask(served(tmp_path, model=str(moved)), "a") == ask(served(tmp_path, model=str(weights)), "a") == first
    assert len(starts(tmp_path)) == 1
    (moved / "model.safetensors").write_bytes(b"b" * 2**21)
    ask(served(tmp_path, model=str(moved)), "a")
    assert len(starts(tmp_path)) == 2


@pytest.mark.parametrize(("driver", "faults"), [(None, "GPU can be seen"), ("535.1", "driver is 580"), ("580.9", "")])
def test_the_doctors_rows(tmp_path, monkeypatch, driver, faults):
    tool = tmp_path / "nvidia-smi"
    tool.write_text(f'#!/bin/sh\ncase "$1" in *driver*) echo {driver};; *) echo "GPU-a, 0";; esac' if driver else "")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    failed = [probe.name for probe in probe_engines() if not probe.ok and "NVIDIA" in probe.name]
    assert [faults in name for name in failed] == [True] * bool(faults)
