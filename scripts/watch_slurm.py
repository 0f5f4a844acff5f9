"""The SLURM plugin's executor, with crosstest's way of telling how a job ended. rules/cluster.smk installs it."""

import json
import shlex
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

from snakemake_executor_plugin_slurm import Executor
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from crosstest.plan import slurm
from crosstest.plan.workflow import Plan
from crosstest.results.folder import Folder
from crosstest.system.files import write_text


def install(plan: Plan) -> None:
    folder = Folder(plan.root)
    ends: dict[int, Path] = {}
    watched: dict[str, slurm.SlurmJob] = {}

    class Watching(Executor):  # type: ignore[misc]
        def get_job_exec_suffix(self, job: Any) -> str:
            ends[job.jobid] = slurm.new_end_file(plan.root)
            end = shlex.quote(str(ends[job.jobid]))
            return f"echo 0 > {end} || {{ echo 1 > {end}; false; }}"

        def get_account_arg(self, job: Any) -> Iterator[str]:
            """The plugin would guess the account of the user's last job, which may be the one for GPUs."""
            account = job.resources.get("slurm_account")
            yield f" -A {shlex.quote(str(account))}" if account else ""

        async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
            active = {info.external_jobid: info for info in active_jobs}
            for name, info in active.items():
                minutes, log = info.job.resources.get("runtime", 0), Path(info.aux["slurm_logfile"])
                watched.setdefault(name, slurm.SlurmJob(name, minutes, log, ends[info.job.jobid]))
            for ending in slurm.endings([watched[name] for name in active], folder.store) if active else ():
                self.conclude(active.pop(ending.job.id), ending)
            for info in active.values():
                yield info

        def conclude(self, info: Any, ending: slurm.JobEnding) -> None:
            failure = folder.failures / f"slurm-{info.job.jobid}.log"
            if ending.action == "done":
                ending.job.log.unlink(missing_ok=True)
                failure.unlink(missing_ok=True)
                self.report_job_success(info)
            elif ending.action == "resubmit":
                self.logger.warning(ending.message)
                self.run_job(info.job)
            else:
                if ending.ran_out:
                    plan.ran_out.setdefault((info.job.name, *info.job.wildcards), []).append(ending.ran_out)
                write_text(failure, json.dumps({"message": f"{info.job.name}: {ending.message}", "mistake": False}))
                self.report_job_error(info, msg=ending.message)

    ExecutorPluginRegistry().get_plugin("slurm").executor = Watching
