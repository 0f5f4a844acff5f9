"""Failures that are reported as one message, with no traceback."""

import difflib
from collections.abc import Iterable

Key = tuple[str | int, ...]  # the way to a value of a study file


class InputError(ValueError):
    """A user's mistake. The message names the place and the remedy, and the command exits 2."""


class StudyError(Exception):
    """A mistake at one key of a study. Whoever read the file turns it into an `InputError` with the line."""

    def __init__(self, key: Key, problem: str) -> None:
        self.key, self.problem = key, problem


class JobError(RuntimeError):
    """A fault of the machine, the sandbox or a server. It is never a verdict, and the command exits 1."""


class TaskError(JobError):
    """A task's own code, such as its checker, failed while a program was judged. Other tasks can still be."""


def suggest(word: str, known: Iterable[str]) -> str:
    """The remedy for a name that is not among the known ones."""
    names = list(known)
    if close := difflib.get_close_matches(word, names, n=1) or difflib.get_close_matches(word.lower(), names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
