"""One process's threads and containers, and the steps from a reply to its result."""

import threading
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

from crosstest.errors import InputError, JobError, TaskError
from crosstest.extraction.programs import extract_program
from crosstest.extraction.reasoning import without_drafts
from crosstest.judge.case_lists import is_protected
from crosstest.judge.runner import Runner, outcome
from crosstest.library.results import JudgeResult
from crosstest.library.tasks import CheckedTasks, GivenTask
from crosstest.records.replies import Reply, Sample
from crosstest.records.tasks import Task
from crosstest.sandbox.settings import Execution

# These threads read tasks and replies, and then wait for the runner's. Several may be waiting for one task's check.
_THREADS_A_WORKER = 4
_STOPPED = "The judge was closed or interrupted before this reply was judged."


class Workers:
    def __init__(self, execution: Execution, count: int) -> None:
        self._runner = Runner(None, execution, count)
        self._tasks = CheckedTasks(self._runner, execution)
        self._threads = ThreadPoolExecutor(_THREADS_A_WORKER * count, "judge")
        self._lock = threading.Lock()
        self.stopped = False

    def submit(self, task: GivenTask, reply: str) -> Future[JudgeResult]:
        with self._lock:
            if self.stopped:
                raise JobError(_STOPPED)
            # The caller may change its row while this one waits.
            return self._threads.submit(self.judge, task.copy() if isinstance(task, dict) else task, reply)

    def judge(self, given: GivenTask, reply: str) -> JudgeResult:
        try:
            if self.stopped:
                raise JobError(_STOPPED)
            return self._result(self._tasks.get(given), reply)
        except InputError as error:
            return JudgeResult(None, None, str(error), readable=False)
        except TaskError as error:
            return JudgeResult(None, None, str(error))
        except (CancelledError, RuntimeError):
            if self.stopped:
                raise JobError(_STOPPED) from None
            raise

    def stop(self) -> None:
        """Kill the containers. What was under way or waiting raises JobError."""
        with self._lock:
            if self.stopped:
                return
            self.stopped = True
        self._runner.__exit__(CancelledError)
        self._threads.shutdown()

    def _result(self, task: Task, reply: str) -> JudgeResult:
        if task.left_out:
            return JudgeResult(None, None, f"{task.task_id} is left out. {task.left_out}")
        if not isinstance(reply, str):
            raise InputError(f"{task.task_id}: a reply is text, and not {reply!r:.60}.")
        program = _program_in(reply, task)
        found = outcome(task, self._runner.hidden(task, program).result())
        return JudgeResult(found.passed, found.verdict.value, found.message, program, is_protected(task))


def _program_in(text: str, task: Task) -> str:
    """As `crosstest eval` finds it in a row's `completion`."""
    given = Sample(task_id=task.task_id, kind="program", seed=0, index=0, form="completion", reply=Reply(text=text))
    [sample] = without_drafts(lambda: [given])
    return extract_program(task, sample.reply.text, sample.form)
