"""Does this node isolate, serve and schedule?"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from crosstest.errors import JobError
from crosstest.generation.probes import probe_engines, probe_models
from crosstest.judge.probes import ADVISORY, probe_sandbox
from crosstest.sandbox.containers.launchers import choose_sandbox
from crosstest.sandbox.settings import Execution
from crosstest.study.whole import Study
from crosstest.system.files import cache_folder
from crosstest.system.locks import locked

Finding = tuple[str, bool, str]  # what was asked, the answer, and the remedy for a no


def examine(execution: Execution, study: Study | None = None) -> bool:
    """Print every finding. Serving and scheduling are optional, so only storage and isolation decide the result."""
    stores = _show("Store", [_can_keep("The cache", cache_folder()), _can_keep("This folder", Path.cwd())])
    try:
        sandbox = choose_sandbox(execution)
        _show(f"Isolate, with {sandbox}", probes := probe_sandbox(execution))
        isolates = all(probe.ok or probe.name in ADVISORY for probe in probes)
    except (JobError, OSError) as error:
        isolates = _show("Isolate", [("The sandbox starts", False, str(error))])
    _show("Serve", probe_engines())
    if study and (needs := list(probe_models(study.models))):
        _show(f"The study {study.name}", needs)
    _show("Schedule", [_slurm()])
    return stores and isolates


def _show(title: str, findings: Iterable[Finding]) -> bool:
    print(title)
    answers = []
    for name, ok, remedy in findings:
        print(f"  yes  {name}" if ok else f"  no   {name}\n       {remedy}", flush=True)
        answers.append(ok)
    return all(answers)


def _can_keep(name: str, folder: Path) -> Finding:
    question = f"{name} ({folder}) can be written and locked"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch, locked(Path(scratch)):
            pass
    except OSError as error:
        return question, False, f"{error.strerror}. Put CROSSTEST_CACHE and --out on a file system that allows both."
    return question, True, ""


def _slurm() -> Finding:
    question = "SLURM takes jobs"
    if missing := [name for name in ("sbatch", "squeue", "scancel", "sinfo") if not shutil.which(name)]:
        return question, False, f"There is no {missing[0]}. Only --profile slurm needs it: use a cluster's login node."
    try:
        done = subprocess.run(["sinfo", "--noheader", "--format=%a"], capture_output=True, text=True, timeout=20)
    except subprocess.TimeoutExpired:
        return question, False, "sinfo does not answer. Ask the cluster's administrators."
    reason = done.stderr.strip().rpartition("\n")[2] or "No partition is up"
    return question, "up" in done.stdout.split(), f"{reason}. Ask the cluster's administrators."
