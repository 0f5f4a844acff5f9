"""Finding a selector that cannot pick, or an answer that fits no task, before any reply is paid for."""

from crosstest.datasets.tasks import read_tasks
from crosstest.errors import InputError, suggest
from crosstest.experiments.pick.answers import answer_rows, read_answers
from crosstest.experiments.pick.pick import chosen_selector
from crosstest.experiments.pick.settings import Pick
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.tasks import Task


def check(study: SharedSettings, settings: Pick) -> None:
    chosen_selector(settings, study.selection)
    if settings.answers:
        _check_answers(study, settings)


def _check_answers(study: SharedSettings, settings: Pick) -> None:
    for row in answer_rows(settings):
        if (name := str(row.fields.get("dataset") or "")) and name not in study.datasets:
            raise InputError(f"{row.place}: the study has no dataset {name!r}. {suggest(name, study.datasets)}")
    tasks: dict[tuple[str, str], Task] = {
        (name, task.task_id): task for name, each in study.datasets.items() for task in read_tasks(each, tested=False)
    }
    known, answered = dict.fromkeys(task_id for _, task_id in tasks), set[str]()
    for name in study.datasets:
        for task_id, answers in read_answers(settings, name).items():
            if task_id not in known:
                raise InputError(f"{answers[0].place}: there is no task {task_id!r}. {suggest(task_id, known)}")
            answered.add(task_id)
            for answer in answers if (name, task_id) in tasks else ():
                answer.given(tasks[name, task_id])
    for task_id in settings.in_prompts if isinstance(settings.in_prompts, list) else ():
        if task_id not in answered:
            raise InputError(f"pick.in_prompts: no answer is for the task {task_id!r}. {suggest(task_id, answered)}")
