"""What the static checks say of a list of cases, and of a program that is to meet them."""

from typing import NamedTuple

from crosstest.harness.python.orders import SourceCase
from crosstest.harness.shortcuts.orders import SharedCase, SharedCases
from crosstest.judge import calls, sources
from crosstest.judge.attempts import Attempt, TimedCase
from crosstest.judge.case_lists import CaseList
from crosstest.judge.presets import preset_for
from crosstest.judge.shortcuts.openings import opening_of
from crosstest.judge.shortcuts.purity import Survey, Traits, survey
from crosstest.records.cases import InputOutput, Source
from crosstest.syntax.parsing import entry_names


class Shareable(NamedTuple):
    """A case that leaves nothing behind in its process."""

    sent: SharedCase
    preloaded: bool = False  # it imports a library that the image can preload
    first_call: str | None = None  # cases with the same one start by doing the same


class SurveyedCases:
    def __init__(self, cases: CaseList) -> None:
        blank = cases.attempt("")
        self._preamble, setup = survey(blank.task_source.preamble), survey(cases.setup)
        self._around = self._preamble.traits(None), setup.traits(None)
        self._surveys: list[Survey] = [self._preamble, setup]
        self.shareable = [self._shareable(blank, timed) for timed in cases.cases]
        # One for each kind, since a container that is sent calls must not be sent any source.
        self.contexts = {
            kind: SharedCases(
                blank.task_source, [each.sent if each and each.sent.kind == kind else None for each in self.shareable]
            )
            for kind in ("source", "calls")
        }
        self._names = frozenset[str]().union(*(each.names for each in self._surveys))
        self._spare_imports = set[str]().union(*(each.spare_imports for each in self._surveys[2:]))
        self._arrays = any(each.imports_arrays for each in self._surveys)
        self.loads_steadily = self._preamble.only_defines or self._around[0].repeatable
        self.libraries = self._preamble.libraries + setup.libraries

    def traits_of(self, program: Survey) -> Traits:
        """The program shares its module with the preamble and the cases, so each can use what another imports."""
        arrays = self._arrays or program.imports_arrays
        if arrays and (program.misuses_arrays or self._preamble.misuses_arrays):
            return Traits()
        if not all(each.pure for each in self._around) or (
            self._spare_imports and self._spare_imports & program.borrowed_names
        ):
            return Traits()
        own = program.traits(self._names)
        return own._replace(
            seedless=own.seedless and all(each.seedless for each in self._around),
            repeatable=own.repeatable and all(each.repeatable for each in self._around),
        )

    def _shareable(self, blank: Attempt, timed: TimedCase) -> Shareable | None:
        if isinstance(timed.case, InputOutput):
            return None
        if not isinstance(timed.case, Source):
            return Shareable(SharedCase("calls", calls.as_sent(blank, timed), random=False, closed=True))
        sent = sources.as_sent(blank, timed)
        if whole := self._source(blank, sent, sent.source):
            return whole
        opening = opening_of(sent.source) if sent.generated else None
        return opening and self._source(blank, sent._replace(source=opening.barred), opening.assertion)

    def _source(self, blank: Attempt, sent: SourceCase, reached: str) -> Shareable | None:
        """`reached` is the part of the case that can run."""
        found = survey(reached, entry_names(blank.task.entry_point)[0] if sent.generated else "")
        self._surveys.append(found)
        traits = found.traits(frozenset() if sent.generated else None)
        if not traits.pure or found.misuses_arrays:  # the program may hand it an array
            return None
        closed = traits.repeatable and found.only_expressions and not blank.setup
        shared = SharedCase("source", sent, random=not traits.seedless, closed=closed)
        first_call = found.first_call if closed and reached == sent.source else None  # the rest may not compile
        return Shareable(shared, preset_for(blank, sent.source).preloaded, first_call)
