"""Waiting for SLURM, with a clock that each test sets and an sbatch that says what each test wants."""

import asyncio
import os
import runpy
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from crosstest.errors import InputError
from crosstest.plan import slurm_support, slurm_waits
from crosstest.plan.launch import failures
from crosstest.plan.profiles import find_profile
from crosstest.plan.slurm import SlurmJob, endings
from crosstest.plan.slurm_waits import Backoff, Room, Stall
from crosstest.results.folder import Folder
from crosstest.system.files import WORKFLOW

POLICY = (
    "Batch job submission failed: Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"
)
FULL, TOO_LONG = f"QOSMaxSubmitJobPerUserLimit\n{POLICY}", f"QOSMaxWallDurationPerJobLimit\n{POLICY}"


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(slurm_waits, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def given_up(tmp_path, clock, reasons):
    """The minute at which a job is cancelled and the message, if it shows one of these reasons each minute."""
    job, asked = SlurmJob("7", 10, tmp_path / "log", tmp_path / "end"), []
    for minute, reason in enumerate(reasons):
        clock.now += 60
        for ending in endings([job], tmp_path, lambda name, *_, now=reason: asked.append(name) or f"7|PENDING|{now}"):
            assert (ending.action, asked[-1]) == ("fail", "scancel")
            return minute, ending.message
    assert "scancel" not in asked
    return None


@pytest.mark.parametrize(
    ("reason", "minutes", "advice"),
    [
        ("PartitionNodeLimit", 1440, "nodes are down"),
        ("InvalidAccount", 60, "`account`"),
        ("QOSMinGRES", 5, "jobs with GPUs"),
        ("AccountNotAllowed", 5, "`account`"),
        ("QOSNotAllowed", 5, "`qos`"),
        ("MaxMemPerLimit", 5, "`max_memory_mb`"),
        ("PartitionConfig", 5, "`partition`"),
        ("QOSMaxWallDurationPerJobLimit", 5, "`max_minutes`"),
        ("QOSMaxMemoryPerJob", 5, "`max_memory_mb`"),
        ("QOSMaxCpuPerJobLimit", 5, "`cores`"),
        ("AssocMaxGRESPerJob", 5, "`gpus`"),
    ],
)
def test_a_reason_is_judged_by_how_long_it_lasts(tmp_path, clock, caplog, reason, minutes, advice):
    minute, message = given_up(tmp_path, clock, [reason] * 2000)
    assert minute == minutes and reason in message and advice in message
    assert caplog.text.count("cannot start") == 1
    assert given_up(tmp_path, clock, ([reason] * minutes + ["Priority"]) * 2) is None


@pytest.mark.parametrize("reason", ["Resources", "QOSMaxGRESPerUser", "AssocGrpCpuLimit", "JobHeldUser"])
def test_a_job_waits_its_turn_for_days(tmp_path, clock, reason):
    assert given_up(tmp_path, clock, [reason] * 3000) is None


def test_a_job_for_several_partitions_may_yet_start_in_another(clock):
    stall = Stall(several_partitions=True)
    for hours, cancelled in ((0, False), (23, False), (1, True)):
        clock.now += 3600 * hours
        assert bool(stall.observe("job", "PartitionConfig")) == cancelled


def test_a_quiet_day_takes_few_queries_and_a_change_is_seen_at_once(clock):
    backoff, asked = Backoff(), []
    for _ in range(86400 // 5):
        clock.now += 5
        if backoff.due({"7": False}):
            asked.append(clock.now)
    assert len(asked) < 510 and asked[-1] - asked[-2] == 180
    assert backoff.due({"7": True})


def test_room_is_awaited_unless_the_limit_is_zero(clock):
    busy, empty = Room(), Room()
    assert busy.may_come(FULL, queue_empty=False) and empty.may_come(FULL, queue_empty=True)
    clock.now += 86400
    assert busy.may_come(FULL, queue_empty=False) and not empty.may_come(FULL, queue_empty=True)


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("slurm-array-jobs: all", "array jobs"),
        ("default-resources: {clusters: far}", "another cluster"),
        ("default-resources: [slurm_cluster=far]", "another cluster"),
        ("set-resources: {sample: {cluster: far}}", "another cluster"),
        ("default-resources: {slurm_extra: \"'-M far'\"}", "another cluster"),
        ("default-resources: {slurm_extra: --array=1-2}", "array jobs"),
    ],
)
def test_jobs_that_cannot_be_followed_are_refused(tmp_path, line, refusal):
    (tmp_path / "config.yaml").write_text(f"executor: slurm\nconfig: {{cluster: true}}\n{line}\n")
    with pytest.raises(InputError, match=f"config.yaml: remove .*{refusal}"):
        find_profile(str(tmp_path))


