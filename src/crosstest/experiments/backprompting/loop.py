"""One trajectory: sample, test, remember, and again."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace

from crosstest.experiments.backprompting.cutting import cut, latest, share_out
from crosstest.experiments.backprompting.feedback import as_one_file, oracle_feedback, own_feedback
from crosstest.experiments.backprompting.memory import read_insights, read_summary
from crosstest.experiments.backprompting.records import Round
from crosstest.experiments.backprompting.settings import Arm, Backprompting
from crosstest.extraction.programs import extract_program
from crosstest.extraction.reasoning import finished_text
from crosstest.extraction.suites import extract_suite, whole_lines
from crosstest.generation.models import Model
from crosstest.generation.prompts import render
from crosstest.generation.questions import Kind, language_values, task_request
from crosstest.generation.requests import Request
from crosstest.generation.settings import Sampling
from crosstest.judge.runner import Runner
from crosstest.records.cases import SuiteCase
from crosstest.records.cells import Cell
from crosstest.records.replies import Reply
from crosstest.records.tasks import Task

_CHARACTERS_A_TOKEN = 3  # on the low side for code, so that a first try nearly always fits
_LEAST_ROOM = 200


class ReplyMissing(Exception):
    """A fault of the host left a request unanswered."""


@dataclass
class Bench:
    """What all trajectories of a job share."""

    settings: Model
    sampling: Sampling
    prompts: dict[str, str]
    backprompting: Backprompting
    ask: Callable[[Request], Awaitable[Reply]]
    runner: Runner
    testing: int = 0  # trajectories that are waiting for the sandbox

    async def wait_for(self, cells: Future[list[Cell]]) -> list[Cell]:
        self.testing += 1
        try:
            return await asyncio.wrap_future(cells)
        finally:
            self.testing -= 1


def requests_of(arm: Arm, rounds: int) -> int:
    """No memory is made after the last round. A strategy is taken to ask for a suite, and a program a round."""
    if arm.strategy:
        return rounds + 1
    return rounds * (2 if arm.feedback == "self" else 1) + (0 if arm.memory == "raw" else rounds - 1)


def program_in(task: Task, reply: Reply) -> str:
    return extract_program(task, finished_text(reply), "reply")


def suite_in(task: Task, reply: Reply) -> list[SuiteCase]:
    return extract_suite(task, whole_lines(reply.model_copy(update={"text": finished_text(reply)})), "reply")


@dataclass(eq=False)
class Play(ABC):
    """A trajectory while it is played."""

    bench: Bench
    task: Task
    seed: int
    arm: Arm
    programs: list[str] = field(default_factory=list)
    suites: list[list[SuiteCase]] = field(default_factory=list)
    logprobs: list[float | None] = field(default_factory=list)
    answered: int = 0  # of `requests_of`

    @property
    def requests_left(self) -> int:
        return requests_of(self.arm, self.bench.backprompting.rounds) - self.answered

    @abstractmethod
    def rounds(self) -> AsyncIterator[Round]: ...

    def request(self, kind: Kind, number: int) -> Request:
        bench = self.bench
        first = task_request(self.task, kind, bench.settings, bench.sampling, bench.prompts)
        return replace(first, seed=self.seed, round=number)


@dataclass(eq=False)
class Loop(Play):
    """The paper's arms."""

    _memory: list[str] = field(default_factory=list)  # oldest first
    _tokens: int = 0

    async def rounds(self) -> AsyncIterator[Round]:
        """A missing reply ends the trajectory at its last whole round, since all later prompts depend on it."""
        settings = self.bench.backprompting
        for number in range(settings.rounds):
            try:
                played = await self._attempt(number)
            except ReplyMissing:
                del self.programs[number:], self.suites[number:], self.logprobs[number:]
                return
            if number < settings.rounds - 1:
                try:
                    readable = await self._remember(number, played.feedback)
                except ReplyMissing:
                    yield played
                    return
                memory = latest(self._memory, settings.memory_chars)
                played = played.model_copy(update={"memory": memory, "unreadable": not readable})
            yield played

    async def _attempt(self, number: int) -> Round:
        """A round up to its feedback."""
        if self.arm.feedback == "oracle":
            program_reply, suite_reply = await self._program(number, ""), ""
        elif self.arm.order == "test_first":
            suite_reply = await self._suite(number, "")
            program_reply = await self._program(number, as_one_file(self.suites[-1]))
        elif self.arm.order == "code_first":
            program_reply = await self._program(number, "")
            suite_reply = await self._suite(number, self.programs[-1].strip("\n"))
        else:
            program_reply, suite_reply = await _both(self._program(number, ""), self._suite(number, ""))
        # A memory call is charged to the round that it informs, so no round's cost depends on `rounds`.
        tokens, self._tokens = self._tokens, 0
        feedback = await self._feedback()
        return Round(program_reply=program_reply, suite_reply=suite_reply, feedback=feedback, memory="", tokens=tokens)

    async def _program(self, number: int, suite: str) -> str:
        reply = await self._sample("program", number, suite=suite)
        self.logprobs.append(reply.logprob)
        self.programs.append(program_in(self.task, reply))
        return reply.text

    async def _suite(self, number: int, program: str) -> str:
        reply = await self._sample("suite", number, program=program)
        self.suites.append(suite_in(self.task, reply))
        return reply.text

    async def _sample(self, kind: Kind, number: int, **seen: str) -> Reply:
        """With nothing to add, the first round asks just what plain sampling asks first, and shares its reply."""
        plain = self.request(kind, number)

        def prompt(parts: dict[str, str]) -> str:
            if not any(parts.values()):
                return plain.prompt
            values = {"request": plain.prompt, "entry_point": self.task.entry_point, **parts}
            values |= language_values(self.task)
            return render(f"round_{kind}", self.bench.prompts, **values)

        parts = {"memory": self._memory, **{name: [text] for name, text in seen.items()}}
        return await self._ask_what_fits(plain, prompt, parts)

    async def _feedback(self) -> str:
        bench, program = self.bench, self.programs[-1]
        room = bench.backprompting.feedback_chars
        if self.arm.feedback == "oracle":
            cells = await bench.wait_for(bench.runner.hidden(self.task, program, details=True, give_up=False))
            return oracle_feedback(self.task, program, cells, bench.prompts, room)
        cases = self.suites[-1]
        cells = await bench.wait_for(bench.runner.cells(self.task, program, cases, details=True, give_up=True))
        return own_feedback(program, cases, cells, bench.prompts, room, self.task.language)

    async def _remember(self, number: int, feedback: str) -> bool:
        """False if the model's reply is unreadable, which leaves the memory as it was."""
        style, room = self.arm.memory, self.bench.backprompting.memory_chars
        learnt: str | None = feedback
        if style != "raw":
            own_tests = self.arm.feedback == "self"
            # Asked which tests failed when none ran, a model makes some up.
            facts = {"own_tests": own_tests, "tested": not own_tests or bool(self.suites[-1])}

            def prompt(parts: dict[str, str]) -> str:
                values = {"prompt": self.task.prompt.strip(), "entry_point": self.task.entry_point, **parts}
                return render(f"memory_{style}", self.bench.prompts, **values, **facts)

            parts = {"feedback": [feedback], **({"memory": self._memory} if style == "insights" else {})}
            reply = await self._ask_what_fits(replace(self.request("program", number), purpose=style), prompt, parts)
            learnt = read_insights(reply) if style == "insights" else read_summary(reply)
        if learnt is None:
            return False
        if style == "insights":
            self._memory = [cut(learnt, room)]
        else:
            self._memory.append(cut(f"Attempt {number + 1}: {learnt}", room))
            while len("\n\n".join(self._memory)) > room:
                del self._memory[0]
        return True

    async def _ask_what_fits(
        self, request: Request, prompt: Callable[[dict[str, str]], str], parts: dict[str, list[str]]
    ) -> Reply:
        """Halve the parts for as long as they crowd out the reply. Refusals are stored, so a rerun cuts alike."""
        room = sum(len(entry) + 2 for entries in parts.values() for entry in entries) * len(parts)
        if context := self.bench.settings.context_length:
            for_prompt = context - min(request.max_tokens, context // 2)
            bare = len(prompt(dict.fromkeys(parts, " ")))
            room = min(room, max(for_prompt * _CHARACTERS_A_TOKEN - bare, _LEAST_ROOM))
        while True:
            shown = share_out(parts, room)
            asked = replace(request, prompt=prompt(shown))
            reply = await self.bench.ask(asked)
            if reply.missing:
                raise ReplyMissing
            self._tokens += reply.prompt_tokens + reply.reply_tokens
            used = sum(map(len, shown.values()))
            # A program can do without its notes, but notes made from no feedback would be invented.
            can_shrink = used > (_LEAST_ROOM if "feedback" in parts else 0)
            if not can_shrink or not _was_crowded_out(reply, asked, used):
                self.answered += 1
                return reply
            room = used // 2 if used > _LEAST_ROOM else 0


async def _both(first: Awaitable[str], second: Awaitable[str]) -> list[str]:
    """Where one reply is missing the other is still waited for, since it is paid for and the next run needs it."""
    tasks = [asyncio.ensure_future(first), asyncio.ensure_future(second)]
    try:
        return await asyncio.gather(*tasks)
    except ReplyMissing:
        for task in tasks:
            with suppress(ReplyMissing):
                await task
        raise


def _was_crowded_out(reply: Reply, request: Request, added: int) -> bool:
    """The prompt did not fit, or the reply met the end of the context with less room than our additions took."""
    if reply.finish_reason == "length" and reply.reply_tokens < request.max_tokens:
        return reply.reply_tokens < reply.prompt_tokens * added / len(request.prompt) and added > _LEAST_ROOM
    return reply.finish_reason == "context"
