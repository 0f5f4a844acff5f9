"""Balanced sets of correct programs and counterfeits, with the inputs that tell them apart."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crosstest.experiments.counterfeits.answers import NOT_A_LITERAL, literal, same
from crosstest.experiments.counterfeits.checks import Check, checks_of, script_calls
from crosstest.experiments.counterfeits.labels import balanced, label
from crosstest.experiments.counterfeits.records import CallKind, Label, PredictedCall, Specimen
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.judge.runner import Runner
from crosstest.records.cases import SuiteCase
from crosstest.records.cells import Matrix, Outcome
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution
from crosstest.system.files import allocated_cores, digest
from crosstest.system.progress import progress

_SMALL = 100  # characters in the arguments, and in the result, of a call to predict
_SPARE_CALLS = 20  # tried beyond those wanted, since some results are long or have no literal


def mine(
    tasks: Path,
    matrices: Path,
    sets: Path,
    store: Path,
    dataset: str,
    model: str,
    counterfeits: Counterfeits,
    execution: Execution,
    seed: int,
) -> None:
    outcomes: defaultdict[str, dict[str, Outcome]] = defaultdict(dict)
    for matrix in read_view(matrices, Matrix):
        outcomes[matrix.task_id].update(zip(matrix.programs, matrix.hidden, strict=True))
    sampled = [task for task in read_view(tasks, Task) if task.task_id in outcomes]
    specimens: list[Specimen] = []
    with (
        Runner(store, execution) as runner,
        ThreadPoolExecutor(allocated_cores() + 1) as pool,
        progress(f"Mining {model} on {dataset}", len(sampled)) as advance,
    ):
        for found in pool.map(lambda task: _set(runner, task, outcomes[task.task_id], counterfeits, seed), sampled):
            specimens += found
            advance(1)
    write_view(sets, specimens)


def _set(runner: Runner, task: Task, outcomes: dict[str, Outcome], settings: Counterfeits, seed: int) -> list[Specimen]:
    labels = {program: label(task.counterfeit_rule, program, outcome) for program, outcome in outcomes.items()}
    programs = balanced(labels, settings.per_label, seed)
    if not programs:
        return []
    exemplar = task.reference or programs[0]
    checks = checks_of(task)
    if not isinstance(task.test, str):
        letters = {program: outcomes[program].inputs for program in programs}
    else:
        checks, letters = _run_checks(runner, task, checks, exemplar, programs[settings.per_label :])
        letters |= dict.fromkeys(programs[: settings.per_label], "p" * len(checks))
    calls = {}
    if settings.judges != []:
        tried = {
            program: _small_calls(task, checks, letters[program], labels[program], settings.inputs, seed)
            for program in programs
        }
        calls = _calls(runner, task, exemplar, tried, settings.inputs)
    specimens = []
    for program in programs:
        failure = _plainest_failure(checks, letters[program]) if labels[program] == "counterfeit" else Check(None, None)
        specimens.append(
            Specimen(
                task_id=task.task_id,
                solution=program,
                label=labels[program],
                wrong_on=failure.call,
                failing_test=failure.test,
                calls=calls.get(program, []),
            )
        )
    return specimens


def _run_checks(
    runner: Runner, task: Task, checks: list[Check], exemplar: str, programs: list[str]
) -> tuple[list[Check], dict[str, str]]:
    """The checks that still pass a correct program now that they stand alone, and each program's letters on them."""
    cases = [check.test or "" for check in checks]
    jobs = {program: runner.cells(task, program, cases, give_up=True) for program in (exemplar, *programs)}
    sound = [position for position, cell in enumerate(jobs[exemplar].result()) if cell.verdict == "passed"]
    letters = {program: "".join(jobs[program].result()[at].verdict[0] for at in sound) for program in programs}
    return [checks[position] for position in sound], letters


def _plainest_failure(checks: list[Check], letters: str) -> Check:
    """A wrong answer before an error, a literal call before other code, and then the shortest."""
    failures = [
        (letter != "f", check.call is None, check.test is None, len(check.test or check.call or ""), position)
        for position, (check, letter) in enumerate(zip(checks, letters, strict=True))
        if letter not in "ps"
    ]
    return checks[min(failures)[-1]] if failures else Check(None, None)


def _small_calls(
    task: Task, checks: list[Check], letters: str, found: Label, wanted: int, seed: int
) -> list[tuple[CallKind, str]]:
    """In one seeded order for all of a task's programs, so that they meet the same inputs where they can."""
    kinds: dict[str, CallKind] = {"p": "correct"}
    if found == "counterfeit":
        kinds = {"p": "counterfeit_right", "f": "counterfeit_wrong"}
    calls = []
    for letter, kind in kinds.items():
        small = {
            check.call
            for check, got in zip(checks, letters, strict=True)
            if got == letter and check.call and len(check.call) <= len(task.entry_point) + len("()") + _SMALL
        }
        calls += [(kind, call) for call in sorted(small, key=lambda call: digest(seed, call))[: wanted + _SPARE_CALLS]]
    return calls


def _calls(
    runner: Runner, task: Task, exemplar: str, tried: dict[str, list[tuple[CallKind, str]]], wanted: int
) -> dict[str, list[PredictedCall]]:
    """The calls on which the program and a correct one both return a small literal."""
    texts = sorted({call for calls in tried.values() for _, call in calls})
    noting: Mapping[str, SuiteCase] = (
        script_calls(task)
        if task.kind == "script"
        else {call: f"__note__(repr({call})[:{_SMALL + 1}])" for call in texts}
    )
    correct = _results(runner, task, exemplar, {call: noting[call] for call in texts})
    kept: dict[str, list[PredictedCall]] = {}
    for program, calls in tried.items():
        results = _results(runner, task, program, {call: noting[call] for _, call in calls})
        counts: Counter[CallKind] = Counter()
        for kind, call in calls:
            if call not in results or call not in correct or counts[kind] == wanted:
                continue
            if kind != "counterfeit_wrong" or not same(literal(results[call]), literal(correct[call])):
                counts[kind] += 1
                found = PredictedCall(kind=kind, call=call, returns=results[call], correct_returns=correct[call])
                kept.setdefault(program, []).append(found)
    return kept


def _results(runner: Runner, task: Task, program: str, calls: Mapping[str, SuiteCase]) -> dict[str, str]:
    """`calls` has, for each call, a case that notes its result."""
    cells = runner.cells(task, program, list(calls.values()), give_up=True).result()
    return {
        call: cell.note
        for call, cell in zip(calls, cells, strict=True)
        if cell.verdict == "passed" and cell.note and len(cell.note) <= _SMALL
        if literal(cell.note) is not NOT_A_LITERAL
    }
