"""crosstest's own task format, of which HumanEval's is a special case. See docs/tasks.md."""

import builtins
import difflib
import keyword
import re
from collections.abc import Iterable, Iterator
from typing import Annotated

from pydantic import BeforeValidator, Field

from crosstest.datasets import own_scripts
from crosstest.datasets.data_files import code_to_write
from crosstest.datasets.fields import Fields, Text, columns_of, present, read_fields
from crosstest.datasets.hidden_tests import hidden_test, imported_from_solution
from crosstest.datasets.origins import PublicFile
from crosstest.datasets.own_calls import call_fields, listed_calls
from crosstest.datasets.settings import Image, Packages
from crosstest.errors import InputError
from crosstest.records.cases import CallTest
from crosstest.records.earlier_tasks import MOVED
from crosstest.records.tasks import CounterfeitRule, Example, Task
from crosstest.syntax.outline import bound_names, definitions, preamble_of, top_level, used_names
from crosstest.syntax.parsing import entry_names, parse_or_error
from crosstest.system.rows import Row
from crosstest.system.sheets import listed

FILES: dict[str, PublicFile] = {}
MARKS: tuple[str, ...] = ()

_OTHER_NAMES = {"canonical_solution": "reference", "solution": "reference", "tests": "test", "id": "task_id"}
_ENTRY_POINT = re.compile(r"([^\W\d]\w*)((\(\))?\.[^\W\d]\w*)?")


def _joined(value: object) -> object:
    return "\n".join(value) if isinstance(value, list) and all(isinstance(line, str) for line in value) else value


class _OwnFields(Fields):
    prompt: Text
    test: Annotated[Text, BeforeValidator(_joined)]
    entry_point: Text = ""
    reference: Text = ""
    packages: Packages = []
    image: Image = "base"
    preamble: Text | None = None
    head: Text | None = None
    tail: Text = ""
    time_limit: float | None = Field(None, gt=0)
    left_out: Text = ""
    examples: list[Example] = []
    counterfeit_rule: CounterfeitRule = "wrong_answer"
    after_preamble: Text = ""
    columns: dict[str, str | int | float | bool] = {}


class _Written(Task, Fields):
    pass


def read(rows: Iterable[Row], tested: bool = True) -> Iterator[Task]:
    return (read_task(row, tested) for row in rows)


def read_task(row: Row, tested: bool = True) -> Task:
    """Unless it is to be `tested`, a task needs no hidden test."""
    writing = code_to_write(row)
    task = _without_files(row._replace(fields={k: v for k, v in row.fields.items() if k != "files"}), tested)
    return task.model_copy(update={"after_preamble": task.after_preamble + writing}) if writing else task


def _without_files(row: Row, tested: bool) -> Task:
    if _lists_its_cases(row):
        return _written(row)
    if listed_calls(row):
        task = _without_files(row._replace(fields=row.fields | {"test": None, "tests": None}), tested=False)
        return task.model_copy(update=call_fields(row, task.entry_point))
    if own_scripts.is_script(row):
        return own_scripts.read_task(row, tested)
    row = _renamed(row)
    given = read_fields(row if tested else row._replace(fields=row.fields | {"test": "pass"}), _OwnFields)
    if not given.prompt.strip():
        raise InputError(f"{row.place}: prompt is empty. Say what the model is to write.")
    entry_point = given.entry_point.strip() or _only_entry_point(given, row.place)
    if not (match := _ENTRY_POINT.fullmatch(entry_point)) or keyword.iskeyword(match[1]):
        raise InputError(f"{row.place}: entry_point is {entry_point!r}. Write a name such as add or Solution().add.")
    root, _ = entry_names(entry_point)

    head = given.head
    if head is None:
        head = given.prompt if root in definitions(given.prompt) else ""
    preamble = preamble_of(head, entry_point) if given.preamble is None else given.preamble
    if not head and given.reference.strip() and given.reference.lstrip("\n").startswith((" ", "\t")):
        raise InputError(
            f"{row.place}: reference is an indented body, but prompt is not valid Python that defines {root}. "
            "Correct the prompt, or give a whole program."
        )
    reference = _whole_program(given.reference, head, given.tail, root) if given.reference.strip() else None

    for name, source in {"preamble": preamble, "reference": reference or "", "test": given.test}.items():
        if isinstance(error := parse_or_error(source), SyntaxError):
            near = f" at {error.text.strip()[:60]!r}" if error.text else ""
            raise InputError(f"{row.place}: {name} is not valid Python: {error.msg}{near}. Correct it.")
    if reference and not {root, "*"} & bound_names(reference):
        raise InputError(f"{row.place}: reference does not define {root}. Correct it, or entry_point.")
    # A row that crosstest wrote holds a finished test, which must stay as the benchmark has it.
    finished = not tested or given.model_fields_set >= {"head", "tail", "preamble", "counterfeit_rule"}
    try:
        test = given.test if finished else hidden_test(given.test, entry_point, preamble)
    except ValueError as error:
        raise InputError(f"{row.place}: test: {error}.") from None

    ours = (
        {*Task.model_fields, *MOVED} if "counterfeit_rule" in row.fields else {*_OwnFields.model_fields, *_OTHER_NAMES}
    )
    found = {
        "entry_point": entry_point,
        "head": head,
        "preamble": preamble,
        "reference": reference,
        "test": test,
        "left_out": given.left_out or None,
        "columns": given.columns or columns_of(row, (name for name in row.fields if name not in ours)),
    }
    return Task.model_validate(dict(given) | found)


