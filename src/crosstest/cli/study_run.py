"""What `run` and `eval` share: bringing a folder up to date with a study."""

import shutil
import sys
import tempfile
from pathlib import Path

from crosstest.errors import InputError, JobError
from crosstest.generation.tally import RunTally
from crosstest.plan import launch
from crosstest.plan.identify import Declared, identify
from crosstest.plan.ownership import check_folder
from crosstest.plan.preflight import check_inputs
from crosstest.plan.process import failure_reasons, snakemake
from crosstest.plan.profiles import Profile, cancel_jobs, find_profile
from crosstest.plan.resources import Site
from crosstest.plan.targets import usage_files
from crosstest.report.tables import TABLES as REPORT_TABLES
from crosstest.results.folder import Folder
from crosstest.results.written import Written
from crosstest.study.whole import Study
from crosstest.system.files import write_text


def run_study(
    study: Study,
    folder: Folder,
    profile_name: str,
    extra: list[str],
    *,
    dry_run: bool,
    origin: str,
    declared: Declared | None = None,
) -> None:
    profile = find_profile(profile_name)
    dry_run = dry_run or bool({"-n", "--dry-run", "--dryrun"} & set(extra))
    if profile.executor == "slurm" and not dry_run and not shutil.which("sbatch"):
        raise InputError(f"--profile {profile_name}: there is no sbatch here. Run this on the cluster's login node.")
    check_folder(study, folder, REPORT_TABLES)
    check_inputs(study, origin, download=not dry_run)
    if any(model.path for model in study.models.values()):
        from crosstest.archive.import_results import check_other_studies

        check_other_studies(study)
    if dry_run:
        _dry_run(identify(study, folder, declared).study, folder, profile, extra)
        return

    launch.take(folder)
    cancel_jobs(folder)
    identified = identify(study, folder, declared)
    study = identified.study
    launch.freeze(study, folder, REPORT_TABLES)
    identified.record(folder)
    launch.reopen(folder)
    tally = RunTally(folder.spending, usage_files(study, folder))
    folder.logs.mkdir(exist_ok=True)
    log = folder.logs / "snakemake.log"
    with log.open("w") as file:
        # On one machine the jobs show their own progress, and Snakemake's account would bury it.
        quiet = profile.executor == "local" and not extra
        try:
            status = snakemake(folder, folder.study, profile, extra, file if quiet else None)
        except KeyboardInterrupt:
            cancel_jobs(folder)
            print("\nStopped. Finished work is kept: run the same command to go on.", file=sys.stderr)
            sys.exit(130)
        finally:
            Written(folder).record_checksums()
            if study.asked:
                print(tally.sentence(), file=sys.stderr)
    if status:
        ending = f"Finished work is kept: run the same command to go on. The logs are in {folder.logs}."
        raise JobError(f"{failure_reasons(folder, log)}\n{ending}")
    if not study.scored and study.last_file(folder).exists():
        from crosstest.report.terminal import print_summaries

        print_summaries(folder, study)
    elif folder.finished.exists():
        from crosstest.report.terminal import print_selection

        print_selection(folder, tested=study.tested)
        print(f"Report: {folder.report.absolute()}")


def _dry_run(study: Study, folder: Folder, profile: Profile, extra: list[str]) -> None:
    from crosstest.plan.estimates import print_requests, still_to_ask
    from crosstest.plan.requested import resource_table

    with tempfile.TemporaryDirectory() as scratch:
        frozen = Path(scratch) / "study.json"
        write_text(frozen, study.model_dump_json())
        place = folder if folder.store.exists() else Folder(Path(scratch))
        launch.mark_birth(place)
        if snakemake(place, frozen, profile, [*(extra or ["--quiet", "rules", "host"]), "--dry-run"], None, 1):
            raise JobError("Snakemake could not plan the study; its message is above.")
    estimates = list(still_to_ask(study, folder))
    config = profile.settings.get("config")
    if isinstance(config, dict) and (site := Site.of(config, local_cores=1)).cluster:
        print(*resource_table(study, site, estimates), "", sep="\n")
    print_requests(study, folder, estimates)
