"""MBPP, in its original and its sanitized layout."""

import ast
import re
from collections.abc import Iterable, Iterator

from pydantic import Field

from crosstest.datasets.fields import Fields, Text, read_fields
from crosstest.datasets.origins import github
from crosstest.errors import InputError
from crosstest.records.tasks import Task
from crosstest.syntax.names import bound_by
from crosstest.syntax.outline import IMPORTS, bound_names, definitions, top_level, used_names
from crosstest.syntax.parsing import parse_or_error
from crosstest.system.rows import Row

_ORIGIN = ("google-research/google-research", "f46ca8374b4cddef97ca4208ad986049d74d296a")
FILES = {
    "mbpp.jsonl": github(
        *_ORIGIN, "mbpp/mbpp.jsonl", "ccf64ceae9c5403bf50a044cb6d505bfd2a2963ee58338ba268fd65beab92a9f"
    ),
    "sanitized-mbpp.json": github(
        *_ORIGIN, "mbpp/sanitized-mbpp.json", "ca95deaa9a01ef0a6f439f88bcf0dd3db3563d22f22aad6cae04ebb9a8d8c8e9"
    ),
}
MARKS = ("code", "test_list")


class _MbppFields(Fields):
    prompt: Text
    code: Text
    test_list: list[Text] = Field(min_length=1)
    test_imports: list[Text] = []
    test_setup_code: Text = ""


def read(rows: Iterable[Row]) -> Iterator[Task]:
    for row in rows:
        given = read_fields(row._replace(fields={"prompt": row.fields.get("text")} | row.fields), _MbppFields)
        # The setup may use a class that the program defines, so it is part of the test.
        setup = [*given.test_imports, given.test_setup_code]
        test = _lines([*setup, *given.test_list])
        for name, source in (("code", given.code), ("test_list", test)):
            if isinstance(error := parse_or_error(source), SyntaxError):
                raise InputError(f"{row.place}: {name} is not valid Python: {error.msg}. Correct it.")
        imports = _imports_for(test, given.code)
        prompt = _docstring(f"{given.prompt.strip()}\n{given.test_list[0].strip()}")
        yield Task(
            task_id=f"Mbpp/{given.task_id}" if given.task_id.isdecimal() else given.task_id,
            prompt=prompt,
            head=prompt,
            entry_point=_entry_point(given, row.place),
            reference=given.code,
            test=_lines([*imports, test]),
        )


def _lines(parts: list[str]) -> str:
    return "".join(f"{part.strip()}\n" for part in parts if part.strip())


def _docstring(text: str) -> str:
    quotes = "'''" if '"""' in text else '"""'
    raw = "r" if re.search(r"\\[NUux0]", text) else ""
    return f"{raw}{quotes}\n{text}\n{quotes}\n"


def _imports_for(test: str, reference: str) -> list[str]:
    """Some tests use a module that only the reference imports, which would fail a right program that does not."""
    lacking = used_names(test) - bound_names(test)
    imports = (node for node in top_level(reference) if isinstance(node, IMPORTS))
    return [ast.unparse(node) for node in imports if not lacking.isdisjoint(map(bound_by, node.names))]


def _entry_point(given: _MbppFields, place: str) -> str:
    """The outermost call, in the first assertion, of something that the reference defines."""
    defined = definitions(given.code) or bound_names(given.code)
    for statement in top_level(_lines(given.test_list)):
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in defined:
                return node.func.id
    raise InputError(f"{place}: test_list calls nothing that `code` defines. Correct one of them.")
