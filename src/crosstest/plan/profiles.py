"""Snakemake profiles, and the jobs that a run has on a cluster."""

import json
import shutil
import subprocess
import sys
import time
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from crosstest.errors import InputError, JobError, suggest
from crosstest.plan.resources import COUNTS, Site
from crosstest.plan.slurm import ask
from crosstest.plan.slurm_support import check_options, check_plugin
from crosstest.results.folder import Folder
from crosstest.study.yaml import parse_yaml
from crosstest.system.files import WORKFLOW
from crosstest.system.rows import read_text

_CONFIG_KEYS = [field.name for field in fields(Site)]


class Profile(NamedTuple):
    settings: dict[str, object]
    folder: Path

    @property
    def executor(self) -> str:
        return str(self.settings.get("executor", "local"))


def find_profile(name: str) -> Profile:
    """A folder with a Snakemake profile, or else the shipped profile of that name."""
    for folder in (Path(name).expanduser(), WORKFLOW / "config" / "profiles" / name):
        if (path := folder / "config.yaml").is_file():
            settings = parse_yaml(read_text(path), str(path))
            config = settings.get("config", {}) if isinstance(settings, dict) else None
            if not isinstance(config, dict):
                raise InputError(f"{path}: it and its `config` should hold `key: value` pairs. See `crosstest init`.")
            for key in config.keys() - set(_CONFIG_KEYS):
                raise InputError(f"{path}: config.{key}: unknown key. {suggest(key, _CONFIG_KEYS)}")
            for key in COUNTS:
                if type(count := config.get(key, 1)) is not int or count < 1:
                    raise InputError(f"{path}: config.{key}: cannot be {count!r}. Give a whole number from 1.")
            if settings.get("executor") == "slurm":
                check_plugin()
                check_options(json.dumps(settings, default=str), str(path))
            return Profile(settings, folder.absolute())
    raise InputError(f"--profile {name}: no config.yaml there. Use `slurm`, or the folder that `crosstest init` wrote.")


def shipped_profile(name: str) -> Profile:
    return find_profile(str(WORKFLOW / "config" / "profiles" / name))


def cancel_jobs(folder: Folder) -> None:
    """End the SLURM jobs that a stopped run left in this folder. They save their work as they go down."""
    if not (folder.root / ".snakemake" / "slurm_logs").exists() or not shutil.which("squeue"):
        return
    if not (jobs := _jobs_in(folder)):
        return
    print(f"Cancelling SLURM jobs {', '.join(jobs)}; what they finished is kept.", file=sys.stderr)
    subprocess.run(["scancel", *jobs], check=False)
    deadline = time.monotonic() + 120
    while jobs := _jobs_in(folder):
        if time.monotonic() > deadline:
            raise JobError(f"SLURM jobs {', '.join(jobs)} still use {folder.root}. Run again when they have ended.")
        time.sleep(1)


def _jobs_in(folder: Folder) -> list[str]:
    listing = ask("squeue", "--me", "--noheader", "--format=%i|%k|%Z") or ""
    rows = (line.split("|", 2) for line in listing.splitlines() if line.count("|") >= 2)
    # The executor writes the rule's name in each job's comment, which tells its jobs from the user's own.
    return [job for job, comment, place in rows if comment.startswith("rule_") and Path(place) == folder.root.resolve()]
