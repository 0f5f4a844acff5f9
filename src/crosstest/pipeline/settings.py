"""The part of a study that every experiment shares. `study/whole.py` adds each experiment's own section."""

from pathlib import Path

from pydantic import Field

from crosstest.analysis.settings import Selection
from crosstest.datasets.settings import Dataset
from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.records.section import HUB, PUBLIC, CountOrZero, Section
from crosstest.records.tasks import Pair
from crosstest.sandbox.settings import Execution


class SharedSettings(Section):
    name: str = "study"
    """Names the results folder. By default the study file's name."""
    seeds: list[CountOrZero] = Field([0], min_length=1)
    """Everything is sampled once for each seed. Imported samples count as the first."""
    datasets: dict[str, Dataset] = Field(min_length=1)
    """The datasets, by name."""
    models: dict[str, Model] = Field(min_length=1)
    """The models, by name."""
    sampling: Sampling = Sampling()
    """How programs and suites are sampled."""
    prompts: dict[str, str] = {}
    """Jinja templates that replace the built-in prompts, by name."""
    execution: Execution = Execution()
    """How cells are run."""
    baseline: str | None = None
    """The model that `tables/differences.csv` compares the others with. By default the first."""
    store: str | None = None
    """A folder for a store that several studies share. By default `store` in the results folder."""
    max_cost: float | None = Field(None, gt=0)
    """Stop before the replies that this results folder has bought cost more, at the models' `price`."""
    selection: Selection = Selection()
    """Which selection rules are scored."""

    @property
    def pairs(self) -> list[Pair]:
        """Each dataset with each model that is used on it."""
        return [
            (dataset, name)
            for dataset in sorted(self.datasets)
            for name, model in sorted(self.models.items())
            if model.datasets is None or dataset in model.datasets
        ]

    @property
    def asked(self) -> list[Pair]:
        """The pairs whose model can be sent a request."""
        return [(dataset, name) for dataset, name in self.pairs if not self.models[name].imported]

    @property
    def user_files(self) -> list[Path]:
        """The files and folders of tasks, samples and selectors that the user brought."""
        sources = [dataset.path for dataset in self.datasets.values()]
        sources += [source for model in self.models.values() for source in (model.samples, model.tests, model.path)]
        sources += [file for file, _ in self.selection.own]
        return [Path(source) for source in dict.fromkeys(sources) if source and not source.startswith((PUBLIC, HUB))]

    @property
    def scored(self) -> bool:
        """Whether programs are scored by hidden tests. `Study` says no if an experiment has a `result` of its own."""
        return True

    def prompts_of(self, model: str) -> dict[str, str]:
        return self.prompts | self.models[model].prompts

    def twins_before(self, dataset: str, model: str, *, sampled_alike: bool = True) -> list[str]:
        """The earlier models that may make some of the same requests. Its job waits for theirs, and so pays once."""

        def alike(name: str) -> object:
            keys = {"model", "revision", "dtype", "quantization", "context_length", "chat", "system", "extra"}
            sampling = self.sampling_of(name).model_dump(exclude={"programs", "suites"})
            origin = self.models[name].origin
            return self.models[name].model_dump(include=keys), origin and origin.mark, sampled_alike and sampling

        earlier = [name for place, name in self.asked if place == dataset and name < model]
        return [name for name in earlier if alike(name) == alike(model)]

    def models_of(self, dataset: str) -> list[str]:
        return [model for name, model in self.pairs if name == dataset]

    def datasets_of(self, model: str) -> list[str]:
        return [dataset for dataset, name in self.pairs if name == model]

    def sampling_of(self, model: str) -> Sampling:
        sampling = self.models[model].sampling or self.sampling
        return sampling.model_copy(update={"suites": 0}) if self.models[model].tests_from else sampling

    def only_imported(self, dataset: str) -> list[str]:
        """The dataset's models if all are files, since only tasks that they have samples for then need checking."""
        models = self.models_of(dataset)
        return models if all(self.models[model].samples for model in models) else []
