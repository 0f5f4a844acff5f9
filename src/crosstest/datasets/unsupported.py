"""Fields that ask for what crosstest cannot do. Ignoring one would fail right programs, so its row is refused."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from crosstest.datasets.fields import present
from crosstest.datasets.languages import LANGUAGE_FIELDS
from crosstest.datasets.own_calls import listed_calls
from crosstest.errors import InputError
from crosstest.languages import LANGUAGES, language_called
from crosstest.records.case_text import RUN
from crosstest.system.rows import Row
from crosstest.system.sheets import listed

RUNS_ONLY = f"crosstest runs only {', '.join(each.title for each in LANGUAGES.values())}"
# These are named one by one because `language` as often says which human language a prompt is in. For that reason
# `cs`, `pl` and `ml` are not among them.
_OTHER_LANGUAGE = re.compile(
    r"(?:gnu |ms )?(?:c|c\+\+|cpp|cxx|cc|g\+\+|gcc|clang|c#|c[-_ ]?sharp|f#|objective-c|cuda|d|java|kotlin|kt|scala"
    r"|groovy|clojure|javascript|js|node(?:\.?js)?|typescript|ts|go|golang|rust|rs|zig|nim|swift|dart|ruby|rb|php|perl"
    r"|lua|r|julia|jl|matlab|fortran|cobol|pascal|ada|haskell|hs|ocaml|racket|rkt|scheme|lisp|elixir|erlang|lean"
    r"|bash|sh|shell|powershell|sql|sqlite|mysql|verilog|vhdl|solidity)(?:[ -]?\d[\d.]*)?(?: ?\(.*\))?",
    re.IGNORECASE,
)


def is_other_language(name: object) -> bool:
    """Whether this names a programming language, and not one of ours."""
    return isinstance(name, str) and bool(_OTHER_LANGUAGE.fullmatch(name.strip())) and not language_called(name)


def _has_content(value: object) -> bool:
    """A number or a truth value under such a name only describes the task."""
    value = listed(value)
    if isinstance(value, str):
        return not re.fullmatch(r"[\d.]*|true|false|yes|no|none|\{\}|\[\]", value.strip().lower())
    return isinstance(value, list | dict) and bool(value)


def _is_mapping(value: object) -> bool:
    return isinstance(value, dict) and bool(value)


def _lists_packages(value: object) -> bool:
    names = listed(value)
    return isinstance(names, list) and bool(names) and all(re.fullmatch(r"[a-zA-Z]\S*", str(name)) for name in names)


def _is_set(value: object) -> bool:
    return str(value).strip().lower() not in ("", "false", "no", "0", "0.0")


class Unsupported(NamedTuple):
    names: tuple[str, ...]
    asks: Callable[[Any], bool]  # whether a value asks for it
    problem: str
    remedy: str
    unless: str = ""  # the field of ours that does the job, if the task has it too


# fmt: off
UNSUPPORTED = (
    Unsupported(LANGUAGE_FIELDS, is_other_language,
                RUNS_ONLY, "Keep only the tasks in those"),
    Unsupported(("files", "input_files", "data_files", "attachments"), _has_content,
                "crosstest would not put them in the program's folder", "Give them as the task's `files`"),
    Unsupported(("setup", "setup_code", "test_setup", "test_setup_code", "test_imports"), _has_content,
                "crosstest would not run it", "Move the code to `preamble` or `test`"),
    Unsupported(("requirements", "dependencies"), _lists_packages,
                "crosstest would not install them", "Call the field `packages`", unless="packages"),
    Unsupported(("env", "environment"), _is_mapping,
                "crosstest sets no variables for a task", "Have the task's `preamble` set them in os.environ"),
    Unsupported(("argv",), _has_content,
                "crosstest gives a program no arguments", "Have it read standard input"),
    Unsupported(("interactive", "interactor"), _is_set,
                "crosstest cannot hold a dialogue with a program", "Keep only the other tasks"),
)
# fmt: on


def refuse_unsupported(row: Row) -> None:
    """Raise InputError if a task, or one of its tests, has such a field. A task that is never run may have any."""
    fields = present(row)
    if fields.get("left_out"):
        return
    tests = listed(fields.get("tests") or fields.get("test"))
    pairs = [test for test in tests if isinstance(test, dict)] if isinstance(tests, list) else []
    _refuse_fields({name: value for name, value in fields.items() if name != "files"}, f"{row.place}: ", fields)
    for number, test in enumerate(pairs):
        _refuse_fields(test, f"{row.place}: tests.{number}.", fields)
    for name in ("entry_point", "fn_name", "func_name") if pairs and not listed_calls(row) else ():
        if fields.get(name) not in (None, "", RUN, "main"):
            raise InputError(
                f"{row.place}: {name} names a function, but tests with `input` and `output` are for a program that "
                f"reads standard input. Give each test a list of `arguments` and a `result`, or remove {name}."
            )


def _refuse_fields(fields: Mapping[str, Any], place: str, task: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        for each in UNSUPPORTED:
            if name.lower() in each.names and each.unless not in task and each.asks(value):
                raise InputError(
                    f"{place}{name} is {value!r:.60}, but {each.problem}. {each.remedy}. "
                    "If the field only describes the task, give it another name."
                )
