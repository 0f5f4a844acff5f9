"""A whole study: the settings that all experiments share, and each one's own section."""

from pathlib import Path
from types import ModuleType
from typing import Any, Self, TypeVar

from pydantic import Field, create_model

from crosstest.errors import Key
from crosstest.experiments import EXPERIMENTS
from crosstest.pipeline.experiment import Experiment, Locate, Part, Requests
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.tasks import Example, Pair
from crosstest.results.folder import Folder

S = TypeVar("S", bound=SharedSettings)


def _with_experiments(base: type[S]) -> type[S]:
    """Add a section for each experiment that has settings."""
    fields: dict[str, Any] = {
        each.name: (each.settings.section | None, Field(None, description=each.settings.description))
        for each in EXPERIMENTS
        if each.settings
    }
    return create_model(base.__name__, __base__=base, __module__=__name__, __doc__=base.__doc__, **fields)


@_with_experiments
class Study(SharedSettings):
    """The top level of a study file."""

    def section_of(self, experiment: Experiment[Any]) -> Any:
        """None if the experiment has no settings, or is switched off."""
        return getattr(self, experiment.name) if experiment.settings else None

    @property
    def experiments(self) -> list[tuple[Experiment[Any], Any]]:
        """The experiments that the study runs, each with its own section."""
        return [(each, self.section_of(each)) for each in EXPERIMENTS if not each.settings or self.section_of(each)]

    def located(self, locate: Locate) -> Self:
        """The study with each path in the experiments' sections replaced by what `locate` makes of it."""
        return self.model_copy(
            update={each.name: each.resolve(self, own, locate) for each, own in self.experiments if own}
        )

    @property
    def user_files(self) -> list[Path]:
        """With every path that an experiment's `resolve` locates, so that the archive holds those files too."""
        files = super().user_files

        def note(_: Key, source: str) -> str:
            files.append(Path(source))
            return source

        self.located(note)
        return list(dict.fromkeys(files))

    @property
    def idle(self) -> list[Experiment[Any]]:
        """Those that have nothing to work on without generated tests. Their tables are written with no rows."""
        return [each for each, _ in self.experiments if each.needs_tests and not self.tested]

    @property
    def requests(self) -> list[tuple[Requests[Any], list[Pair]]]:
        """Each rule of an experiment that asks a model, with the pairs that it has a job for."""
        return [(each.requests, each.requests.pairs(self, own)) for each, own in self.experiments if each.requests]

    @property
    def tested(self) -> bool:
        """Whether any model has generated tests."""
        suites = (
            (model.tests or model.path) if model.imported else self.sampling_of(name).suites
            for name, model in self.models.items()
        )
        return any(suites) or any(each.writes_rounds for each, _ in self.experiments)

    @property
    def scored(self) -> bool:
        return not any(each.result for each, _ in self.experiments)

    def parts(self, name: Part) -> list[tuple[ModuleType, Any]]:
        """The module of that name of each experiment that has one, with the experiment's section."""
        return [(module, own) for each, own in self.experiments if (module := each.part(name))]

    def last_file(self, folder: Folder) -> Path:
        """The file that exists once the study has finished."""
        return next((each.result(folder) for each, _ in self.experiments if each.result), folder.finished)

    def given_examples(self, dataset: str) -> dict[str, list[Example]]:
        """Those that experiments add to the prompts, by task id."""
        given = (each.examples(own, dataset) for each, own in self.experiments)
        return {task_id: examples for of_one in given for task_id, examples in of_one.items()}

    def shard_to_join(self, shard: Path) -> Path:
        return next((each.extended_shard(shard) for each, _ in self.experiments if each.extended_shard), shard)

    def rounds_files(self, folder: Folder) -> list[tuple[Pair, Path]]:
        """Every view that holds `Rounds`."""
        return [
            (pair, each.requests.view(folder, *pair))
            for each, own in self.experiments
            if each.requests and each.writes_rounds
            for pair in each.requests.pairs(self, own)
        ]
