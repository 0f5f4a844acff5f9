"""The requests for a task's programs and suites."""

import re
from collections.abc import Mapping
from typing import Literal

from crosstest.generation.models import Model
from crosstest.generation.prompts import render
from crosstest.generation.requests import Request
from crosstest.generation.settings import Sampling
from crosstest.languages import LANGUAGES
from crosstest.records.replies import Form
from crosstest.records.tasks import Task

Kind = Literal["program", "suite"]

# What follows these is dropped when a continuation is read, so it is not paid for. OpenAI takes at most four.
_END_OF_BODY = ("\nclass ", "\ndef ", "\nif ", "\nprint")
_END_OF_PROGRAM = ("\nassert ", "\nif __name__", "\nprint(", '\n"""')
_STOP: dict[Form, tuple[str, ...]] = {"continuation": _END_OF_BODY, "completion": _END_OF_PROGRAM}


def task_prompt(task: Task, kind: Kind, prompts: Mapping[str, str], *, chat: bool = True) -> str:
    """Templates get these values and never the task, so no template can show the hidden test or the reference."""
    values = {"prompt": task.prompt.strip(), "entry_point": task.entry_point, "script": task.kind == "script"}
    values |= {"preamble": task.preamble, "head": task.head, **language_values(task)}
    if chat:
        return render(kind, prompts, **values)
    code = task.head if task.preamble.strip() in task.head else f"{task.preamble.rstrip()}\n\n\n{task.head}"
    in_code = {"", *(line.strip() for line in code.splitlines())}
    description = [line for line in task.prompt.splitlines() if line.strip() not in in_code and line[:3] != "```"]
    if re.search("\"\"\"|'''", task.head) and not task.examples:
        description = []  # the docstring says it all
    return render(f"{kind}_base", prompts, **values, code=code, description=description, indent=_body_indent(task.head))


def language_values(task: Task) -> dict[str, str]:
    """What a template needs to know of the language of the task's programs. Tests are always written in Python."""
    language = LANGUAGES[task.language]
    return {"language": language.title, "fence": task.language, "comment": language.comment}


def task_request(task: Task, kind: Kind, settings: Model, sampling: Sampling, prompts: Mapping[str, str]) -> Request:
    """The request for the first sample of seed 0. The others differ only in `seed` and `index`."""
    return Request(
        prompt=task_prompt(task, kind, prompts, chat=settings.chat),
        purpose=kind,
        seed=0,
        temperature=sampling.temperature,
        top_p=sampling.top_p,
        max_tokens=sampling.max_tokens,
        stop=_STOP.get(reply_form(task, kind, settings), ()) if task.kind == "function" or kind == "suite" else (),
    )


def reply_form(task: Task, kind: Kind, settings: Model) -> Form:
    if settings.chat:
        return "reply"
    return "continuation" if kind == "suite" or _body_indent(task.head) else "completion"


def _body_indent(head: str) -> str:
    """Empty if the head opens no function."""
    definitions = [line for line in head.splitlines() if line.lstrip().startswith(("def ", "async def "))]
    if not definitions:
        return ""
    # Bodies must line up with a docstring, however that is indented.
    last = head.rstrip().splitlines()[-1]
    if last.rstrip().endswith(":"):
        return definitions[-1].removesuffix(definitions[-1].lstrip()) + "    "
    after = head[head.rindex(definitions[-1]) :].splitlines()[1:]
    first = next((line for line in after if line.lstrip().startswith(('"', "'", 'r"'))), last)
    return first.removesuffix(first.lstrip())
