"""Cross-execution: every program of a task against every case and the hidden test."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from pathlib import Path
from typing import Any

from crosstest.judge.matrices import Columns
from crosstest.judge.runner import Runner
from crosstest.records.cases import SuiteCase
from crosstest.records.cells import Matrix
from crosstest.records.pools import SamplePool
from crosstest.records.replies import Program, Suite
from crosstest.records.tasks import Task
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution
from crosstest.system.files import allocated_cores
from crosstest.system.progress import progress

# Matrices are written in order, so enough must be queued behind a slow program to keep the other workers busy.
_QUEUED_A_WORKER = 500


def execute(
    tasks: Path,
    programs: Path,
    suites: Path,
    matrices: Path,
    store: Path,
    dataset: str,
    model: str,
    shard: int,
    shards: int,
    execution: Execution,
    every_input: bool = False,
    judged: Sequence[Path] = (),
) -> None:
    """Write a `SamplePool` for each seed of the shard's tasks that have programs. Missing ones are only counted.

    `judged` holds matrices of another study. One is taken if it has just the programs and cases that are wanted.
    """
    own = {task.task_id: task for task in islice(read_view(tasks, Task), shard, None, shards)}
    codes: defaultdict[str, defaultdict[int, list[Program]]] = defaultdict(lambda: defaultdict(list))
    known = False  # whether any reply has a log-probability
    missing_programs, missing_suites = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
    for program in read_view(programs, Program):
        known |= program.logprob is not None
        if program.missing:
            missing_programs[program.task_id, program.seed] += 1
        elif program.task_id in own:
            codes[program.task_id][program.seed].append(program)
    cases: defaultdict[tuple[str, int], list[list[SuiteCase]]] = defaultdict(list)
    for suite in read_view(suites, Suite):
        if suite.missing:
            missing_suites[suite.task_id, suite.seed] += 1
        elif suite.task_id in own:
            cases[suite.task_id, suite.seed].append(suite.cases)
    units = [(task, seed) for task_id, task in own.items() for seed in sorted(codes[task_id])]
    taken = {
        (each.task_id, each.seed): each
        for path in judged
        for each in read_view(path, SamplePool)
        if each.task_id in own
    }
    if every_input:  # the other study may have stopped each program at its first failure
        taken.clear()
    window = _QUEUED_A_WORKER * allocated_cores()

    with Runner(store, execution) as runner, progress(f"Executing {dataset}/{model}", len(units)) as advance:

        def matrix_of(task: Task, seed: int, sampled: list[str], tests: list[list[SuiteCase]]) -> Future[Matrix]:
            old = taken.get((task.task_id, seed))
            if (
                old
                and old.programs == sampled
                and Columns(old.cases, old.suites, old.public) == Columns.of(task, tests)
            ):
                done: Future[Matrix] = Future()
                done.set_result(old)
                return done
            return runner.matrix(task, seed, sampled, tests, every_input=every_input)

        def finished() -> Iterator[Matrix]:
            queue: deque[tuple[Future[Matrix], int]] = deque()
            for task, seed in units:
                sampled = [each.code for each in codes[task.task_id][seed]]
                queue.append((matrix_of(task, seed, sampled, cases[task.task_id, seed]), len(sampled)))
                while queue and (queue[0][0].done() or (len(queue) > 2 and sum(size for _, size in queue) > window)):
                    yield queue.popleft()[0].result()
                    advance(1)
            while queue:
                yield queue.popleft()[0].result()
                advance(1)

        def as_pool(matrix: Matrix) -> SamplePool:
            unit = matrix.task_id, matrix.seed
            logprobs = [each.logprob for each in codes[matrix.task_id][matrix.seed]] if known else []
            fields: dict[str, Any] = {name: getattr(matrix, name) for name in Matrix.model_fields} | {
                "logprobs": logprobs
            }
            return SamplePool.model_construct(
                **fields, missing_programs=missing_programs[unit], missing_suites=missing_suites[unit]
            )

        write_view(matrices, map(as_pool, finished()))
