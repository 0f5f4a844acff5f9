"""The requests that the last run left with no reply."""

from pathlib import Path

from crosstest.plan.targets import usage_files
from crosstest.records.usage import Usage, retry_mark
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.study.whole import Study


def missing_replies(study: Study, folder: Folder) -> int:
    written = filter(Path.exists, usage_files(study, folder))
    return sum(row.missing for path in written for row in read_view(path, Usage))


def retry_marks(study: Study, folder: Folder) -> dict[Path, str]:
    """The contents of each job's `retry_mark`, by the mark's path within the folder."""
    marks = filter(Path.exists, map(retry_mark, usage_files(study, folder)))
    return {mark.relative_to(folder.root): mark.read_text(encoding="utf-8") for mark in marks}
