"""A script is given its input alone. What it printed comes out of the container, to be compared here."""

import reprlib
import zlib

from crosstest.errors import TaskError
from crosstest.harness.protocol import Work
from crosstest.harness.python.orders import ScriptOrder
from crosstest.harness.python.outputs import brief
from crosstest.judge import compiled, sources
from crosstest.judge.attempts import Attempt, Send, TimedCase
from crosstest.judge.comparisons import canonical, grader_accepts, same_output
from crosstest.judge.endings import ran
from crosstest.judge.leeway import right_output
from crosstest.judge.presets import preset_for
from crosstest.judge.trees import text_key
from crosstest.records.cases import InputOutput, ScriptTest, Source
from crosstest.records.cells import Cell, Verdict
from crosstest.records.tasks import Task

SPARE_OUTPUT = 16 << 20  # bytes that a script may print beyond twice what is expected
CHECKER_SECONDS = 60.0
_NOTE_CHARACTERS = 100_000
_short = reprlib.Repr()
_short.maxstring = 160


def run(send: Send, attempt: Attempt, timed: TimedCase) -> Cell:
    case, task, rules = timed.case, attempt.task, attempt.task.test
    assert isinstance(case, InputOutput) and isinstance(rules, ScriptTest)
    cell, printed = _printed(send, attempt, case, timed.limit, any_exit=rules.comparison in ("livecodebench", "apps"))
    if cell.verdict is not Verdict.PASSED:
        return cell
    if not timed.hidden:
        tokens = canonical(printed)
        cell = cell._replace(returned=brief(printed), output=text_key(tokens)[:16] if tokens else None)
    if case.output is None:
        return cell._replace(note=repr(printed[:_NOTE_CHARACTERS]))
    if uses_checker(task, timed):
        right = _checker_accepts(send, task, rules.checker, case, printed)
    elif rules.leeway:
        right = right_output(printed, case.output, rules.comparison, rules.leeway)
        if timed.hidden:
            cell = cell._replace(disputed=right != grader_accepts(printed, case.output, rules.comparison))
    else:
        right = same_output(printed, case.output, rules.comparison, rules.tolerance)
    if right:
        return cell
    reason = f"It printed {_short.repr(printed)}, and {_short.repr(case.output)} is expected"
    return cell._replace(verdict=Verdict.FAILED, reason=reason)


def uses_checker(task: Task, timed: TimedCase) -> bool:
    """A checker is part of the hidden test, so it has no say on a generated case."""
    if not (isinstance(task.test, ScriptTest) and task.test.checker and isinstance(timed.case, InputOutput)):
        return False
    return timed.hidden or timed.case in task.public


def _printed(send: Send, attempt: Attempt, case: InputOutput, limit: float, any_exit: bool) -> tuple[Cell, str]:
    """The cell is `passed` if the script came to a normal end."""
    stdin = case.input.encode(errors="replace")
    most = 2 * len((case.output or "").encode(errors="replace")) + SPARE_OUTPUT
    most += -most % (1 << 20)  # a script can read this limit, so it must not tell the length of the answer
    if attempt.task.language == "python":
        cell, printed = _run_python(send, attempt, stdin, limit, most, any_exit)
    else:
        cell, printed = compiled.run(send, attempt, stdin, limit, most)
    if len(printed) >= most:
        return Cell(Verdict.FAILED, cell.seconds, f"It printed over {most:,} bytes, and was cut off"), ""
    return cell, printed.decode(errors="replace")


def _run_python(
    send: Send, attempt: Attempt, stdin: bytes, limit: float, most: int, any_exit: bool
) -> tuple[Cell, bytes]:
    seed = zlib.crc32(stdin, attempt.seed % 2**32)
    order = ScriptOrder(attempt.task_source.preamble, attempt.program, attempt.details, seed, most, any_exit)
    answer = send(preset_for(attempt), Work("script", order, [limit], len(stdin)), stdin)
    cell, _, reported = ran(answer, [limit])[0]
    exited = not reported and (answer.ending.how, answer.ending.status) == ("exit", 0)
    if exited and cell.verdict is Verdict.CRASHED:  # a script may end with os._exit
        cell = Cell(Verdict.PASSED, cell.seconds)
    return cell, answer.output


def _checker_accepts(send: Send, task: Task, checker: str, case: InputOutput, printed: str) -> bool:
    """In a container that no script runs in. A checker that raises an error on some output has refused it."""
    test = f"assert check({case.input!r}, {printed!r}, {case.output!r})"
    fields = {"entry_point": "check", "test": test, "guarded": False, "preamble": "", "after_preamble": ""}
    attempt = Attempt(task.in_python().model_copy(update=fields), checker)
    verdict = sources.run(send, attempt, TimedCase(Source(test), CHECKER_SECONDS, hidden=True)).verdict
    if verdict not in (Verdict.PASSED, Verdict.FAILED, Verdict.ERROR):
        raise TaskError(f"The checker of {task.task_id} ran out of time or memory, or crashed. Correct it.")
    return verdict is Verdict.PASSED
