"""Giving each sample to the tasks of its language, and refusing a file that was written for another."""

from collections import Counter
from collections.abc import Iterator

from crosstest.datasets.languages import LANGUAGE_FIELDS
from crosstest.datasets.samples import SampleRow
from crosstest.datasets.unsupported import RUNS_ONLY, is_other_language
from crosstest.errors import InputError
from crosstest.extraction.other_languages import in_other_language
from crosstest.languages import LANGUAGES, language_called
from crosstest.records.tasks import Task

# A model that is asked for one language now and then answers in another, and that is its own failure.
_MOST_SLIPS, _MOST_SHARE = 4, 0.1

TaskLanguages = dict[tuple[str, str], str]  # by dataset and task id


def languages_of(tasks: dict[str, list[Task]]) -> TaskLanguages:
    return {(dataset, task.task_id): task.language for dataset, each in tasks.items() for task in each}


def by_language(entries: Iterator[SampleRow], languages: TaskLanguages) -> Iterator[SampleRow]:
    """Datasets can share task ids. A program that names its language is for those that have the task in it."""
    for entry in entries:
        if (named := _named(entry)) and entry.task_ids:
            fitting = {dataset: task for dataset, task in entry.task_ids.items() if languages[dataset, task] == named}
            if not fitting:
                dataset, task = next(iter(entry.task_ids.items()))
                wanted = LANGUAGES[languages[dataset, task]].title
                raise InputError(
                    f"{entry.place}: this sample is {LANGUAGES[named].title}, but {task} of {dataset} asks for "
                    f"{wanted}. Keep only the {wanted} samples, or give a dataset `language: {named}`."
                )
            entry = entry._replace(task_ids=fitting)
        yield entry


def without_other_languages(entries: Iterator[SampleRow], languages: TaskLanguages | None) -> Iterator[SampleRow]:
    """The entries as they are. InputError follows the last if too many are in another language to be slips.

    Suites are given no `languages`, since they are Python for every task.
    """
    totals, others, first = Counter[str](), Counter[str](), dict[str, str]()
    for entry in entries:
        named = _named(entry)
        for language in {languages[task] for task in entry.task_ids.items()} if languages else {"python"}:
            totals[language] += sum(bool(text.strip()) for text in entry.texts)
            if named != language and (count := sum(in_other_language(text, language) for text in entry.texts)):
                others[language] += count
                first.setdefault(language, entry.place)
        yield entry
    for language, count in others.items():
        if 2 * count > totals[language] or count > max(_MOST_SLIPS, _MOST_SHARE * totals[language]):
            title = LANGUAGES[language].title
            raise InputError(
                f"{first[language]}: {count} of the {totals[language]} samples, starting here, are in another "
                f"language, but their tasks ask for {title}. Keep only the {title} samples, or give the dataset "
                f'their `language`. If the model was asked for {title}, give these rows "language": "{language}", '
                "and they will count as wrong."
            )


def _named(entry: SampleRow) -> str | None:
    labels = [str(value) for name, value in entry.extra.items() if name.lower() in LANGUAGE_FIELDS]
    if label := next(filter(is_other_language, labels), None):
        raise InputError(
            f"{entry.place}: this sample has the language {label!r}, but {RUNS_ONLY}. Keep only the samples in those."
        )
    return next(filter(None, map(language_called, labels)), None)
