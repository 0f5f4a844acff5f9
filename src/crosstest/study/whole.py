"""A whole study."""

from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import Field, create_model

from crosstest.experiments import EXPERIMENTS
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.section import Section
from crosstest.records.tasks import Pair

if TYPE_CHECKING:
    from crosstest.experiments.backprompting.settings import Backprompting
    from crosstest.experiments.counterfeits.settings import Counterfeits
    from crosstest.experiments.pick.settings import Pick

S = TypeVar("S", bound=Section)


def _with_experiments(base: type[S]) -> type[S]:
    """Add a section for each experiment that has settings."""
    fields: dict[str, Any] = {}
    for experiment in EXPERIMENTS:
        if experiment.settings:
            section, description, optional = experiment.settings
            kind, default = (section | None, None) if optional else (section, section())
            fields[experiment.name] = kind, Field(default, description=description)
    return create_model(base.__name__, __base__=base, __module__=__name__, __doc__=base.__doc__, **fields)


@_with_experiments
class Study(SharedSettings):
    """The top level of a study file."""

    if TYPE_CHECKING:  # the experiments' sections that typed code reads
        backprompting: Backprompting | None = None
        counterfeits: Counterfeits | None = None
        pick: Pick | None = None

    @property
    def backprompted(self) -> list[Pair]:
        """A base model takes no feedback, so it is only sampled."""
        return [(dataset, name) for dataset, name in self.asked if self.backprompting and self.models[name].chat]

    @property
    def judging(self) -> list[Pair]:
        """Each dataset with each judge of its counterfeits."""
        if self.counterfeits is None:
            return []
        judges = self.counterfeits.judges
        return [(dataset, name) for dataset, name in self.asked if judges is None or name in judges]

    @property
    def tested(self) -> bool:
        """Whether any model has generated tests."""
        suites = (
            model.tests if model.imported else self.sampling_of(name).suites for name, model in self.models.items()
        )
        return any(suites) or self.backprompting is not None
