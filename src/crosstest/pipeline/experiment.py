"""What an experiment declares. Every job reads the declarations, so they import nothing heavy."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from crosstest.records.tables import Limit, Table

if TYPE_CHECKING:
    from crosstest.display.sections import Section
    from crosstest.records import section
    from crosstest.results.folder import Folder
    from crosstest.study.whole import Study


class Settings(NamedTuple):
    """An experiment's section of the study file, under the experiment's name."""

    section: type[section.Section]
    description: str
    optional: bool = True  # the experiment then runs only in a study that has the section


@dataclass(frozen=True)
class Experiment:
    name: str  # of its folder
    rule: str  # the rule that writes its tables, which `crosstest verify` runs again
    tables: tuple[Table, ...]
    settings: Settings | None = None
    claims: bool = False  # whether that rule also writes outcomes for tables/claims.csv
    views: Callable[[Study, Folder], Iterable[Path]] = lambda study, folder: ()  # what its other rules make
    limits: tuple[Limit, ...] = ()
    needs_tests: bool = False  # it is not run for a study with no generated tests

    def is_on(self, study: Study) -> bool:
        return self.settings is None or getattr(study, self.name) is not None

    def sections(self) -> tuple[Section, ...]:
        """Its part of the report. That needs pandas and Matplotlib, so it is imported only when used."""
        sections: tuple[Section, ...] = import_module(f"crosstest.experiments.{self.name}.section").SECTIONS
        return sections
