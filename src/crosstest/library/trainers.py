"""Tasks in the layouts that trainers' data sets have."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from crosstest.datasets.contests import decoded, from_json
from crosstest.datasets.tasks import task_of
from crosstest.errors import InputError
from crosstest.library.tasks import GivenTask
from crosstest.records.cases import Leeway
from crosstest.records.tasks import Task
from crosstest.system.rows import Row

# verl's tests come with no statement to say how close a fraction must be. Whole numbers must still be equal.
_LEEWAY = Leeway(absolute_error=1e-6, relative_error=1e-6)


def text_of(messages: object, role: str) -> str:
    """A prompt or a completion, which is text or a chat. Of a chat only the role's last message counts."""
    if isinstance(messages, str):
        return messages
    if not (isinstance(messages, list) and all(isinstance(each, Mapping) for each in messages)):
        raise InputError(f"A prompt or a completion is text or a list of messages, and not {messages!r:.60}.")
    content = next((each.get("content") for each in reversed(messages) if each.get("role", role) == role), "") or ""
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)


def trl_task(prompt: object, columns: dict[str, Any]) -> GivenTask:
    """The columns are a task's fields, unless one of them holds the whole task, or open-r1's tests."""
    with _laid_out("The column `task` or `verification_info`"):
        whole = columns.get("task")
        if isinstance(whole, Mapping) or (isinstance(whole, str) and whole.lstrip().startswith("{")):
            return dict(decoded(whole))
        if tests := decoded(columns.get("verification_info")):
            return {
                "task_id": columns.get("task_id") or columns.get("problem_id") or columns.get("id"),
                "prompt": text_of(prompt, "user") or "-",
                "language": tests.get("language"),
                "tests": [{"input": each["input"], "output": each["output"]} for each in tests["test_cases"]],
                # The reader refuses it, where it would otherwise take a function for a script.
                "fn_name": next((each["fn_name"] for each in tests["test_cases"] if each.get("fn_name")), None),
            }
    # Only the lack of a prompt tells a row of CodeContests from a user's own with the same fields.
    return (
        columns if {"description", "public_tests"} <= columns.keys() else columns | {"prompt": text_of(prompt, "user")}
    )


def verl_task(source: str, ground_truth: str) -> GivenTask:
    """`inputs`, `outputs` and maybe `fn_name`, or else a whole task. LiveCodeBench's imports are given."""
    with _laid_out(f"The ground_truth of {source}"):
        tests = from_json(ground_truth)
        if "outputs" not in tests:
            return dict(tests)
        pairs = list(zip(tests["inputs"], tests["outputs"], strict=True))
        if not (name := tests.get("fn_name")):
            script = _contest_task(source, [(_lines(given), _lines(printed)) for given, printed in pairs])
            return script.with_test(leeway=_LEEWAY)
        # A call's arguments are a list, or a line of JSON each. In the second case its result is JSON too.
        calls = [
            (list(map(json.loads, given.strip().split("\n"))), json.loads(result))
            if isinstance(given, str)
            else (given, result)
            for given, result in pairs
        ]
        return _call_task(source, calls, name).with_test(leeway=_LEEWAY)


def _call_task(source: str, calls: list[tuple[list[Any], Any]], name: str) -> Task:
    texts = [("\n".join(map(json.dumps, arguments)), json.dumps(result)) for arguments, result in calls]
    task = _contest_task(source, texts, name)
    # APPS and TACO wrap a result in a list.
    if calls and all(isinstance(result, list) and len(result) == 1 for _, result in calls):
        tests = {"fn_name": name, "inputs": [each for each, _ in calls], "outputs": [each for _, each in calls]}
        wrapped = task_of(Row(source, {"id": source, "question": "", "input_output": tests}))
        task = task.model_copy(update={"test": wrapped.test})
    return task.model_copy(update={"head": ""})


def _contest_task(source: str, pairs: list[tuple[str, str]], name: str = "") -> Task:
    fields = {
        "question_id": source,
        "question_content": "",
        "metadata": {"func_name": name},
        "public_test_cases": [],
        "private_test_cases": [{"input": given, "output": expected} for given, expected in pairs],
    }
    return task_of(Row(source, fields))


@contextmanager
def _laid_out(place: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        fault = f"it has no {error}" if isinstance(error, KeyError) else f"{error!s:.200}"
        raise InputError(f"{place} cannot be read: {fault}. docs/library.md gives its layout.") from None


def _lines(text: object) -> str:
    return "\n".join(map(str, text)) if isinstance(text, list) else str(text)
