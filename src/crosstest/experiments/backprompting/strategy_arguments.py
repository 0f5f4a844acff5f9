"""What a strategy is given: the task without its hidden test, the model and the sandbox. See docs/strategies.md."""

import asyncio
from collections import Counter
from collections.abc import Coroutine, Iterable
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, TypeVar

from crosstest.experiments.backprompting.cutting import cut
from crosstest.experiments.backprompting.loop import Play, ReplyMissing, program_in, suite_in
from crosstest.experiments.backprompting.records import Step
from crosstest.extraction.reasoning import finished_text
from crosstest.generation.questions import Kind
from crosstest.records.case_text import case_text
from crosstest.records.cases import InputOutput, SuiteCase
from crosstest.records.cells import Verdict
from crosstest.records.replies import Reply

T = TypeVar("T")


class Interrupted(BaseException):
    """Unwinds a strategy whose call could not be served. `except Exception` in its code does not catch this."""


@dataclass(frozen=True)
class StrategyTask:
    task_id: str
    prompt: str
    request: str  # what `model.program()` sends: the prompt, with instructions
    entry_point: str
    kind: str
    language: str
    public: list[SuiteCase]
    seed: int
    random: Random  # the same on every run, so that a strategy that draws lots replays from the store

    @classmethod
    def of(cls, play: Play) -> "StrategyTask":
        task = play.task
        return cls(
            task_id=task.task_id,
            prompt=task.prompt,
            request=play.request("program", 0).prompt,
            entry_point=task.entry_point,
            kind=task.kind,
            language=task.language,
            public=list(task.public),
            seed=play.seed,
            random=Random(f"{play.seed} {task.task_id}"),
        )


@dataclass(frozen=True)
class StrategyCell:
    """It has no timing, which would make a prompt differ from run to run."""

    case: str
    passed: bool
    verdict: str
    message: str
    returned: str
    output: str | None


@dataclass
class CallRecord:
    """What one call of the model or the sandbox adds to its round."""

    steps: list[Step] = field(default_factory=list)
    tokens: int = 0
    cases: list[SuiteCase] = field(default_factory=list)


class CallLog:
    """A strategy's calls. Each belongs to the round in which it began, and is finished even if nothing awaits it."""

    def __init__(self) -> None:
        self.fault: Exception | None = None  # why a call could not be served
        self.closed = False
        self.programs: dict[str, Reply] = {}  # the reply that each program came from
        self._calls: list[tuple[asyncio.Task[Any], CallRecord]] = []

    async def serve(self, call: Coroutine[Any, Any, T], record: CallRecord) -> T:
        if self.fault or self.closed:
            call.close()
            raise Interrupted
        task = asyncio.create_task(call)
        self._calls.append((task, record))
        await asyncio.wait([task])  # unlike a plain await, this does not pass a cancellation on
        if task.exception():
            self._note_fault(task)
            raise Interrupted
        return task.result()

    async def end_round(self) -> list[CallRecord]:
        """Wait for the round's calls. If one could not be served, raise its error, whatever the strategy did then."""
        calls, self._calls = self._calls, []
        await asyncio.gather(*(task for task, _ in calls), return_exceptions=True)
        for task, _ in calls:
            self._note_fault(task)
        if self.fault:
            raise self.fault
        return [record for _, record in calls]

    def close(self) -> None:
        self.closed = True
        for task, _ in self._calls:
            task.cancel()

    def _note_fault(self, task: asyncio.Task[Any]) -> None:
        """An error that stops the job outranks a missing reply, which only ends the trajectory."""
        error = task.exception()
        if isinstance(error, Exception) and (self.fault is None or isinstance(self.fault, ReplyMissing)):
            self.fault = error


class StrategyModel:
    """Each call gives a new sample, also of a prompt that was sent before."""

    def __init__(self, play: Play, log: CallLog) -> None:
        self._play, self._log = play, log
        self._asked: Counter[tuple[str, str]] = Counter()

    async def program(self, prompt: str | None = None) -> str:
        reply = await self._reply("program", "program", prompt, CallRecord())
        program = program_in(self._play.task, reply)
        self._log.programs[program] = reply
        return program

    async def suite(self, prompt: str | None = None) -> list[SuiteCase]:
        record = CallRecord()
        await self._reply("suite", "suite", prompt, record)
        return list(record.cases)

    async def ask(self, prompt: str) -> str:
        return finished_text(await self._reply("program", "text", _text(prompt, "the prompt"), CallRecord()))

    async def _reply(self, kind: Kind, purpose: str, prompt: str | None, record: CallRecord) -> Reply:
        """A request is named by its text and by how often that was sent, and never by its place in the strategy.

        So an edit leaves the other requests' keys alone, and the nth plain request is plain sampling's nth.
        """
        play = self._play
        plain = play.request(kind, 0)
        text = plain.prompt if prompt is None else _text(prompt, "the prompt")
        request = replace(plain, prompt=text, purpose=purpose, index=self._asked[purpose, text])
        self._asked[purpose, text] += 1

        async def ask() -> Reply:
            reply = await play.bench.ask(request)
            if reply.missing:
                raise ReplyMissing
            play.answered += 1
            record.tokens = reply.prompt_tokens + reply.reply_tokens
            title = "Reply: the prompt did not fit" if reply.finish_reason == "context" else "Reply"
            record.steps = [Step(title=f"Prompt for a {purpose}", text=text), Step(title=title, text=reply.text)]
            record.cases = suite_in(play.task, reply) if purpose == "suite" else []
            return reply

        return await self._log.serve(ask(), record)


class StrategySandbox:
    def __init__(self, play: Play, log: CallLog) -> None:
        self._play, self._log = play, log

    async def run(self, program: str, cases: Iterable[SuiteCase]) -> list[StrategyCell]:
        """A cell for each case."""
        if isinstance(cases, str):
            raise TypeError("the cases must be a list, and are one text")
        listed = [case if isinstance(case, InputOutput) else _text(case, "a case") for case in cases]
        record = CallRecord()
        return await self._log.serve(self._run(_text(program, "the program"), listed, record), record)

    async def _run(self, program: str, cases: list[SuiteCase], record: CallRecord) -> list[StrategyCell]:
        bench = self._play.bench
        room = bench.backprompting.feedback_chars
        ran = await bench.wait_for(bench.runner.cells(self._play.task, program, cases, details=True, give_up=True))
        cells = [
            StrategyCell(
                case=case_text(case),
                passed=cell.verdict is Verdict.PASSED,
                verdict=cell.verdict.value,
                message=cut(cell.message, room // 6),
                returned=cell.returned,
                output=cell.output,
            )
            for case, cell in zip(cases, ran, strict=True)
        ]
        failures = [f"{cell.case.strip()}\n{cell.message}" for cell in cells if not cell.passed]
        title = f"Sandbox: {len(cells) - len(failures)} of {len(cells)} cases passed"
        record.steps = [Step(title=title, text=cut("\n\n".join([program.strip("\n"), *failures]), room))]
        return cells


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be text, and is {value!r:.60}")
    return value
