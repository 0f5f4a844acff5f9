"""What the reference check runs for one task, and what it concludes."""

import ast
import math
import re

from crosstest.judge.calls import REFERENCE_SECONDS, with_result
from crosstest.judge.runner import Runner
from crosstest.judge.shortcuts.purity import survey
from crosstest.records.case_text import expected_text
from crosstest.records.cases import CallTest, InputOutput, ScriptTest
from crosstest.records.cells import Cell, Verdict
from crosstest.records.tasks import Task
from crosstest.records.views import Record
from crosstest.sandbox.settings import Execution
from crosstest.store.cases import listed_cases
from crosstest.syntax.outline import stub
from crosstest.syntax.parsing import parse

# Further runs of a reference that could meet chance or a clock. A quick one gets more of them.
RERUNS, MORE_RERUNS, _QUICK_SECONDS = 3, 11, 0.02
_SECONDS_WITH_NO_REFERENCE = 8.0
_CONSTANTS = ("0", "1", "[]", "''")


class Findings(Record):
    """All that is measured. It does not depend on the study's time limit, so it is kept for later studies."""

    left_out: str | None = None
    guarded: bool = True
    constant: str | None = None
    seconds: list[float] = []  # of the reference, for each cell of the hidden test
    notes: list[str] = []  # its result on each input, if the task came without them


class _Lost(Exception):
    """The reason to leave a task out."""


def patience(task: Task, execution: Execution) -> float:
    fixed = 0 if execution.time_limit == "auto" else execution.time_limit
    return max(REFERENCE_SECONDS, fixed, task.time_limit or 0)


def examine(runner: Runner, task: Task, seconds: float) -> Findings:
    """`seconds` is how long the reference may take."""
    try:
        found = Findings()
        if task.reference is not None and task.has_test:
            found, task = _try_reference(runner, task, seconds)
        limit = (
            _auto_limit(sum(found.seconds)) if found.seconds else max(task.time_limit or 0, _SECONDS_WITH_NO_REFERENCE)
        )
        trial = _limited(task, found, limit).in_python()  # the rest is about the test, and not the language
        if _has_checker(task):
            _try_checker(runner, trial)
        if task.has_test:
            _try_stub(runner, trial)
            found = found.model_copy(update={"constant": _passing_constant(runner, trial)})
        return found
    except _Lost as reason:
        return Findings(left_out=str(reason))


def concluded(task: Task, found: Findings, execution: Execution) -> Task:
    """The task with its time limits, or with the reason that it is left out.

    With `auto`, limits that the task came with are kept. Generated cases are likened to base inputs, not extreme ones.
    """
    if found.left_out:
        return (task if isinstance(task.test, str) else task.without_test()).model_copy(
            update={"left_out": found.left_out}
        )
    if execution.time_limit != "auto":
        return _limited(task, found, execution.time_limit)
    if not found.seconds:
        return _limited(task, found, task.time_limit or _SECONDS_WITH_NO_REFERENCE)
    if isinstance(test := task.test, str):
        return _limited(task, found, task.time_limit or _auto_limit(sum(found.seconds)))
    own_limit = task.time_limit and test.first_failure
    limits = test.limits or ([] if own_limit else list(map(_auto_limit, found.seconds)))
    return _limited(task, found, task.time_limit or _auto_limit(sum(found.seconds[: test.count - test.extra])), limits)


def _limited(task: Task, found: Findings, seconds: float, limits: list[float] | None = None) -> Task:
    """With what was found. Each listed case gets `seconds`, unless there are `limits`."""
    task = task.model_copy(update={"time_limit": seconds, "guarded": found.guarded, "constant": found.constant})
    if isinstance(task.test, CallTest) and found.notes:
        pairs = zip(task.test.cases, found.notes, strict=True)
        task = task.with_test(cases=[with_result(call, note) if call.expects_nothing else call for call, note in pairs])
    return task if isinstance(task.test, str) else task.with_test(limits=limits or [])


def _try_reference(runner: Runner, task: Task, seconds: float) -> tuple[Findings, Task]:
    """What was found, and the task with the reference's results."""
    reference, found, cells = task.reference or "", Findings(), list[Cell]()
    calls = task.test.cases if isinstance(task.test, CallTest) else []
    if any(call.expects_nothing for call in calls):
        recorded = runner.hidden(_limited(task, Findings(guarded=False), seconds), reference).result()
        _require_pass(task, [recorded])
        found = Findings(notes=[cell.note or "" for cell in recorded], seconds=[cell.seconds for cell in recorded])
    trial = _limited(task, found, seconds)
    # Under plain equality, a result that was recorded passes its own check, unless it is no plain data.
    if not (found.notes and calls[0].accept == "evalplus" and not any('{"object":' in note for note in found.notes)):
        cells = runner.hidden(trial, reference).result()
        if _first_failure(cells) and cells[0].verdict is not Verdict.TIMEOUT:
            # The task may ask for what is otherwise cheating: an object that equals anything, or a better helper.
            unguarded = trial.model_copy(update={"guarded": False})
            again = [runner.hidden(each, reference).result() for each in (unguarded, trial)]
            if not _first_failure(again[0]) and _first_failure(again[1]):
                trial, cells = unguarded, again[0]
        found = found.model_copy(update={"guarded": trial.guarded, "seconds": [cell.seconds for cell in cells]})
    if any(cell.verdict is Verdict.TIMEOUT for cell in cells):
        _require_pass(task, [cells])
    # Seeds reach only `random` and NumPy, so a reference that names neither repeats just its base inputs.
    repeated = trial if "random" in task.preamble + reference else _base(trial)
    source = task.test if isinstance(task.test, str) else ""
    steady = all(survey(part).traits(None).repeatable for part in (task.preamble, reference, source))
    count = 1 if steady else MORE_RERUNS if source and sum(found.seconds) <= _QUICK_SECONDS else RERUNS
    reruns = [runner.hidden(repeated, reference, seed=seed) for seed in range(1, 1 + count)]
    runs = [cells, *(run.result() for run in reruns)]
    _require_pass(task, runs[:1] if len(runs[1]) < len(cells) and _first_failure(cells) else runs)
    return found, trial


