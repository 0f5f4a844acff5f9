"""A user's task that reads standard input and prints. See docs/tasks.md."""

from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from crosstest.datasets.contests import script_task
from crosstest.datasets.fields import Fields, Text, columns_of, present, read_fields
from crosstest.datasets.languages import named_language
from crosstest.datasets.settings import Image, Packages
from crosstest.errors import InputError, suggest
from crosstest.languages import language_of_main
from crosstest.records.cases import Comparison, InputOutput
from crosstest.records.tasks import Task
from crosstest.syntax.outline import definitions
from crosstest.syntax.parsing import parse_or_error
from crosstest.system.rows import Row
from crosstest.system.sheets import listed

_MOST_INLINE = 20_000  # characters of tests. More than that are kept in the cache.
_OTHER_NAMES = {"id": "task_id", "solution": "reference", "canonical_solution": "reference", "test": "tests"}


class _Test(BaseModel):
    model_config = ConfigDict(defer_build=True, coerce_numbers_to_str=True)

    input: Text
    output: Text
    public: bool = False


class _ScriptFields(Fields):
    prompt: Text = Field(min_length=1)
    tests: list[_Test] = []
    reference: Text = ""
    preamble: Text = ""
    comparison: Annotated[Comparison, BeforeValidator(lambda word: str(word).strip().lower())] = "lines"
    tolerance: float | None = Field(None, ge=0)
    checker: Text = ""
    packages: Packages = []
    image: Image = "base"
    time_limit: float | None = Field(None, gt=0)
    left_out: Text = ""


def is_script(row: Row) -> bool:
    tests: Any = listed(row.fields.get("tests") or row.fields.get("test"))
    pairs = isinstance(tests, list) and any(isinstance(test, dict) for test in tests)
    return pairs or (not tests and str(row.fields.get("kind")).strip().lower() == "script")


def read_task(row: Row, tested: bool) -> Task:
    fields = present(row)
    fields = {_OTHER_NAMES.get(name, name): value for name, value in fields.items()} | fields
    for name in fields.keys() - _ScriptFields.model_fields.keys() - _OTHER_NAMES.keys():
        absent = [known for known in _ScriptFields.model_fields if known not in fields]
        if get_close_matches(name.lower(), absent, 1, 0.85):
            raise InputError(f"{row.place}: unknown field {name!r}. {suggest(name, absent)}")
    given = read_fields(row._replace(fields=fields), _ScriptFields)
    if tested and not given.tests:
        raise InputError(f'{row.place}: the task has no `tests`. Give a list of {{"input": "...", "output": "..."}}.')
    compiled = named_language(row) not in (None, "python") or language_of_main(given.reference)
    for name in ("checker",) if compiled else ("preamble", "reference", "checker"):
        if isinstance(error := parse_or_error(getattr(given, name)), SyntaxError):
            raise InputError(f"{row.place}: {name} is not valid Python: {error.msg}, line {error.lineno}. Correct it.")
    if given.checker and "check" not in definitions(given.checker):
        raise InputError(f"{row.place}: checker must define check(input, output, expected), which returns a bool.")
    ours = {*_ScriptFields.model_fields, *_OTHER_NAMES, "kind"}
    return script_task(
        [InputOutput(test.input, test.output) for test in given.tests],
        [InputOutput(test.input, test.output) for test in given.tests if test.public],
        apart=sum(len(test.input) + len(test.output) for test in given.tests) > _MOST_INLINE,
        **given.model_dump(exclude={"tests", "reference", "left_out"}),
        reference=given.reference if given.reference.strip() else None,
        left_out=given.left_out or None,
        columns=columns_of(row, (name for name in row.fields if name not in ours)),
    )
