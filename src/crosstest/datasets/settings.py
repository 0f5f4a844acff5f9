"""The `datasets` section."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from crosstest.datasets.benchmarks import BENCHMARKS
from crosstest.errors import suggest
from crosstest.languages import LANGUAGES, language_called
from crosstest.records.section import Count, Section

if TYPE_CHECKING:
    BenchmarkName = str
else:
    BenchmarkName = Literal[tuple(BENCHMARKS)]


def _requirement(text: str) -> str:
    from packaging.requirements import InvalidRequirement, Requirement

    try:
        if not Requirement(text).url:
            return text.strip()
    except InvalidRequirement:
        pass
    raise ValueError(f'{text!r} is not a PyPI requirement. Write a list such as ["numpy", "pandas>=2"]')


def _listed(value: object) -> object:
    return ([value] if value.strip() else []) if isinstance(value, str) else value


def _language(label: str) -> str:
    if name := language_called(label):
        return name
    raise ValueError(f"crosstest has no language {label!r}. Write one of {', '.join(LANGUAGES)}")


Package = Annotated[str, AfterValidator(_requirement)]
Packages = Annotated[list[Package], BeforeValidator(_listed)]
Image = Literal["base", "qiskit", "bigcodebench", "odex"]


def day_of(value: object) -> str:
    """A date as YYYY-MM-DD, however it was spelt, unless it can be read in two ways."""
    from dateutil import parser

    text = str(value).strip()
    # The two readings differ if a part of the date is left out, or if the day and the month can change places.
    ways = ((datetime(2000, 1, 1), False), (datetime(2004, 3, 2), not text[:4].isdigit()))
    try:
        readings = {parser.parse(text, default=rest, dayfirst=first, ignoretz=True).date() for rest, first in ways}
    except (ValueError, OverflowError):
        raise ValueError(f"{text[:40]!r} is not a date. Write it as YYYY-MM-DD") from None
    if len(readings) > 1:
        raise ValueError(f"{text[:40]!r} could mean more than one day. Write it as YYYY-MM-DD")
    return readings.pop().isoformat()


Day = Annotated[str, AfterValidator(day_of)]


TASK_FIELDS = (
    *("task_id", "prompt", "test", "tests", "entry_point", "reference", "preamble", "head", "tail", "files"),
    *("packages", "image", "language", "time_limit", "left_out", "comparison", "tolerance", "checker"),
    *("starter_code", "difficulty", "date"),
)


def _task_field(name: str) -> str:
    if name not in TASK_FIELDS:
        raise ValueError(f"a task has no field {name!r}. Write ours, then theirs. {suggest(name, TASK_FIELDS)[:-1]}")
    return name


class Examples(Section):
    """Input/output examples, made by running the reference, and added to each prompt."""

    count: Count = 2
    """The most examples a task gets."""
    allow_overlap: bool = True
    """Whether an example may use an input of the hidden test when no other is found."""


class Dataset(Section):
    """A benchmark, or a file of tasks."""

    benchmark: BenchmarkName | None = None
    """The benchmark. By default the dataset's own name, unless there is a `path`."""
    path: str | None = None
    """A file, folder or pattern of tasks, or `hf://datasets/OWNER/NAME/PATH`."""
    columns: dict[Annotated[str, AfterValidator(_task_field)], str] = {}
    """For a field of crosstest's, such as `prompt`, the column of the file that holds it."""
    language: Annotated[str, AfterValidator(_language)] | None = None
    """The language of the programs, where a task names none. By default `python`; docs/languages.md has the others."""
    tasks: list[str] | None = Field(None, min_length=1)
    """Use only these task ids."""
    after: Day | None = None
    """Use only the tasks whose `contest_date` or `date` is this day or later."""
    before: Day | None = None
    """Use only the tasks from before this day."""
    split: Literal["complete", "instruct"] = "complete"
    """BigCodeBench's prompts: code with a docstring, or prose."""
    limit: Count | None = None
    """Use only the first so many tasks."""
    packages: list[Package] = []
    """PyPI requirements to add to the sandbox image."""
    examples: Examples | None = None
    """Add worked examples to the prompts. On by default for `qiskit-simx`."""
    max_lost: float = Field(0.1, ge=0, le=1)
    """Stop if the reference check loses more than this share of the tasks."""
