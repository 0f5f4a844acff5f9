"""The languages that a program can be written in. See docs/languages.md."""

import re
from importlib import import_module

from crosstest.languages.language import Language

# Each is a module here that defines LANGUAGE. A compiled one also has an image of the same name.
_NAMES = ("python", "cpp", "java")

LANGUAGES: dict[str, Language] = {name: import_module(f"{__package__}.{name}").LANGUAGE for name in _NAMES}


def language_called(label: object) -> str | None:
    """Our name for what a file or a fence calls `C++17`, `py` or `GNU C++20 (64)`. None if it is not one of ours."""
    bare = re.sub(r"[ -]?(?:\d[\d.]*)?(?: ?\(.*\))?$", "", str(label).strip().lower())
    return next((name for name, each in LANGUAGES.items() if bare in (name, *each.other_names)), None)


def language_of_main(code: str) -> str | None:
    """The compiled language whose `main` the code defines."""
    return next((name for name, each in LANGUAGES.items() if each.compiled and each.compiled.has_main(code)), None)
