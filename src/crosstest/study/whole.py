"""A whole study."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import Field, create_model

from crosstest.datasets.settings import Dataset
from crosstest.experiments import EXPERIMENTS
from crosstest.study.execution import Execution
from crosstest.study.models import Model, Sampling
from crosstest.study.section import PUBLIC, CountOrZero, Section

if TYPE_CHECKING:
    from crosstest.experiments.backprompting.settings import Backprompting
    from crosstest.experiments.counterfeits.settings import Counterfeits
    from crosstest.experiments.pick.settings import Pick
    from crosstest.experiments.selection.settings import Selection

Pair = tuple[str, str]  # a dataset and a model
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
class Study(Section):
    """The top level of a study file."""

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
    if TYPE_CHECKING:  # the experiments' sections that typed code reads
        selection: Selection = Selection()
        backprompting: Backprompting | None = None
        counterfeits: Counterfeits | None = None
        pick: Pick | None = None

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
    def user_files(self) -> list[Path]:
        """The files and folders of tasks, samples and selectors that the user brought."""
        sources = [dataset.path for dataset in self.datasets.values()]
        sources += [source for model in self.models.values() for source in (model.samples, model.tests)]
        sources += [file for file, _ in self.selection.own]
        return [Path(source) for source in dict.fromkeys(sources) if source and not source.startswith(PUBLIC)]

    @property
    def tested(self) -> bool:
        """Whether any model has generated tests."""
        suites = (
            model.tests if model.imported else self.sampling_of(name).suites for name, model in self.models.items()
        )
        return any(suites) or self.backprompting is not None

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
        return self.models[model].sampling or self.sampling

    def only_imported(self, dataset: str) -> list[str]:
        """The dataset's models if all are imported, since only tasks that they have samples for then need checking."""
        models = self.models_of(dataset)
        return models if all(self.models[model].imported for model in models) else []
