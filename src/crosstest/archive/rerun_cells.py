"""Running a study's cells again, to see whether its verdicts hold on this machine."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from crosstest.judge.runner import Runner
from crosstest.pipeline.rerun import Rerun
from crosstest.records.cells import Matrix
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.sandbox.settings import Execution
from crosstest.study.whole import Study


def changed_cells(folder: Folder, study: Study, here: Execution) -> Iterator[str]:
    """Describe each cell whose verdict is now another. The limits are the study's, but the sandbox is `here`'s.

    An archive may come from anyone, so it does not get to choose `sandbox: none`. Every cell gets a process of its
    own, and no shortcut is taken.
    """
    choices = {"sandbox": here.sandbox, "image_format": here.image_format, "isolation": "case"}
    execution = study.execution.model_copy(update=choices)
    with tempfile.TemporaryDirectory() as store:
        if (folder.store / "images").exists():
            shutil.copytree(folder.store / "images", Path(store) / "images")
        with Runner(Path(store), execution) as runner:
            rerun = Rerun(runner, folder, study)
            for pair in study.pairs:
                yield from rerun.changed_cells(pair, [("", each) for each in read_view(folder.matrices(*pair), Matrix)])
            for verify, settings in study.parts("verify"):
                yield from verify.changes(study, settings, folder, rerun)
