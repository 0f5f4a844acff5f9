"""Trying inputs of which nothing is expected, to see what each program gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from crosstest.harness.python.outputs import Canon, digest_of
from crosstest.harness.python.values import decode
from crosstest.judge.runner import Runner
from crosstest.records.case_calls import Input
from crosstest.records.cases import Call
from crosstest.records.cells import Cell, InputResults, Verdict
from crosstest.records.tasks import Task
from crosstest.system.files import allocated_cores
from crosstest.system.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def cells_by_program(
    runner: Runner, task: Task, programs: Sequence[str], cases: Sequence[Input], *, give_up: bool = False
) -> list[list[Cell]]:
    jobs = {program: runner.cells(task, program, cases, give_up=give_up) for program in dict.fromkeys(programs)}
    return [jobs[program].result() for program in programs]


def try_inputs(runner: Runner, task: Task, programs: Sequence[str], inputs: Mapping[Input, int]) -> list[InputResults]:
    """`inputs` has the position of the case that each was made from."""
    rows = cells_by_program(runner, task, programs, list(inputs), give_up=True)
    return [
        InputResults.of(
            given,
            parent,
            [row[at].output for row in rows],
            [row[at].returned for row in rows],
            [program for program, row in enumerate(rows) if row[at].verdict is Verdict.SKIPPED],
        )
        for at, (given, parent) in enumerate(inputs.items())
    ]


def fitting(runner: Runner, task: Task, programs: Sequence[str], answer: Input) -> list[bool]:
    """Whether each program gives what `answer` expects. As in all outputs, floats need agree only to six digits."""
    text = Canon().of(decode(answer.expected)) if isinstance(answer, Call) and answer.expected else None
    wanted = digest_of(text) if text else None
    return [
        cell.verdict is Verdict.PASSED or (wanted is not None and cell.output == wanted)
        for [cell] in cells_by_program(runner, task, programs, [answer])
    ]


def several_at_once(label: str, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """In order. `work` waits for the sandbox, so one slow program would otherwise leave the other workers idle."""
    threads, every = ThreadPoolExecutor(2 * allocated_cores()), list(items)
    try:
        with progress(label, len(every)) as advance:
            for result in threads.map(work, every):
                yield result
                advance(1)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