def _first_failure(cells: list[Cell]) -> tuple[int, Cell] | None:
    return next(((at, cell) for at, cell in enumerate(cells) if cell.verdict is not Verdict.PASSED), None)


def _require_pass(task: Task, runs: list[list[Cell]]) -> None:
    """`runs` are by seed."""
    failures = [(seed, *failure) for seed, cells in enumerate(runs) if (failure := _first_failure(cells))]
    for seed, position, cell in failures:
        where = f"on input {position + 1}" if not isinstance(task.test, str) else "its hidden test"
        what = (
            f"It is flaky: under seed {seed} its reference fails"
            if len(failures) < len(runs)
            else "Its reference fails"
        )
        raise _Lost(f"{what} {where} ({_describe(cell)}).")


def _try_stub(runner: Runner, task: Task) -> None:
    program = "pass" if task.kind == "script" else stub(task.entry_point)
    trial = task if isinstance(task.test, str) else task.with_test(first_failure=True)
    failures = (_first_failure(runner.hidden(part, program).result()) for part in (_base(trial), trial))
    if not (failure := next(filter(None, failures), None)):
        raise _Lost("A stub that does nothing passes its hidden test.")
    # With no reference, only the stub can show that the test itself is broken.
    if task.reference is None and _is_tests_own_fault(failure[1].message, task.prompt):
        raise _Lost(f"Its hidden test cannot run ({_describe(failure[1])}).")


def _is_tests_own_fault(message: str, prompt: str) -> bool:
    """A name that the stub lacks may be one that the prompt asks for, beside the entry point."""
    if unknown := re.match(r"NameError: name '(\w+)'", message):
        return not re.search(rf"\b{unknown[1]}\b", prompt)
    return message.startswith(("ModuleNotFoundError", "ImportError"))


def _has_checker(task: Task) -> bool:
    return isinstance(task.test, ScriptTest) and bool(task.test.checker)


def _try_checker(runner: Runner, task: Task) -> None:
    answers = {case.input: case.output for case in listed_cases(task) if isinstance(case, InputOutput)}
    program = f"import sys\nsys.stdout.write({answers!r}[sys.stdin.read()])"
    if failure := _first_failure(runner.hidden(task, program).result()):
        raise _Lost(f"Its checker refuses the expected output of test {failure[0] + 1}.")


def _passing_constant(runner: Runner, task: Task) -> str | None:
    """An answer that passes whatever the input is: the first that the test expects, or a common one."""
    if isinstance(task.test, str):
        answers = list(dict.fromkeys([*_first_expected(task.test), *_CONSTANTS]))
    else:
        cases = listed_cases(task)
        alike = len({case.output if isinstance(case, InputOutput) else case.expected for case in cases}) == 1
        answers = list(filter(None, [expected_text(cases[0])])) if alike or _has_checker(task) else []
    programs = [f"print({each}, end='')" if task.kind == "script" else stub(task.entry_point, each) for each in answers]
    outcomes = runner.matrix(task.model_copy(update={"public": []}), 0, programs, []).result().hidden
    return next((answer[:200] for answer, outcome in zip(answers, outcomes, strict=True) if outcome.passed), None)


def _first_expected(test: str) -> list[str]:
    for node in ast.walk(parse(test) or ast.Pass()):
        match node:
            case ast.Compare(ops=[ast.Eq() | ast.Is()], comparators=[answer]) | ast.Call(
                ast.Attribute(attr="assertEqual"), [_, answer, *_]
            ):
                if not any(isinstance(part, ast.Name) for part in ast.walk(answer)):
                    return [ast.unparse(answer)]
    return []


def _describe(cell: Cell) -> str:
    return f"{cell.verdict}: {cell.message}" if cell.message else cell.verdict


def _base(task: Task) -> Task:
    if isinstance(test := task.test, str) or not 0 < test.extra < test.count:
        return task
    count = test.count - test.extra
    return task.with_test(cases=test.cases[:count], count=count, extra=0, limits=test.limits[:count])


def _auto_limit(seconds: float) -> float:
    """Ten times as long, rounded up to a power of two, from 1 to 256."""
    return 1.0 if seconds <= 0.1 else float(min(256, 2 ** math.ceil(math.log2(10 * seconds))))
