"""A model that follows its prompt must not fail because the image lacks a library that the prompt shows."""

import re
from collections.abc import Callable

from crosstest.datasets.settings import Dataset
from crosstest.display.text import counted
from crosstest.environments.libraries import as_override, packages_line
from crosstest.errors import InputError
from crosstest.records.cases import ScriptTest
from crosstest.records.tasks import Task
from crosstest.syntax.imports import library_imports
from crosstest.syntax.parsing import entry_names


def require_imports(tasks: list[Task], dataset: str, settings: Dataset, modules_of: Callable[[Task], set[str]]) -> None:
    """Raise InputError if a task imports a library that is not among the modules of its image."""
    lacking = {task.task_id: absent for task in tasks if (absent := imported_libraries(task) - modules_of(task))}
    if not lacking:
        return
    modules = sorted(set().union(*lacking.values()))
    line = packages_line(settings.packages, modules)
    raise InputError(
        f"datasets.{dataset}: the sandbox lacks {', '.join(modules)}, which {counted(len(lacking), 'task')} would "
        f"import ({next(iter(lacking))} first), so right programs would fail. Check that these are "
        f"the names on PyPI, and give the dataset this line:\n  {line}\nOn the command line that is "
        f"{as_override(dataset, line)}. To go on without those tasks, choose the others with `tasks`."
    )


def imported_libraries(task: Task) -> set[str]:
    """The libraries that a task shows or runs for every program, without the modules that it makes itself."""
    root, _ = entry_names(task.entry_point)
    test = task.test if isinstance(task.test, str) else task.test.checker if isinstance(task.test, ScriptTest) else ""
    code = "\n".join([task.preamble, task.after_preamble, test])
    # With no reference, nothing else is sure to reach an import in the middle of the test.
    unproven = "" if task.reference else test
    prompt = task.prompt if task.language == "python" else ""
    shown = {
        each.module
        for each in library_imports(f"{prompt}\n{task.preamble}\n{unproven}")
        if root != each.module and root not in each.names
    }
    if task.image != "base":
        # A benchmark's image is fixed, and the reference check leaves out a task whose preamble it cannot run.
        shown -= {each.module for each in library_imports(task.preamble)}
    return {module for module in shown if not re.search(rf"""\b{module}\.py\b|modules\[["']{module}["']""", code)}
