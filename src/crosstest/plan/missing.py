"""The requests that the last run left with no reply."""

from pathlib import Path

from crosstest.plan.targets import usage_files
from crosstest.records.usage import Usage
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.study.whole import Study


def missing_replies(study: Study, folder: Folder) -> dict[Path, int]:
    """How many there are, by the usage file of each job that has any. The paths are relative to the folder."""
    written = filter(Path.exists, usage_files(study, folder))
    counts = {path: sum(row.missing for row in read_view(path, Usage)) for path in written}
    return {path.relative_to(folder.root): count for path, count in counts.items() if count}
