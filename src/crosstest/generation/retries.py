"""How often a request is tried, and whether one that keeps failing is missing or stops the job."""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable
from itertools import count

from crosstest.errors import InputError, JobError
from crosstest.generation.pacing import Pacer
from crosstest.generation.refusals import TryAgain, Unanswered, Unclear
from crosstest.records.replies import MISSING, Reply

FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0
TRIES = 12  # about six minutes of waiting
TRIES_WHILE_OTHERS_GET_THROUGH = 8  # about a minute
TRIES_IF_UNCLEAR = 6
TRIES_IF_NEVER_REACHED = 4
TRIES_FOR_A_FAILING_PROMPT = 3  # when another sample of it has just used up all of its own
PROMPTS_IN_AN_OUTAGE = 3  # more than one task has
PATIENCE = 900.0  # seconds in which no request at all succeeded

log = logging.getLogger(__name__)


class Retrier:
    """`post_mortem` is for a server of our own: it raises if the server has died, and else gives its last log lines."""

    def __init__(self, name: str, pacer: Pacer, post_mortem: Callable[[], str], *, reached: bool) -> None:
        self.reached = reached  # whether the server has ever answered
        self.successes = 0
        self._name, self._pacer, self._post_mortem = name, pacer, post_mortem
        self._last_success = time.monotonic()
        self._last_warning = float("-inf")
        self._failing: set[str] = set()  # prompts whose latest request stayed missing
        self._outage: set[str] = set()  # prompts that failed every try while nothing got through

    async def send(self, prompt: str, attempt: Callable[[], Awaitable[Reply]]) -> Reply:
        faults, successes_before = 0, self.successes
        for tries in count(1):
            try:
                reply = await attempt()
                break
            except TryAgain as raised:
                problem = raised
            last_lines = self._post_mortem()
            error = JobError(
                f"{self._name} failed {tries} times in a row: {problem}. "
                f"Finished replies are kept; run again to continue.{last_lines}"
            )
            if problem.rate_limit:  # it is no fault while other requests get through
                if max(self._silence, problem.wait) > PATIENCE:
                    raise error
                self._warn(problem)
                self._pacer.refused(problem.wait)
                continue
            faults += 1
            if faults == 1:
                successes_before = self.successes
            host_works = self.successes > successes_before
            if faults >= self._most_tries(prompt, problem, host_works):
                raise self._giving_up(prompt, problem, host_works, error)
            self._warn(problem)
            backoff = min(FIRST_WAIT * 2 ** (faults - 1), LONGEST_WAIT) * random.uniform(0.75, 1.25)
            await asyncio.sleep(max(backoff, min(problem.wait, PATIENCE)))
        self.successes, self._last_success = self.successes + 1, time.monotonic()
        self._failing.discard(prompt)
        self._outage.clear()
        return reply

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._last_success

    def _most_tries(self, prompt: str, problem: TryAgain, host_works: bool) -> int:
        if not self.reached:
            return TRIES_IF_NEVER_REACHED
        if problem.unreachable:
            return TRIES
        if prompt in self._failing:
            return TRIES_FOR_A_FAILING_PROMPT
        if isinstance(problem, Unclear):
            return TRIES_IF_UNCLEAR
        return TRIES_WHILE_OTHERS_GET_THROUGH if host_works else TRIES

    def _giving_up(self, prompt: str, problem: TryAgain, host_works: bool, error: JobError) -> Exception:
        if not self.reached:
            return JobError(f"{self._name} cannot be reached: {problem}. Check `url`, and that the server is running.")
        self._failing.add(prompt)
        if isinstance(problem, Unclear):
            return Unanswered(InputError(problem.mistake) if problem.mistake else error, MISSING, str(problem))
        if not host_works:
            self._outage.add(prompt)
        # A rerun asks only for what failed before, so a job in which nothing has got through needs more proof.
        down = len(self._outage) >= PROMPTS_IN_AN_OUTAGE and (self.successes or self._silence > PATIENCE)
        return error if down or problem.unreachable else Unanswered(error, MISSING, str(problem))

    def _warn(self, problem: TryAgain) -> None:
        if self.reached and time.monotonic() - self._last_warning > LONGEST_WAIT:
            self._last_warning = time.monotonic()
            log.warning("%s: %s. Trying again.", self._name, problem)
