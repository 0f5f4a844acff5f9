"""What an experiment declares. Every job reads the declarations, so they import nothing heavy."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from crosstest.errors import Key
from crosstest.pipeline.settings import SharedSettings
from crosstest.records.cells import Matrix
from crosstest.records.section import Section
from crosstest.records.tables import Limit, Table
from crosstest.records.tasks import Example, Pair
from crosstest.records.views import Record
from crosstest.results.folder import Folder
from crosstest.system.files import PACKAGE

S = TypeVar("S")  # an experiment's own section of the study file

# The modules of an experiment's folder that are imported only when they are used. CONTRIBUTING.md describes each.
Part = Literal["section", "estimate", "preflight", "explorer", "show", "verify", "summary", "frames", "training"]
# Makes the path that a key of the study file holds absolute, and refuses one that does not exist.
Locate = Callable[[Key, str], str]


class ExperimentSettings(NamedTuple):
    """An experiment's section of the study file, under the experiment's name. It runs only in a study that has it."""

    section: type[Section]
    description: str
    may_be_blank: bool = True  # the key with nothing after it means its defaults, and is otherwise refused
    model_lists: tuple[str, ...] = ()  # its keys that list models, where a sweep's name stands for all its points


@dataclass(frozen=True)
class Requests(Generic[S]):
    """An experiment's rule that asks a model, with a job for each dataset and model."""

    rule: str
    label: str  # in a dry run's list. Its first word is the `stage` of the client's `Job`.
    done: str  # in `crosstest status`
    pairs: Callable[[SharedSettings, S], list[Pair]]
    view: Callable[[Folder, str, str], Path]  # what a job makes of the replies
    sampled_alike: bool = True  # two models make the same requests only if their `sampling` agrees


class ShowOption(NamedTuple):
    """An option of `crosstest show`, which the experiment's `show` module answers."""

    name: str
    help: str
    numbered: bool = False  # it takes the number of one run, to which `--case` then applies. Otherwise it is a flag.


class Rounds(Record):
    """Programs and suites that a model wrote for one task in rounds of feedback. An experiment adds its own fields."""

    matrix: Matrix


@dataclass(frozen=True)
class Experiment(Generic[S]):
    """Each function is given the settings that all experiments share, and the experiment's own section."""

    name: str  # of its folder
    rule: str  # the rule that writes its tables, which `crosstest verify` runs again
    tables: tuple[Table, ...]
    settings: ExperimentSettings | None = None
    # Checks its section against the rest of the study with `StudyError`, and returns it with absolute paths.
    resolve: Callable[[SharedSettings, S, Locate], S] = lambda study, settings, locate: settings
    claims: bool = False  # whether `rule` also writes outcomes for tables/claims.csv
    limits: tuple[Limit, ...] = ()
    needs_tests: bool = False  # it is not run for a study with no generated tests
    every_input: bool = False  # it needs the share of a hidden test's inputs that a wrong program passes
    requests: Requests[S] | None = None
    writes_rounds: bool = False  # the view of its requests holds `Rounds`, which other experiments may choose from
    # What its other rules make, besides the tables and the view of its requests.
    views: Callable[[SharedSettings, S, Folder], Iterable[Path]] = lambda study, settings, folder: ()
    # Where its rule writes a shard of the matrices again, with more evidence. That copy is joined in place of it.
    extended_shard: Callable[[Path], Path] | None = None
    # Worked examples for the prompts of a dataset's tasks, by task id.
    examples: Callable[[S, str], dict[str, list[Example]]] = lambda settings, dataset: {}
    show_option: ShowOption | None = None
    result: Callable[[Folder], Path] | None = None  # a file that ends the study in place of scores and a report

    @property
    def folder(self) -> Path:
        return PACKAGE / "experiments" / self.name

    def part(self, name: Part) -> ModuleType | None:
        module = f"crosstest.experiments.{self.name}.{name}"
        return import_module(module) if find_spec(module) else None


class Forecast(NamedTuple):
    """What an `estimate` module is told about one job that has not run yet."""

    dataset: str
    model: str
    task_count: int
    folder: Folder
    # The arguments of a stage that counts missing replies: tasks, store, dataset, settings, sampling and prompts.
    arguments: dict[str, Any]
    same_verdicts: bool  # the store has replies, and the verdicts of the last run still hold
    still_hold: Callable[[list[Path]], bool]  # whether these views of the last run would be made alike again


class ExplorerRun(NamedTuple):
    """What an `explorer` module offers for one task. The functions are called only if it can fit in the page."""

    task_id: str
    label: str
    data: Callable[[], dict[str, Any]]  # for the experiment's explorer.js. Its texts are clipped and made visible.
    matrix: Matrix | None = None  # drawn as a heat map. Without one, explorer.js draws the whole run.
    choices: Callable[[], dict[str, list[int]]] = dict  # each selector's top rows of the matrix
    notes: tuple[str, ...] = ()
    numbers: tuple[tuple[str, float], ...] = ()  # by name. The list of tasks shows each, and can be sorted by it.
