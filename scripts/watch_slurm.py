"""The SLURM plugin's executor, with crosstest's way of starting and following jobs. rules/cluster.smk installs it."""

import json
import os
import shlex
from collections import deque
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from crosstest.errors import InputError
from crosstest.plan import slurm
from crosstest.plan.slurm_support import check_options, check_plugin
from crosstest.plan.slurm_waits import Backoff, Room, Stall
from crosstest.plan.workflow import Plan
from crosstest.results.folder import Folder
from crosstest.system.files import write_text


def install(plan: Plan) -> None:
    check_plugin()
    folder = Folder(plan.root)
    ends: dict[int, Path] = {}
    watched: dict[str, slurm.SlurmJob] = {}
    rooms: dict[int, Room] = {}
    refused: deque[Any] = deque()  # jobs that wait for room in the queue
    backoff = Backoff()

    def failure_file(job: Any) -> Path:
        return folder.failures / f"slurm-{job.jobid}.log"

    class Watching(plugin.Executor):  # type: ignore[misc]
        def additional_general_args(self) -> str:
            """A job is one task on one node, so it needs no srun. The plugin's wrapper for it drops SLURM_CONF."""
            return ""

        def get_job_exec_prefix(self, job: Any) -> str:
            """With a trap the shell outlasts SIGTERM until the job has saved its work, and SLURM loses no process."""
            return "trap 'exit 143' TERM"

        def get_job_exec_suffix(self, job: Any) -> str:
            ends[job.jobid] = slurm.new_end_file(plan.root)
            end = shlex.quote(str(ends[job.jobid]))
            return f"echo 0 > {end} || {{ echo 1 > {end}; false; }}"

        def get_account_arg(self, job: Any) -> Iterator[str]:
            """The plugin would guess the account of the user's last job, which may be the one for GPUs."""
            account = job.resources.get("slurm_account")
            yield f" -A {shlex.quote(str(account))}" if account else ""

        def run_jobs(self, jobs: list[Any]) -> None:
            """`crosstest run` has checked the profile, but not what follows `--`, and plain `snakemake` neither."""
            for job in jobs:
                options = {
                    "slurm-array-jobs": self.workflow.executor_settings.array_jobs,
                    **dict(job.resources.items()),
                }
                try:
                    check_options(json.dumps(options, default=str), "Snakemake's options")
                except InputError as error:
                    self.fail(SubmittedJobInfo(job), str(error), mistake=True)
                else:
                    self._submit_job(job)

        def _report_job_error_threadsafe(self, job_info: Any, msg: str) -> None:
            """The plugin calls this when a submission fails."""
            job, reason = job_info.job, " ".join(msg.partition("    sbatch call:")[0].split())
            first = job.jobid not in rooms
            queue = slurm.ask("squeue", "--me", "--all", "--noheader", "--format=%i")
            if rooms.setdefault(job.jobid, Room()).may_come(reason, queue_empty=not queue):
                if first:
                    self.logger.warning(f"{job.name} waits for room in SLURM's queue. {reason}")
                refused.append(job)
            else:
                self.fail(job_info, f"{job.name}: {reason}")

        async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
            active = {info.external_jobid: info for info in active_jobs}
            for name, info in active.items():
                minutes, log = info.job.resources.get("runtime", 0), Path(info.aux["slurm_logfile"])
                stall = Stall(several_partitions="," in str(info.job.resources.get("slurm_partition")))
                watched.setdefault(name, slurm.SlurmJob(name, minutes, log, ends[info.job.jobid], stall=stall))
                rooms.pop(info.job.jobid, None)
            if backoff.due({name: watched[name].end.exists() for name in active}):
                for ending in slurm.endings([watched[name] for name in active], folder.store) if active else ():
                    self.conclude(active.pop(ending.job.id), ending)
                self.submit_refused()
            for info in active.values():
                yield info

        def submit_refused(self) -> None:
            """Submit jobs that wait for room until one is refused again, which then goes to the back."""
            while waiting := len(refused):
                self.run_job(refused.popleft())
                if len(refused) >= waiting:
                    break

        def conclude(self, info: Any, ending: slurm.JobEnding) -> None:
            if ending.action == "done":
                ending.job.log.unlink(missing_ok=True)
                failure_file(info.job).unlink(missing_ok=True)
                self.report_job_success(info)
            elif ending.action == "resubmit":
                self.logger.warning(ending.message)
                self.run_job(info.job)
            else:
                if ending.ran_out:
                    plan.ran_out.setdefault((info.job.name, *info.job.wildcards), []).append(ending.ran_out)
                self.fail(info, f"{info.job.name}: {ending.message}")

        def fail(self, info: Any, message: str, *, mistake: bool = False) -> None:
            write_text(failure_file(info.job), json.dumps({"message": message, "mistake": mistake}))
            self.report_job_error(info, msg=f"{message} ")

    plugin.set_gres_string = gpu_flags
    plugin.delete_slurm_environment = leave_allocation
    ExecutorPluginRegistry().get_plugin("slurm").executor = Watching


def gpu_flags(job: Any) -> str:
    """The plugin refuses a GPU model with a hyphen, such as a100-80gb."""
    gres, count, model = (job.resources.get(name) for name in ("gres", "gpu", "gpu_model"))
    flags = {"gres": gres, "gpus": f"{model}:{count or 1}" if model else count}
    return "".join(f" --{name}={shlex.quote(str(value))}" for name, value in flags.items() if value)


def leave_allocation() -> None:
    """For a run that is itself a SLURM job. The plugin would also delete the variables that locate the controller."""
    for name in list(os.environ):
        if name.startswith("SLURM_") and not name.startswith("SLURM_CONF"):
            del os.environ[name]
