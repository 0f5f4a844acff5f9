"""What a language's module declares."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

STACK_MB = 512  # for a compiled program, which is as much as its memory limit lets it use

_COMMENT_OR_TEXT = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|\bR"(\w{0,16})\(.*?(?:\)\1"|\Z)|\"\"\"[ \t]*\n.*?(?:\"\"\"|\Z)
    |"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\[^\n]\w{0,4})'""",
    re.DOTALL | re.VERBOSE,
)


class Compilation(NamedTuple):
    file: str  # the name that the program is saved under
    command: list[str]


class Compiled(NamedTuple):
    """A language whose programs are compiled once, and then started as a command for each case."""

    version: int  # part of the image's key, and so of each stored cell's. Raise it whenever a verdict can change.
    prepare: Callable[[Path], None]  # is given the image's root folder, once its packages are installed
    compile: Callable[[str], Compilation]  # is given the program
    run: Callable[[str], list[str]]  # is given the program. In a command, `{memory_mb}` stands for the memory limit.

    # How its code is found in a reply.
    main: re.Pattern[str]
    reads: re.Pattern[str]  # standard input
    first_line: re.Pattern[str]  # one that a program can start with, and prose does not

    # How a program's standard error says why it ended.
    uncaught: re.Pattern[str]  # an exception, in the lines that are worth showing
    out_of_memory: re.Pattern[str]

    # What its runtime takes, which is not charged to the program.
    start_seconds: float = 0.0
    runtime_mb: int = 0  # memory in use
    reserved_mb: int = 0  # address space, which need never be used

    def has_main(self, code: str) -> bool:
        return bool(self.main.search(bare(code)))


class Language(NamedTuple):
    title: str  # in prompts and messages
    other_names: tuple[str, ...]  # in lower case. Its own name is also its fence's.
    comment: str  # what starts one
    compiled: Compiled | None = None


def bare(code: str) -> str:
    """Code in the style of C with its comments and quoted text blanked, and all else in its place."""
    return _COMMENT_OR_TEXT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), code)
