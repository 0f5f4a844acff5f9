"""A task in the language that its row, or else its dataset, asks for."""

from crosstest.datasets.fields import present
from crosstest.errors import InputError
from crosstest.languages import LANGUAGES, language_called, language_of_main
from crosstest.records.tasks import Task
from crosstest.syntax.parsing import parse
from crosstest.system.rows import Row

LANGUAGE_FIELDS = ("language", "lang", "programming_language")


def named_language(row: Row) -> str | None:
    """A value that is not one of ours is refused elsewhere, or says which human language the prompt is in."""
    names = (language_called(value) for name, value in present(row).items() if name.lower() in LANGUAGE_FIELDS)
    return next(filter(None, names), None)


def in_language(task: Task, row: Row, of_dataset: str | None) -> Task:
    own = named_language(row)
    name = own or of_dataset or "python"
    task, title = task.model_copy(update={"language": name}), LANGUAGES[name].title
    if task.kind == "function":
        if name == "python":
            return task
        if own and not task.left_out:
            raise InputError(
                f"{row.place}: its language is {title}, but its test calls a function, which only Python tasks can "
                'do. Give it `tests` with an "input" and an "output", or keep only the Python tasks.'
            )
        reason = f"Its test calls a function, and only tasks that read standard input can be run in {title}."
        return task.without_test().model_copy(update={"left_out": task.left_out or reason})
    if task.reference and (written_in := _language_of(task.reference) or name) != name:
        if own or not of_dataset:
            raise InputError(
                f"{row.place}: the task's language is {title}, but its reference is {LANGUAGES[written_in].title}. "
                f'Give the task "language": "{written_in}", or remove the reference.'
            )
        task = task.model_copy(update={"reference": None})  # one file can serve datasets in several languages
    if name == "python":
        return task
    if own and row.fields.get("preamble"):
        raise InputError(f"{row.place}: a `preamble` is Python, and cannot run before a program in {title}. Remove it.")
    return task.model_copy(update={"preamble": "", "after_preamble": "", "head": "", "tail": ""})


def require_language(tasks: list[Task], source: str, of_dataset: str | None) -> None:
    if of_dataset and all(task.language != of_dataset for task in tasks):
        raise InputError(
            f"{source}: the dataset's `language` is {of_dataset}, but every task names another, and a task's own "
            "comes first. Remove the tasks' field, or the dataset's."
        )


def _language_of(reference: str) -> str | None:
    return "python" if (tree := parse(reference)) and tree.body else language_of_main(reference)
