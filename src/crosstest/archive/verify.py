"""Checking an archive: its files, its tables and, on request, its verdicts."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from crosstest.analysis.settings import NAMES
from crosstest.archive.unpack import format_of, unpack
from crosstest.datasets.sources import is_pattern
from crosstest.errors import JobError
from crosstest.plan import launch
from crosstest.plan.fingerprints import source_hash
from crosstest.plan.integrity import lost_replies
from crosstest.plan.process import failure_reasons, snakemake
from crosstest.plan.profiles import shipped_profile
from crosstest.plan.targets import tables
from crosstest.reading.opening import read_study
from crosstest.results.folder import Folder
from crosstest.results.tables import read_table
from crosstest.sandbox.settings import Execution
from crosstest.study.whole import Study
from crosstest.system.files import write_text

TOLERANCE = 1e-9


def verify_archive(path: Path, execution: Execution | None, run_selectors: bool = False) -> bool:
    """Print what differs and return whether nothing does. With `execution`, run the cells again in its sandbox."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch))
        if not _passes("Files", "all match the manifest", unpack(path, folder.root)):
            return False
        study = read_study(folder)
        unchecked = [] if run_selectors else [name for _, name in study.selection.own]
        if format_of(folder.root) == 1 and study.selection.selectors is None:
            unchecked.append("adaptive")  # it was not yet one of the defaults
        sound = _passes("Sources", "every reply and input that the study recorded is there", _lacking(folder, study))
        superseded = _superseded_columns(folder)
        differences = _recompute(folder, unchecked, superseded)
        sound &= _passes("Tables", f"all recomputed from the verdicts, to {TOLERANCE:g}", differences)
        if superseded:
            print(
                "Not compared: the intervals and the claims' findings, which an earlier release made by a bootstrap "
                "that is too narrow with few tasks. For today's, unpack the archive and run its study.yaml."
            )
        if study.selection.own and not run_selectors:
            print(
                f"Not recomputed: the rows of {', '.join(unchecked)}. That is the archive's own code, which would run "
                "outside the sandbox. Read it under inputs/, and then add --run-selectors."
            )
        if execution:
            from crosstest.archive.rerun_cells import changed_cells

            sound &= _passes("Cells", "all gave the same verdict again", changed_cells(folder, study, execution))
        return sound


def _passes(subject: str, success: str, problems: Iterator[str]) -> bool:
    found = list(problems)
    print(f"{subject}: {f'{len(found)} differ' if found else success}")
    for problem in found:
        print("  " + "".join(char if char.isprintable() else "?" for char in problem))
    return not found


def _lacking(folder: Folder, study: Study) -> Iterator[str]:
    views = [folder.finished, folder.table("selection"), *(folder.replies(*pair) for pair in study.pairs)]
    if absent := [path for path in views if not path.is_file()]:
        yield from (f"{path.relative_to(folder.root)}: missing" for path in absent)
        return
    yield from map(str, lost_replies(study, folder))
    hashes = json.loads(folder.finished.read_bytes())["inputs"]
    for source, expected in zip_longest(study.user_files, hashes):
        if source is None:
            continue
        inside = not source.is_absolute() and ".." not in source.parts
        if not (inside and ((folder.root / source).exists() or is_pattern(folder.root / source))):
            yield f"{source}: not in the archive"
        elif source_hash(str(folder.root / source), within=folder.root) != expected:
            yield f"{source}: it, or a file that it reads, is not the one that the study ran with"


def _superseded_columns(folder: Folder) -> list[str]:
    """Intervals changed in the release that gave the claims a p-value."""
    claims = folder.table("claims")
    return [] if claims.exists() and "p_value" in read_table(claims) else ["ci_low", "ci_high", "finding"]


def _recompute(folder: Folder, unchecked: list[str], superseded: list[str]) -> Iterator[str]:
    """The workflow's own scoring rules make the tables again from the archived views, but for some selectors' rows."""
    study = read_study(folder)
    if unchecked:
        names = [each for each in study.selection.selectors or NAMES if each.rpartition(":")[2] not in unchecked]
        selection = study.selection.model_copy(update={"selectors": names or ["last"]})
        study = study.model_copy(update={"selection": selection})
        write_text(folder.study, study.model_dump_json())
    paths = [folder.table(table.name) for table in tables(study)]
    # An archive of an earlier version may lack the newer tables.
    archived = {path: read_table(path) for path in paths if path.exists()}
    archived = {
        path: rows[~rows["selector"].isin(unchecked)] if "selector" in rows else rows for path, rows in archived.items()
    }
    idle = study.idle if format_of(folder.root) > 1 else []
    shutil.rmtree(paths[0].parent, ignore_errors=True)
    rules = [
        *(each.rule for each, _ in study.experiments if each not in idle),
        *["leave_empty"] * bool(idle),
        "join_claims",
    ]
    targets = [str(path.relative_to(folder.root)) for path in paths]
    launch.mark_birth(folder)
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), os.defpath]).lstrip(":")  # for Snakemake's shell
    with (log := folder.root / "snakemake.log").open("w") as file:
        if snakemake(folder, folder.study, shipped_profile("local"), [*targets, "--allowed-rules", *rules], file, file):
            raise JobError(f"The tables cannot be recomputed. {failure_reasons(folder, log)}")
    for path, table in archived.items():
        if problem := _difference(table.drop(columns=superseded, errors="ignore"), read_table(path)):
            yield f"tables/{path.name}: {problem}"


def _difference(archived: pd.DataFrame, computed: pd.DataFrame) -> str | None:
    if len(archived) != len(computed):
        return f"{len(archived)} rows, but {len(computed)} when recomputed"
    for column in archived:
        if column not in computed:
            return f"the column {column} is not computed"
        old, new = archived[column].reset_index(drop=True), computed[column]
        if pd.api.types.is_numeric_dtype(old) and pd.api.types.is_numeric_dtype(new):
            same = np.isclose(old.to_numpy(float), new.to_numpy(float), TOLERANCE / 100, TOLERANCE, equal_nan=True)
        else:
            same = ((old == new) | (old.isna() & new.isna())).to_numpy()
        if not same.all():
            row = int(np.argmin(same))
            return f"line {row + 2}, {column}: {old.iloc[row]}, but {new.iloc[row]} when recomputed"
    return None
