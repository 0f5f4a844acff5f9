"""The Snakefile's view of a study."""

import atexit
import gc
import json
import re
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from crosstest.errors import InputError
from crosstest.generation.tally import RunTally
from crosstest.plan import launch
from crosstest.plan.identify import Identified, identify
from crosstest.plan.ownership import check_folder
from crosstest.plan.resources import JobSize, Site, Workload
from crosstest.plan.slurm import Shortage
from crosstest.plan.targets import usage_files
from crosstest.reading.opening import read_study
from crosstest.records.tables import Table
from crosstest.results.folder import Folder
from crosstest.results.written import Written
from crosstest.study.whole import Study

# The keys of Snakemake's config that are no part of a study.
_OWN_KEYS = {"study", "out", *(each.name for each in fields(Site))}


@dataclass
class Plan:
    study: Study
    root: Path
    site: Site
    unfrozen: Identified | None = None  # if the study is not yet recorded in its folder
    ran_out: dict[tuple[str, ...], list[Shortage]] = field(default_factory=dict)  # by rule and wildcards
    tally: RunTally | None = None

    def start(self, report_tables: Sequence[Table]) -> None:
        """Called only when jobs are about to run, so that merely reading the workflow changes nothing."""
        if self.unfrozen:
            check_folder(self.study, Folder(self.root), report_tables)
            launch.take(Folder(self.root))
            launch.freeze(self.study, Folder(self.root), report_tables)
            self.unfrozen.record(Folder(self.root))
            self.tally = RunTally(Folder(self.root).spending, usage_files(self.study, Folder(self.root)))

    def end(self) -> None:
        if self.unfrozen:
            Written(Folder(self.root)).record_checksums()
        if self.tally and self.study.asked:
            print(self.tally.sentence(), file=sys.stderr)

    def threads(self, work: Workload = Workload.PLAIN) -> Callable[[Any, Any], int]:
        return lambda wildcards, input: self.size(work, wildcards, input).threads

    def resources(self, work: Workload = Workload.PLAIN) -> dict[str, object]:
        if not self.site.cluster:
            # Local engines share out the GPUs among themselves.
            return {}

        def resource(name: str) -> Callable[[Any, Any, str], object]:
            return lambda wildcards, input, rulename: getattr(self.size(work, wildcards, input, rulename), name)

        # With tasks per GPU set, a 2-GPU job would start twice.
        return {**{name: resource(name) for name in JobSize._fields[1:]}, "nodes": 1, "tasks_per_gpu": 0}

    def models(self, *, imported: bool) -> str:
        """A pattern for the names of the models that are imported, or that are not."""
        return one_of(name for name, model in self.study.models.items() if model.imported == imported)

    def size(self, work: Workload, wildcards: Any, inputs: Iterable[str], rule: str = "") -> JobSize:
        # The count does not exist yet when the DAG is built. Snakemake asks again before it submits the job.
        counts = [Path(str(path)) for path in inputs if path.endswith(".pending")]
        asks = any(not count.exists() or int(count.read_text()) for count in counts)
        model = self.study.models[wildcards.model] if asks else None
        return self.site.size(self.study, work, model, self.ran_out.get((rule, *wildcards), ()))


@contextmanager
def mistakes_reported() -> Iterator[None]:
    """Snakemake would bury a user's mistake in a traceback."""
    try:
        yield
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


def one_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"


def open_plan(
    config: Mapping[str, Any], files: Sequence[Path], flags: Mapping[str, Any], local_cores: int, *, launching: bool
) -> Plan:
    """The plan for a Snakemake process, whose `config` comes from --configfile (`files`) and --config (`flags`).

    `crosstest run` has frozen the study already and names it as `frozen`. With plain `snakemake` the main process, the
    `launching` one, reads the study file, and the jobs that it submits read the frozen copy.
    """
    gc.freeze()  # or Python would spend half a second at exit on all that Snakemake has imported
    site = Site.of(config, local_cores)
    if "frozen" in config:
        return Plan(Study.model_validate_json(Path(config["frozen"]).read_bytes()), Path.cwd(), site)

    from crosstest.study.file import find_study, load_study

    out = Folder(Path(str(config["out"])).absolute()) if config.get("out") else None
    if out and not launching:
        return Plan(read_study(out), out.root, site)
    if "study" in config:
        source = find_study(str(config["study"]))
    elif files and config.keys() - flags.keys() - _OWN_KEYS:
        source = files[-1]
    else:
        source = out.study if out and out.study.exists() else find_study("starter")
    study = load_study(source, [f"{key}={json.dumps(flags[key])}" for key in flags if key not in _OWN_KEYS])
    folder = out or Folder(launch.default_folder(study, source).absolute())
    if not launching:
        return Plan(read_study(folder), folder.root, site)
    check_folder(study, folder)
    identified = identify(study, folder)
    launch.anchor_variables()
    # Snakemake makes its working folder even to list the rules.
    if made := [path for path in (folder.root, *folder.root.parents) if not path.exists()]:
        atexit.register(_remove_unless_used, folder, made)
    launch.mark_birth(folder)
    return Plan(identified.study, folder.root, site, identified)


def _remove_unless_used(folder: Folder, made: list[Path]) -> None:
    if not folder.study.exists():
        shutil.rmtree(folder.root / ".snakemake", ignore_errors=True)
        with suppress(OSError):
            for path in made:
                path.rmdir()
