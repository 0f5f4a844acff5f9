"""What a study produces."""

from collections.abc import Iterable
from pathlib import Path

from crosstest.records.claims import CLAIMS
from crosstest.records.tables import Table
from crosstest.results.folder import Folder
from crosstest.study.whole import Study


def tables(study: Study) -> list[Table]:
    """The tables that follow from the verdicts."""
    return [*(table for experiment, _ in study.experiments for table in experiment.tables), CLAIMS]


def claiming(study: Study) -> list[str]:
    """The experiments that test claims."""
    return [experiment.name for experiment, _ in study.experiments if experiment.claims]


def views(study: Study, folder: Folder) -> list[Path]:
    """The records that tables, the report and the archive are made from."""
    of_dataset = (folder.image, folder.checked, folder.tasks)
    of_pair = (folder.replies, folder.programs, folder.suites, folder.matrices, folder.samples)
    return [
        *(view(dataset) for dataset in study.datasets for view in of_dataset),
        *(view(*pair) for pair in study.pairs for view in of_pair),
        *(view for experiment, settings in study.experiments for view in experiment.views(study, settings, folder)),
        *(requests.view(folder, *pair) for requests, pairs in study.requests for pair in pairs),
    ]


def usage_files(study: Study, folder: Folder) -> list[Path]:
    stages = {"sample": study.asked} | {requests.rule: pairs for requests, pairs in study.requests}
    return [folder.usage(*pair, stage) for stage, pairs in stages.items() for pair in pairs]


def for_the_report(study: Study, folder: Folder) -> list[Path]:
    """What it reads besides the views. An archive of the first format has none of these."""
    return [*map(folder.source, study.datasets), *usage_files(study, folder), folder.own_scores]


def files_of(declared: Iterable[Table], folder: Folder) -> list[Path]:
    return [folder.table(table.name) for table in declared]


def outputs(study: Study, folder: Folder) -> list[Path]:
    """The views and tables."""
    return [*views(study, folder), *files_of(tables(study), folder)]
