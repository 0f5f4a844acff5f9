"""Which container a cell runs in."""

import re
import sys
from functools import cache, lru_cache

from crosstest.judge.attempts import Attempt
from crosstest.sandbox.container import Preset
from crosstest.sandbox.containers.images import ensure_image

_IMPORTS = re.compile(r"\bfrom +(\w+)[\w.]* +import\b|\bimport +([\w., ]+)")
_FIXTURES = re.compile(r"\bclass Test|\bdef test\w*\(\s*\w")  # only pytest can run these


def preset_for(attempt: Attempt, test: str | None = None) -> Preset:
    """`test` is the source that the container will be sent.

    A container that was ever sent a test, or the reference, never runs a program whose results are compared outside.
    """
    task, packages = attempt.task, tuple(attempt.task.packages)
    libraries = _preloadable(task.image, packages)
    sources = (task.preamble, task.after_preamble, attempt.setup, attempt.program, test or "")
    preloaded = any(not libraries.isdisjoint(_imported(source)) for source in sources if source)
    return Preset(task.image, packages, preloaded, secrets=test is not None or attempt.program == task.reference)


@lru_cache(maxsize=512)
def _imported(source: str) -> frozenset[str]:
    """A guess, which decides only how soon the cell starts."""
    listed = [name for found in _IMPORTS.findall(source) for name in (found[0] or found[1]).split(",")]
    modules = {re.split(r"\W", name.strip())[0] for name in listed}
    return frozenset(modules | ({"pytest"} if _FIXTURES.search(source) else set()))


@cache
def _preloadable(image: str, packages: tuple[str, ...]) -> frozenset[str]:
    named = set(re.findall(r"(?<![.\w])\w+", ensure_image(image, packages).preload)) - sys.stdlib_module_names
    return frozenset({"numpy", "pytest", "unittest", *named})
