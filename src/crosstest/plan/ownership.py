"""Refusing a run that would remove or replace something that crosstest did not write."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from crosstest.errors import InputError
from crosstest.plan.targets import files_of, outputs, tables
from crosstest.reading.opening import read_study
from crosstest.records.tables import Table
from crosstest.results.folder import Folder
from crosstest.results.written import Written, not_ours
from crosstest.store.shelf import is_store_file
from crosstest.study.whole import Study
from crosstest.system.files import WORKFLOW


def check_folder(study: Study, folder: Folder, report_tables: Sequence[Table] = ()) -> None:
    """This changes nothing. `report_tables` are those that the report declares."""
    planned = planned_files(study, folder, report_tables)
    resolved = {path.resolve() for path in (*planned, folder.study)}
    for source in study.user_files:
        if source in resolved:
            raise InputError(f"{source} is an input, and this run would overwrite it. Copy it, or use another --out.")
    written = written_in(folder, report_tables)
    if not written.listed and not _has_frozen_study(folder):
        _check_new_folder(study, folder)
    written.check(planned)
    if study.store:
        _check_shared_store(Path(study.store).resolve(), folder)


def planned_files(study: Study, folder: Folder, report_tables: Sequence[Table]) -> list[Path]:
    """What a run may write. The report claims each further figure when it draws it."""
    figures = [folder.figures / path.name for path in folder.drawn.glob("[!.]*")]
    results = [] if study.scored else [study.last_file(folder)]
    latex = [folder.latex(table.name) for table in (*tables(study), *report_tables)]
    return [*outputs(study, folder), *files_of(report_tables, folder), *latex, folder.report, *figures, *results]


def written_in(folder: Folder, report_tables: Sequence[Table]) -> Written:
    """An unpacked archive and a folder of an earlier release have no list. There the study and the report tell."""
    written = Written(folder)
    if not written.listed and _has_frozen_study(folder):
        with suppress(InputError):
            written.adopt(filter(Path.exists, planned_files(read_study(folder), folder, report_tables)))
        with suppress(OSError):
            linked = re.findall(
                r'<a href="figures/([^"/]+)">(?:PNG|PDF)</a>', folder.report.read_text("utf-8", "replace")
            )
            written.adopt(folder.figures / name for name in linked)
    return written


def _has_frozen_study(folder: Folder) -> bool:
    """A user's own study.json does not spell out every section, and has no store or views beside it."""
    try:
        sections = set(json.loads(folder.study.read_bytes()))
    except (OSError, ValueError, TypeError):
        return False
    spelt_out = sections >= {"datasets", "models", "seeds", "sampling", "prompts", "execution", "selection"}
    return spelt_out and (folder.store.exists() or folder.work.exists())


def _check_new_folder(study: Study, folder: Folder) -> None:
    rules = {"snakemake", "failures", "progress", "benchmarks", "figures"}
    rules |= {script.stem for script in WORKFLOW.glob("scripts/*.py")}
    logs = [path for path in folder.logs.glob("*") if path.name.removesuffix(".log").partition("@")[0] in rules]
    for path in (folder.study, folder.work, *logs):
        if path.is_file() or (path.is_dir() and any(path.iterdir())):
            raise not_ours(path)
    if folder.store.is_symlink():
        if not study.store or folder.store.resolve() != Path(study.store).resolve():
            raise InputError(
                f"{folder.store} is a link that crosstest did not make. To use that store, set "
                f"`store: {folder.store.resolve()}`. Otherwise use another --out."
            )
    elif folder.store.is_file():
        raise not_ours(folder.store)
    else:
        _check_only_records(folder.store)


def _check_shared_store(shared: Path, folder: Folder) -> None:
    root = folder.root.resolve()
    others = [Folder(parent) for parent in shared.parents if _has_frozen_study(Folder(parent))]
    for owner in (Folder(root), *others):
        cleared = (owner.work, owner.logs, owner.root / ".snakemake")
        if owner.store in shared.parents or any(map(shared.is_relative_to, cleared)):
            raise InputError(
                f"store: {shared} is inside a folder that runs of {owner.root} move or clear. "
                "Name a folder outside the results, such as ../paid-for."
            )
    if not folder.store.is_symlink() and folder.store.resolve() != shared:
        _check_only_records(folder.store)  # the folder is about to be replaced by a link


def _check_only_records(store: Path) -> None:
    for path in sorted(store.rglob("*")):
        if (path.is_symlink() or path.is_file()) and not is_store_file(path):
            raise not_ours(path)
