"""`isolation: auto` against `isolation: case` on a sample of the `codet` study."""

from collections import Counter

import pytest
from stages import extract, import_samples, load_tasks

from crosstest.records.replies import Program, Suite
from crosstest.records.tasks import Task
from crosstest.records.views import read_view
from crosstest.results.folder import Folder
from crosstest.study.file import find_study, load_study

LIMIT = 0.1
TASKS = [f"HumanEval/{number}" for number in (2, 13, 24, 38, 76, 80)]  # rich in endless loops and in errors


@pytest.mark.slow
def test_sharing_a_process_changes_no_cell(data, runners, tmp_path):
    study, folder = load_study(find_study("codet")), Folder(tmp_path)
    [(dataset, model)] = study.pairs
    load_tasks(folder, dataset, study.datasets[dataset])
    import_samples(folder, dataset, model, study.models[model], 0, [dataset])
    extract(folder, dataset, model)
    tasks = {task.task_id: task for task in read_view(folder.source(dataset), Task) if task.task_id in TASKS}
    cases = {task_id: {task.test: None} for task_id, task in tasks.items()}
    for suite in read_view(folder.suites(dataset, model), Suite):
        cases.get(suite.task_id, {}).update(dict.fromkeys(suite.cases))
    jobs = [
        [runner.cells(tasks[p.task_id], p.code, list(cases[p.task_id])[:8], time_limit=LIMIT) for runner in runners]
        for p in read_view(folder.programs(dataset, model), Program)
        if p.task_id in tasks
    ]
    seen = Counter()
    for auto, case in jobs:
        for first, second in zip(auto.result(), case.result(), strict=True):
            if not any(cell.verdict != "timeout" and cell.seconds > LIMIT / 5 for cell in (first, second)):
                assert (first.verdict, first.output) == (second.verdict, second.output)
                seen[first.verdict] += 1
    assert seen.total() > 4000 and min(seen[verdict] for verdict in ("passed", "failed", "error", "timeout")) > 20