def test_only_the_tested_plugin_is_accepted(monkeypatch):
    find_profile("slurm")
    monkeypatch.setattr(slurm_support, "version", lambda name: "2.9.0")
    with pytest.raises(InputError, match=r"2\.9\.0 is installed.*==2\.8\.0"):
        find_profile("slurm")


class Resources(dict):
    __getattr__ = dict.get


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The executor, with no Snakemake around it. sbatch fails with the text of the file `refusal`, if there is one."""
    sbatch = f'cd {tmp_path}; echo "$@" >> calls; if cat refusal >&2; then exit 1; fi; echo 7'
    for name, script in {"sbatch": sbatch, "squeue": "echo '7|RUNNING|None'"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    registered = ExecutorPluginRegistry().get_plugin("slurm")
    for owner, name in ((plugin, "set_gres_string"), (plugin, "delete_slurm_environment"), (registered, "executor")):
        monkeypatch.setattr(owner, name, getattr(owner, name))
    runpy.run_path(f"{WORKFLOW}/scripts/watch_slurm.py")["install"](SimpleNamespace(root=tmp_path))

    executor = object.__new__(registered.executor)
    settings = plugin.ExecutorSettings()
    vars(executor).update(
        workflow=SimpleNamespace(executor_settings=settings, workdir_init=tmp_path),
        slurm_logdir=tmp_path,
        run_uuid="run",
        _partitions=None,
        _failed_nodes=set(),
        _main_event_loop=None,
        format_job_exec=lambda job: "true",
        **{name: MagicMock() for name in ("logger", "report_job_error", "report_job_submission")},
    )
    resources = Resources(slurm_partition="gpu", gpu=2, gpu_model="a100-80gb")
    job = SimpleNamespace(name="sample", jobid=1, threads=1, resources=resources, is_group=lambda: False, wildcards=[])
    return executor, job


def poll(executor):
    async def check():
        return [info async for info in executor.check_active_jobs([])]

    asyncio.run(check())


def test_a_full_queue_costs_no_retry(site, tmp_path, clock):
    executor, job = site
    (tmp_path / "refusal").write_text(FULL)
    executor.run_job(job)
    poll(executor)
    assert not executor.report_job_submission.called
    (tmp_path / "refusal").unlink()
    for _ in range(2):
        clock.now += 200
        poll(executor)
    assert (executor.report_job_submission.call_count, executor.report_job_error.call_count) == (1, 0)
    calls = (tmp_path / "calls").read_text().splitlines()
    assert len(calls) == 3 and "--gpus=a100-80gb:2" in calls[-1]


def test_another_refusal_keeps_its_reason(site, tmp_path):
    executor, job = site
    (tmp_path / "refusal").write_text(TOO_LONG)
    executor.run_job(job)
    [failure] = failures(Folder(tmp_path))
    assert "QOSMaxWallDurationPerJobLimit" in failure.message and executor.report_job_error.call_count == 1


def test_array_jobs_from_the_command_line_are_not_submitted(site, tmp_path):
    executor, job = site
    executor.workflow.executor_settings.array_jobs = "all"
    executor.run_jobs([job])
    [failure] = failures(Folder(tmp_path))
    assert failure.mistake and "array jobs" in failure.message and not (tmp_path / "calls").exists()


def test_a_run_inside_a_job_still_finds_the_controller(site, monkeypatch):
    monkeypatch.setattr(os, "environ", {"SLURM_JOB_ID": "3", "SLURM_CONF": "/site/slurm.conf"})
    plugin.delete_slurm_environment()
    assert os.environ == {"SLURM_CONF": "/site/slurm.conf"}
