"""Trying inputs of which nothing is expected, to see what each program gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from crosstest.judge.runner import Runner
from crosstest.records.case_calls import Input
from crosstest.records.cells import Cell, InputResults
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
        InputResults.of(given, parent, [row[at].output for row in rows], [row[at].returned for row in rows])
        for at, (given, parent) in enumerate(inputs.items())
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
