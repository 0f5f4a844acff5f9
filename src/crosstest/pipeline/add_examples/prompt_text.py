"""Putting examples in a task's prompt, and in the code that a base model continues."""

import ast
import re
import textwrap

from crosstest.pipeline.add_examples.calls import find_function
from crosstest.records.case_text import RUN
from crosstest.records.tasks import Example, Task
from crosstest.syntax.parsing import margin_of, parse


def with_examples(task: Task, examples: list[Example]) -> Task:
    if not examples:
        return task
    text = _session(examples)
    head = _in_code(task, text) if task.head else ""
    prompt = head if task.prompt == task.head else f"{task.prompt.rstrip()}\n\n{text}\n"
    return task.model_copy(update={"prompt": prompt, "head": head, "examples": examples})


def with_given_examples(task: Task, examples: list[Example]) -> Task:
    """A script's examples are written as calls, so its prompt has to say of what."""
    if examples and task.kind == "script":
        legend = f"Below, `{RUN}` takes the program's standard input, and gives what it should print."
        task = task.model_copy(update={"prompt": f"{task.prompt.rstrip()}\n\n{legend}\n"})
    return with_examples(task, examples)


def _session(examples: list[Example]) -> str:
    lines = ["Worked example:" if len(examples) == 1 else "Worked examples:"]
    for example in examples:
        lines += [*(f">>> {line}" for line in example.call.split("\n")), example.result]
    return "\n".join(lines)


def _in_code(task: Task, text: str) -> str:
    """At the end of the docstring; where there is none, or the text would break it, as comments above the function."""
    head = task.head
    last = head.rstrip().rpartition("\n")[2]
    endings = ("", f"None{task.tail}", f"\n{margin_of(last)}    pass")
    whole = next((head + ending for ending in endings if parse(head + ending)), "")
    function = find_function(whole, task.entry_point)
    holder = function or parse(whole)
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", head)
    if holder and ast.get_docstring(holder) is not None and not re.search(r"\\|\"\"\"|'''", text):
        docstring = holder.body[0]
        end = (docstring.end_lineno or 0) - 1
        line = lines[end].encode()
        before, after = line[: docstring.end_col_offset].decode(), line[docstring.end_col_offset :].decode()
        if before.endswith(('"""', "'''")):
            indent = margin_of(lines[docstring.lineno - 1])
            start = ("".join(lines[:end]) + before[:-3]).rstrip()
            if not start.endswith("\\"):
                closing = f"{indent}{before[-3:]}{after}{''.join(lines[end + 1 :])}"
                return f"{start}\n\n{textwrap.indent(text, indent)}\n{closing}"
    at = min(node.lineno for node in (function, *function.decorator_list)) - 1 if function else 0
    return "".join([*lines[:at], textwrap.indent(text, f"{margin_of(lines[at])}# "), "\n", *lines[at:]])
