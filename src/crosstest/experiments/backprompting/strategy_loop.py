"""One trajectory of a strategy: an async generator that yields a program each round."""

import inspect
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from crosstest.errors import InputError
from crosstest.experiments.backprompting import strategies
from crosstest.experiments.backprompting.loop import Play, ReplyMissing
from crosstest.experiments.backprompting.records import Round
from crosstest.experiments.backprompting.settings import Arm
from crosstest.experiments.backprompting.strategy_arguments import (
    CallLog,
    CallRecord,
    Interrupted,
    StrategyModel,
    StrategySandbox,
    StrategyTask,
)
from crosstest.system.user_code import load_function, place_of

Strategy = Callable[[StrategyTask, StrategyModel, StrategySandbox], Any]


def load_strategy(arm: Arm) -> Strategy:
    """This runs the file of a user's own."""
    name = arm.strategy_name
    strategy: Strategy = load_function(arm.file, name) if arm.file else getattr(strategies, name)
    try:
        inspect.signature(strategy).bind("task", "model", "sandbox")
        fits = inspect.isasyncgenfunction(inspect.unwrap(strategy))
    except (TypeError, ValueError):
        fits = False
    if not fits:
        raise InputError(
            f"{arm.file}:{_first_line(strategy)}: {name} is no strategy. Write it as "
            f"`async def {name}(task, model, sandbox)`, and `yield` a program each round."
        )
    return strategy


@dataclass(eq=False, kw_only=True)
class StrategyLoop(Play):
    strategy: Strategy
    finished: bool = False

    @property
    def requests_left(self) -> int:
        """How many requests a user's strategy makes is known only once it has made them."""
        return 0 if self.finished else max(1, super().requests_left)

    async def rounds(self) -> AsyncIterator[Round]:
        """A missing reply ends the trajectory at its last whole round, since all later prompts may depend on it."""
        log = CallLog()
        steps = self.strategy(StrategyTask.of(self), StrategyModel(self, log), StrategySandbox(self, log))
        try:
            with suppress(ReplyMissing):
                for _ in range(self.bench.backprompting.rounds):
                    program = await self._next_program(steps, log)
                    yield self._add_round(program, await log.end_round(), log)
                self.finished = True
        finally:
            log.close()
            try:
                with suppress(Interrupted):
                    await steps.aclose()
            except Exception as error:
                if self.finished:
                    raise self._mistake(error) from None

    async def _next_program(self, steps: AsyncGenerator[object, None], log: CallLog) -> str:
        """A strategy that has ended keeps its last program, or the later rounds would score only the harder tasks."""
        try:
            program = await anext(steps)
        except StopAsyncIteration:
            if self.programs:
                return self.programs[-1]
            await log.end_round()
            raise self._complaint(_first_line(self.strategy), "ended before it yielded a program") from None
        except (Exception, SystemExit, Interrupted, BaseExceptionGroup) as error:
            await log.end_round()  # raises the cause, if that was not the strategy's own doing
            raise self._mistake(error) from None
        if not isinstance(program, str):
            await log.end_round()
            line = getattr(getattr(steps, "ag_frame", None), "f_lineno", 1)
            raise self._complaint(line, f"yielded {program!r:.60}, and not a program's text")
        return program

    def _add_round(self, program: str, calls: list[CallRecord], log: CallLog) -> Round:
        reply = log.programs.get(program)
        self.programs.append(program)
        self.suites.append([case for call in calls for case in call.cases])
        self.logprobs.append(reply.logprob if reply else None)
        return Round(
            program_reply=reply.text if reply else program,
            suite_reply="",
            feedback="",
            memory="",
            tokens=sum(call.tokens for call in calls),
            steps=[step for call in calls for step in call.steps],
        )

    def _mistake(self, error: BaseException) -> BaseException:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if self.arm.file is None:
            return error
        line = place_of(error, self.arm.file).rpartition(":")[2]
        return self._complaint(line, f"raised {type(error).__name__}: {error}")

    def _complaint(self, line: int | str, what: str) -> InputError:
        return InputError(
            f"{self.arm.file}:{line}: {self.arm.strategy_name} {what}, on the task {self.task.task_id}. "
            "Correct the function. The replies so far are stored."
        )


def _first_line(function: object) -> int:
    return getattr(getattr(function, "__code__", None), "co_firstlineno", 1)
