"""Programs that failed because they chose a library that the sandbox lacks."""

import re
from collections import Counter
from collections.abc import Iterator

from crosstest.environments.libraries import packages_line
from crosstest.records.cells import Matrix
from crosstest.syntax.imports import is_library, library_imports

# A name with a dot is a wrong part of a library that is there.
_NOT_FOUND = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
_MOST_NAMED = 6  # a base model's programs can import a hundred names, most of which it made up


class MissingLibraries:
    """Counts over one model's programs for one dataset."""

    def __init__(self) -> None:
        self._programs = 0
        self._failed_on: Counter[str] = Counter()
        self._wanted: Counter[str] = Counter()

    def add(self, matrix: Matrix) -> None:
        self._programs += len(matrix.hidden)
        for program, outcome in zip(matrix.programs, matrix.hidden, strict=True):
            if (found := _NOT_FOUND.search(outcome.message)) and is_library(module := found[1]):
                self._failed_on[module] += 1
                # The program stopped at this import, so any later one may be missing too.
                imported = list(dict.fromkeys(each.module for each in library_imports(program)))
                self._wanted.update(imported[imported.index(module) :] if module in imported else [module])

    def rows(self, packages: list[str]) -> Iterator[dict[str, object]]:
        """`packages` are those that the dataset has already."""
        if self._failed_on:
            named = ", ".join(f"{module} ({count})" for module, count in self._failed_on.most_common(_MOST_NAMED))
            others = len(self._failed_on) - _MOST_NAMED
            yield {
                "programs": self._programs,
                "failed": self._failed_on.total(),
                "libraries": f"{named} and {others} more" if others > 0 else named,
                "setting": packages_line(packages, dict(self._wanted.most_common(_MOST_NAMED))),
            }