def _lists_its_cases(row: Row) -> bool:
    """Whether crosstest wrote the row, for a task whose hidden test is data."""
    test, inputs = listed(row.fields.get("test")), listed(row.fields.get("inputs"))
    earlier = isinstance(inputs, list) and any(isinstance(each, dict) and "arguments" in each for each in inputs)
    return earlier or (isinstance(test, dict) and "cases" in test)


def _written(row: Row) -> Task:
    task = Task.model_validate(dict(read_fields(row, _Written)))
    if (
        isinstance(task.test, CallTest)
        and not task.reference
        and any(call.expected is None for call in task.test.cases)
    ):
        raise InputError(f"{row.place}: an input has no `expected`, and there is no reference to give it. Add one.")
    return task


def _renamed(row: Row) -> Row:
    """Other fields are the user's own business, unless one looks like a field of ours that is absent."""
    fields = present(row)
    absent = [name for name in _OwnFields.model_fields if name not in (*fields, "columns", "after_preamble")]
    for name in ("test", "tests", "examples") if row.tabular else ():
        fields |= {name: listed(fields[name])} if name in fields else {}
    for other, name in _OTHER_NAMES.items():
        if other in fields and name in absent:
            fields[name] = fields.pop(other)
            absent.remove(name)
    meant = {name: name for name in absent} | {other: name for other, name in _OTHER_NAMES.items() if name in absent}
    for name in fields:
        if name not in Task.model_fields and (close := difflib.get_close_matches(name.lower(), meant, 1, 0.85)):
            raise InputError(f"{row.place}: unknown field {name!r}. Did you mean {close[0]!r}?")
    if not all(isinstance(each, dict) and "call" in each for each in _list_or_none(fields.get("examples"))):
        del fields["examples"]  # a common name for a field of the user's own
    return row._replace(fields=fields)


def _list_or_none(value: object) -> list[object]:
    return [] if value is None else value if isinstance(value, list) else [None]


def _only_entry_point(given: _OwnFields, place: str) -> str:
    """The function that a code prompt ends in, or else the only one that the rest of the task can mean."""
    if in_prompt := definitions(given.prompt):
        return in_prompt[-1]
    names = set(definitions(given.reference))
    if len(names) > 1:
        names &= used_names(given.test)
    elif not names:
        names = used_names(given.test) & set(re.findall(r"(\w+)\(", given.prompt))
        names -= {*dir(builtins), *bound_names(given.test)}
    if len(names) != 1 and (imported := imported_from_solution(given.test)):
        # The test may use them all. Helpers are usually defined first.
        return next((name for name in reversed(definitions(given.reference)) if name in imported), imported[0])
    if len(names) != 1:
        raise InputError(
            f"{place}: the task has no 'entry_point', and its prompt is not valid Python that ends in a definition. "
            "Give the name of the function to be written."
        )
    return names.pop()


def _whole_program(reference: str, head: str, tail: str, root: str) -> str:
    """A reference is a whole program, or else the body that follows the head."""
    if not head or {root, "*"} & bound_names(reference):
        return reference
    if top_level(head) and top_level(reference):  # it is not indented, so would leave the function empty
        return reference
    gap = "" if head.endswith(("\n", " ", "\t")) or reference.startswith("\n") else "\n"
    return head + gap + reference + tail
