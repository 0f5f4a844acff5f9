"""Running the cases that the reference passes on its mutants, and on the reference itself with tracing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from crosstest.experiments.mutation.branches import ControlFlow
from crosstest.experiments.mutation.mutants import Mutant, mutants_of
from crosstest.experiments.mutation.records import Strength, Target
from crosstest.experiments.mutation.settings import Mutation
from crosstest.harness.python.failures import clip
from crosstest.harness.python.reports import Arc
from crosstest.judge.runner import Runner, outcome
from crosstest.pipeline.trying import several_at_once
from crosstest.records.cases import SuiteCase
from crosstest.records.cells import Cell, Verdict
from crosstest.records.pools import SamplePool
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution
from crosstest.syntax.parsing import parse, with_unix_line_ends

_TRIES_A_MUTANT = 5
_MOST_CHARACTERS = 200


class ValidSuites(NamedTuple):
    """A matrix's suites, less the cases that the reference does not pass. Nothing in it depends on the programs."""

    task: Task
    seed: int
    cases: list[SuiteCase]
    suites: list[list[int]]  # positions in `cases`
    missing: int

    @classmethod
    def of(cls, task: Task, matrix: SamplePool) -> "ValidSuites":
        passed = {at for at, letter in enumerate(matrix.reference or "") if letter == Verdict.PASSED[0]}
        places: dict[int, int] = {}
        suites = [[places.setdefault(at, len(places)) for at in suite if at in passed] for suite in matrix.suites]
        return cls(task, matrix.seed, [matrix.cases[at] for at in places], suites, matrix.missing_suites)

    def catching(self, cells: Sequence[Cell]) -> int:
        return sum(any(cells[at].verdict is not Verdict.PASSED for at in suite) for suite in self.suites)


class Observed(NamedTuple):
    """What the sandbox showed of one task's suites."""

    mutants: list[Target]
    paths: Counter[frozenset[Arc]]  # for each set of steps in the reference, how many suites took just those


def mutate(
    tasks: Path,
    matrices: Path,
    strengths: Path,
    store: Path,
    dataset: str,
    model: str,
    settings: Mutation,
    execution: Execution,
) -> None:
    by_id = {task.task_id: task for task in read_view(tasks, Task) if _can_be_measured(task)}
    units = [
        ValidSuites.of(by_id[each.task_id], each) for each in read_view(matrices, SamplePool) if each.task_id in by_id
    ]
    units = units if any(unit.suites for unit in units) else []
    with Runner(store, execution) as runner:
        label = f"Measuring the tests of {dataset}/{model}"
        observed = list(several_at_once(label, lambda unit: observe(runner, unit, settings.mutants), units))
    write_view(strengths, map(strength, units, observed))


def _can_be_measured(task: Task) -> bool:
    return task.language == "python" and bool(task.reference and parse(task.reference)) and not task.left_out


def observe(runner: Runner, unit: ValidSuites, count: int) -> Observed:
    task = unit.task
    traced = runner.cells(task, task.reference or "", unit.cases, details=True)
    runs = {mutant: runner.cells(task, mutant.source, unit.cases) for mutant in wrong_mutants(runner, task, count)}
    mutants = [
        Target(
            measure="mutation_score",
            line=mutant.line,
            what=clip(mutant.change, _MOST_CHARACTERS),
            suites=unit.catching(run.result()),
        )
        for mutant, run in runs.items()
    ]
    cells = traced.result()
    return Observed(mutants, Counter(frozenset(arc for at in suite for arc in cells[at].arcs) for suite in unit.suites))


def wrong_mutants(runner: Runner, task: Task, count: int) -> Iterator[Mutant]:
    """Those that the hidden test catches by a result or an error. They are the same for every model and seed.

    One that runs out of time or memory is passed over: it may only be slow, and would cost a whole limit for each case.
    """
    tried = islice(mutants_of(task.reference or "", task.task_id), _TRIES_A_MUTANT * count)
    caught = (
        mutant
        for mutant in tried
        if outcome(task, runner.hidden(task, mutant.source).result()).verdict in (Verdict.FAILED, Verdict.ERROR)
    )
    return islice(caught, count)


def strength(unit: ValidSuites, observed: Observed) -> Strength:
    reference = with_unix_line_ends(unit.task.reference or "")
    flow, lines = ControlFlow(reference, unit.task.kind), reference.split("\n")
    ran, taken = Counter[int](), Counter[Arc]()
    for arcs, suites in observed.paths.items():
        ran.update(dict.fromkeys(flow.statements_run(arcs), suites))
        taken.update(dict.fromkeys(flow.branches_taken(arcs), suites))

    def text(line: int) -> str:
        return clip(lines[line - 1].strip(), _MOST_CHARACTERS)

    statements = [Target(measure="line_coverage", line=at, what=text(at), suites=ran[at]) for at in flow.statements]
    branches = [
        Target(
            measure="branch_coverage",
            line=start,
            what=f"{text(start)} to {f'line {end}' if end > 0 else 'the end'}",
            suites=taken[start, end],
        )
        for start, end in flow.branches
    ]
    return Strength(
        task_id=unit.task.task_id,
        seed=unit.seed,
        suites=len(unit.suites),
        missing_suites=unit.missing,
        targets=[*observed.mutants, *statements, *branches],
    )
