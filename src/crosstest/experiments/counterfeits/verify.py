"""Running the programs that judges wrote, as repairs or afresh, again for `crosstest verify --execute`."""

from collections.abc import Iterator

from crosstest.experiments.counterfeits.judge import mark_of
from crosstest.experiments.counterfeits.records import Judgement
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.experiments.counterfeits.views import judgements_file, judging
from crosstest.pipeline.rerun import Rerun
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.system.progress import progress


def changes(study: SharedSettings, settings: Counterfeits, folder: Folder, rerun: Rerun) -> Iterator[str]:
    for dataset, judge in judging(study, settings):
        tasks = rerun.tasks(dataset)
        marks: dict[tuple[str, str], str] = {}
        for judgement in read_view(judgements_file(folder, dataset, judge), Judgement):
            marks |= {(judgement.task_id, program): mark for program, mark in judgement.programs.items()}
        runs = {(task_id, program): rerun.runner.hidden(tasks[task_id], program) for task_id, program in marks}
        with progress(f"Running the repairs of {judge} on {dataset} again", len(runs)) as advance:
            for (task_id, program), run in runs.items():
                now = mark_of(tasks[task_id], program, run.result())
                if now != marks[task_id, program]:
                    yield f"{dataset}/{judge} {task_id}, a repair: {marks[task_id, program]}, now {now}"
                advance(1)
