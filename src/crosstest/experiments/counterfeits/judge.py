"""One judge checks, predicts and repairs the programs of every generator's sets."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path

from crosstest.display.text import clipped
from crosstest.experiments.counterfeits.answers import read_prediction, read_vote
from crosstest.experiments.counterfeits.labels import label
from crosstest.experiments.counterfeits.questions import Question, Questioner
from crosstest.experiments.counterfeits.records import JudgeAnswer, Judgement, Specimen
from crosstest.experiments.counterfeits.settings import Counterfeits
from crosstest.extraction.programs import extract_program
from crosstest.extraction.reasoning import finished_text
from crosstest.generation.client import Client, Job, Request, for_each
from crosstest.generation.models import Model
from crosstest.generation.prompts import check_prompts
from crosstest.generation.questions import reply_form
from crosstest.generation.settings import Sampling
from crosstest.generation.spending import Account
from crosstest.judge.runner import Runner, outcome
from crosstest.records.cells import Cell
from crosstest.records.replies import Reply
from crosstest.records.tasks import Pair, Task
from crosstest.records.views import read_view, write_view
from crosstest.sandbox.settings import Execution
from crosstest.system.progress import progress

_REPLIES_KEPT, _LONGEST_KEPT = 2, 20_000
_Subject = tuple[str, Task, Specimen]  # with its generator


def judge(
    tasks: Path,
    sets: dict[Pair, Path],
    judgements: Path,
    usage: Path,
    store: Path,
    account: Account,
    dataset: str,
    model: str,
    settings: Model,
    sampling: Sampling,
    prompts: dict[str, str],
    counterfeits: Counterfeits,
    execution: Execution,
    seed: int,
) -> None:
    """Ask for the answers that the store lacks, then count what each amounts to. A missing one is left out."""
    check_prompts(prompts)
    client = Client(store, settings, Job("judging", dataset), account)
    questioner = Questioner(settings, sampling, prompts, counterfeits, seed)
    subjects = _subjects(tasks, sets)
    missing = _missing(client, questioner, subjects)

    async def fetch(marker: _Marker) -> None:
        async def ask(request: Request) -> None:
            # Repairs start to run as they arrive, so that few are left once the GPU has nothing more to do.
            if not (reply := await client.ask(request)).missing:
                marker.mark(*missing[request], reply)
            advance(1)

        async with client:
            await client.start()
            with progress(f"Judging by {model} on {dataset}", len(missing)) as advance:
                await for_each(missing, ask, at_once=client.at_once)

    judged, recorded = [], set[Future[str]]()
    with Runner(store, execution) as runner:
        marker = _Marker(runner, settings)
        if missing:
            asyncio.run(fetch(marker))
        with progress(f"Marking the answers of {model} on {dataset}", len(subjects)) as advance:
            for generator, task, specimen in subjects:
                replies = [(asked, client.answered(asked.request)) for asked in questioner.about(task, specimen)]
                replies = [(asked, reply) for asked, reply in replies if not reply.missing]
                marks = [marker.mark(task, asked, reply) for asked, reply in replies]
                answers: defaultdict[str, Counter[str]] = defaultdict(Counter)
                shown, programs = [], {}
                for (asked, reply), pending in zip(replies, marks, strict=True):
                    mark = pending if isinstance(pending, str) else pending.result()
                    answers[asked.topic][mark] += 1
                    if not isinstance(pending, str) and pending not in recorded:
                        recorded.add(pending)
                        programs[marker.program_in(task, reply)] = mark
                    if answers[asked.topic][mark] <= _REPLIES_KEPT and asked.topic != "resample":
                        texts = {name: clipped(getattr(reply, name), _LONGEST_KEPT) for name in ("text", "reasoning")}
                        shown.append(
                            JudgeAnswer(
                                topic=asked.topic, call=asked.call.call if asked.call else "", mark=mark, **texts
                            )
                        )
                judged.append(
                    Judgement(
                        generator=generator,
                        task_id=task.task_id,
                        solution=specimen.solution,
                        label=specimen.label,
                        answers={topic: dict(counts) for topic, counts in answers.items()},
                        replies=shown,
                        programs=programs,
                    )
                )
                advance(1)
    write_view(judgements, judged)
    client.write_usage(usage)


def missing_judgements(
    tasks: Path,
    sets: dict[Pair, Path],
    store: Path,
    dataset: str,
    settings: Model,
    sampling: Sampling,
    prompts: dict[str, str],
    counterfeits: Counterfeits,
    seed: int,
) -> int:
    """The requests that `judge` would make."""
    client = Client(store, settings, Job("judging", dataset))
    questioner = Questioner(settings, sampling, prompts, counterfeits, seed)
    return len(_missing(client, questioner, _subjects(tasks, sets)))


def most_requests(counterfeits: Counterfeits) -> int:
    """The most requests to one judge for one task and generator."""
    repairs = counterfeits.repairs * (1 + counterfeits.repair_with_test)
    pair = 2 * counterfeits.votes + 3 * counterfeits.inputs * counterfeits.predictions + repairs
    return counterfeits.per_label * pair + counterfeits.repairs


def _subjects(tasks: Path, sets: dict[Pair, Path]) -> list[_Subject]:
    """Task by task, since the sandbox compiles a task's hidden test once for as long as it stays with it."""
    found = defaultdict(list)
    for (_, generator), path in sets.items():
        for specimen in read_view(path, Specimen):
            found[specimen.task_id].append((generator, specimen))
    return [
        (generator, task, specimen) for task in read_view(tasks, Task) for generator, specimen in found[task.task_id]
    ]


def _missing(client: Client, questioner: Questioner, subjects: list[_Subject]) -> dict[Request, tuple[Task, Question]]:
    def every() -> Iterator[tuple[Task, Question]]:
        return ((task, asked) for _, task, specimen in subjects for asked in questioner.about(task, specimen))

    return {asked.request: (task, asked) for task, asked in every() if client.stored(asked.request) is None}


def mark_of(task: Task, program: str, cells: list[Cell]) -> str:
    return "right" if label(task.counterfeit_rule, program, outcome(task, cells)) == "correct" else "wrong"


class _Marker:
    """Says what an answer amounts to. For a program that is known only once the sandbox has run it."""

    def __init__(self, runner: Runner, settings: Model) -> None:
        self._runner, self._settings = runner, settings
        self._programs: dict[tuple[str, str], Future[str]] = {}

    def mark(self, task: Task, question: Question, reply: Reply) -> str | Future[str]:
        if question.topic == "check":
            return read_vote(self._answer_in(reply))
        if question.call:
            return read_prediction(self._answer_in(reply), question.call)
        program = self.program_in(task, reply)
        if not program or not reply.text.strip():
            return "unreadable"
        if (task.task_id, program) not in self._programs:
            self._programs[task.task_id, program] = self._run(task, program)
        return self._programs[task.task_id, program]

    def program_in(self, task: Task, reply: Reply) -> str:
        return extract_program(task, self._answer_in(reply), reply_form(task, "program", self._settings))

    def _answer_in(self, reply: Reply) -> str:
        return finished_text(reply) if self._settings.chat else reply.text

    def _run(self, task: Task, program: str) -> Future[str]:
        """Only the mark is kept: the cells of all repairs would not fit in memory."""
        mark: Future[str] = Future()

        def finish(cells: Future[list[Cell]]) -> None:
            try:
                mark.set_result(mark_of(task, program, cells.result()))
            except Exception as error:
                mark.set_exception(error)

        self._runner.hidden(task, program).add_done_callback(finish)
        return mark
