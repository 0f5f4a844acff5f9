"""The notes under each table of scores: the replies that it lacks, missing libraries, and pools that differ in size."""

from collections.abc import Iterable, Iterator
from typing import Any

from crosstest.display.listings import Listing
from crosstest.display.notes import library_notes, missing_notes, pool_notes
from crosstest.display.sections import ReportSection, Tables
from crosstest.plan.targets import usage_files
from crosstest.records.usage import Usage
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.study.whole import Study


def table_notes(
    sections: Iterable[ReportSection], tables: Tables, folder: Folder, study: Study
) -> dict[str, tuple[str, ...]]:
    """By the table's name."""
    notes = {}
    coverage, replies = (tables[name].to_dict("records") for name in ("coverage", "replies"))
    for section in (section for section in sections if section.stages):
        missing = list(missing_notes(_usage(section.stages, tables, folder, study), coverage))
        if section.stages == ("sample",):
            missing += library_notes(tables["missing_libraries"].to_dict("records"))
        names = [part.table.name for part in section.parts if isinstance(part, Listing) and part.table.name in tables]
        for name in names:
            named = tables[name].filter(["dataset", "model", "baseline_model"]).drop_duplicates().melt("dataset")
            pairs = set(zip(named["dataset"], named["value"], strict=True))
            notes[name] = (*missing, *pool_notes(row for row in replies if (row["dataset"], row["model"]) in pairs))
    return notes


def _usage(stages: tuple[str, ...], tables: Tables, folder: Folder, study: Study) -> Iterator[dict[Any, Any]]:
    """usage.csv adds the stages up, so it serves only for imported models, which have a single one."""
    yield from (row for row in tables["usage"].to_dict("records") if study.models[row["model"]].imported)
    for path in usage_files(study, folder):
        if path.name.partition(".")[0] in stages and path.exists():
            yield from (used.model_dump() for used in read_view(path, Usage))
