"""A call's arguments go into the container, and its result comes out as data, to be compared here.

The program's process is never given the expected value, so it has no way to pass but to send the right one.
"""

import zlib
from dataclasses import replace
from functools import cache

from pydantic import TypeAdapter

from crosstest.errors import TaskError
from crosstest.harness.protocol import Work
from crosstest.harness.python import failures, values
from crosstest.harness.python.orders import Arguments, CallsCase, FunctionOrder
from crosstest.harness.python.outputs import Canon, brief, digest_of
from crosstest.harness.python.reports import SUMMARY
from crosstest.harness.python.values import Opaque, Summary
from crosstest.judge.acceptance import accepts, may_match
from crosstest.judge.attempts import Assertions, Attempt, Send, TimedCase
from crosstest.judge.endings import Ran, ran
from crosstest.judge.leeway import right_result
from crosstest.judge.presets import preset_for
from crosstest.records.cases import Call, CallTest
from crosstest.records.cells import Cell, Verdict
from crosstest.syntax.parsing import entry_names

REFERENCE_SECONDS = 180.0
_LONGEST_SENT = 10_000  # characters, of a result that is not compared with a kept one
_LONGEST_KEPT = 2000  # characters in the `repr` of a reference's result
_FRAMES = 4


def run(send: Send, attempt: Attempt, timed: TimedCase) -> Cell:
    return compared(send, attempt, timed, _make_calls(send, attempt, as_sent(attempt, timed), timed.limit))


def as_sent(attempt: Attempt, timed: TimedCase) -> CallsCase:
    case = timed.case
    calls = [each.call for each in case.each] if isinstance(case, Assertions) else [case]
    given = [Arguments(call.arguments, call.keywords, call.through) for call in calls if isinstance(call, Call)]
    seed = zlib.crc32(given[0].positional.encode(), attempt.seed % 2**32)
    if isinstance(case, Assertions):
        return CallsCase(given, seed, case.in_function, case.one_target, literals=True, imports=case.imports)
    return CallsCase(given, seed, longest=_LONGEST_SENT if isinstance(case, Call) and case.expected is None else None)


def compared(send: Send, attempt: Attempt, timed: TimedCase, run: Ran) -> Cell:
    if isinstance(timed.case, Assertions):
        return _first_failure(timed.case, run)
    assert isinstance(timed.case, Call)
    call, cell = timed.case, run.cell
    if cell.verdict is not Verdict.PASSED:
        return cell._replace(frames=cell.frames[-_FRAMES:])
    if not run.results:
        return _no_result(cell)
    [line, *_] = run.results
    if not timed.hidden:
        cell = _with_output(cell, _value(line))
    if call.expects_nothing:
        return cell._replace(note=line)
    if isinstance(test := attempt.task.test, CallTest) and test.leeway:
        return _by_statement(attempt, test, call, cell, line)
    if _is_expected_text(call, line):
        return cell
    result = _value(line)
    if call.large:
        return _against_large(send, attempt, timed, cell, result)
    return _against(attempt, call, cell, result, values.decode(str(call.expected)))


def with_result(call: Call, note: str) -> Call:
    """The call, expecting what the reference's cell noted. Of a long result only a summary is kept."""
    if note[0] == SUMMARY or len(note) > _LONGEST_KEPT // 2:
        if isinstance(result := _value(note), Summary):
            return replace(call, large=result)
        if '{"int":' in note or len(repr(result)) > _LONGEST_KEPT:
            return replace(call, large=values.summary(result))
    return replace(call, expected=note[1:])


def _make_calls(send: Send, attempt: Attempt, case: CallsCase, limit: float) -> Ran:
    order = FunctionOrder(attempt.task_source, attempt.program, attempt.details, case)
    return ran(send(preset_for(attempt), Work("calls", order, [limit]), b""), [limit])[0]


def _first_failure(test: Assertions, run: Ran) -> Cell:
    """The process went on past a wrong result, so what it did later does not count."""
    cell = run.cell
    for at, ((call, message), line) in enumerate(zip(test.each, run.results, strict=False)):
        if _is_expected_text(call, line):
            continue
        result = _value(line)
        seconds = 0.0 if cell.verdict is Verdict.TIMEOUT else cell.seconds
        try:
            if not accepts(call, result, values.decode(str(call.expected))):
                return Cell(Verdict.FAILED, seconds, message, returned=_brief(result), stopped_at=at)
        except Exception as error:
            return Cell(Verdict.ERROR, seconds, failures.one_line(error, ""), returned=_brief(result), stopped_at=at)
    if len(run.results) >= len(test.each):
        return cell
    if cell.verdict in (Verdict.FAILED, Verdict.ERROR):  # how far a slow or dying program got can vary from run to run
        return cell._replace(stopped_at=len(run.results))
    return _no_result(cell) if cell.verdict is Verdict.PASSED else cell


def _against(attempt: Attempt, call: Call, cell: Cell, result: object, expected: object) -> Cell:
    """An error in comparing, as with a result of the wrong type, is the program's."""
    try:
        if accepts(call, result, expected):
            return cell
    except Exception as error:
        return _failed(attempt, call, cell, result, error)
    return _wrong(attempt, call, cell, result, values.shown(expected))


def _by_statement(attempt: Attempt, test: CallTest, call: Call, cell: Cell, line: str) -> Cell:
    """The statement gives the verdict. A program that both it and the grader's rule fail keeps that rule's message."""
    assert test.leeway
    if not test.wrapped and _is_expected_text(call, line):
        return cell
    result, expected = _value(line), values.decode(str(call.expected))
    official = _against(attempt, call, cell, result, expected)
    readings = [expected[0]] if test.wrapped else [expected]
    if call.accept == "apps" and not test.wrapped and isinstance(expected, list) and len(expected) == 1:
        readings += expected
    try:
        right = any(right_result(result, each, test.leeway) for each in readings)
    except Exception:  # as with an array, which is neither equal nor unequal
        right = False
    if right == (official.verdict is Verdict.PASSED):
        return official
    judged = cell if right else _wrong(attempt, call, cell, result, values.shown(readings[0]))
    return judged._replace(disputed=True)


def _against_large(send: Send, attempt: Attempt, timed: TimedCase, cell: Cell, result: object) -> Cell:
    """Equal digests settle it, and so do lengths that differ. Otherwise both results are fetched whole."""
    call = timed.case
    assert isinstance(call, Call) and call.large
    summary = result if isinstance(result, Summary) else values.summary(result)
    if summary.digest is not None and summary.digest == call.large.digest:
        return cell
    if not may_match(call, summary, call.large):
        return _wrong(attempt, call, cell, result, call.large.shown)
    whole = as_sent(attempt, timed)._replace(longest=None)
    if isinstance(result, Summary):
        again = _make_calls(send, attempt, whole, timed.limit)
        if again.cell.verdict is not Verdict.PASSED or not again.results:
            return _no_result(cell) if again.cell.verdict is Verdict.PASSED else again.cell
        result = _value(again.results[0])
    task = attempt.task
    reference = _make_calls(send, Attempt(task, task.reference or "", attempt.seed), whole, REFERENCE_SECONDS)
    if reference.cell.verdict is not Verdict.PASSED:
        raise TaskError(f"The reference of {task.task_id} no longer runs: {reference.cell.message}")
    return _against(attempt, call, cell, result, _value(reference.results[0]))


def _wrong(attempt: Attempt, call: Call, cell: Cell, result: object, expected: str) -> Cell:
    as_compared = list(result) if type(result) is tuple and call.accept in ("livecodebench", "apps") else result
    shown = result.shown if isinstance(result, Summary) else values.shown(as_compared)
    return _failed(attempt, call, cell, result, AssertionError(f"returned {shown}, expected {expected}"))


def _failed(attempt: Attempt, call: Call, cell: Cell, result: object, error: Exception) -> Cell:
    verdict = Verdict.FAILED if isinstance(error, AssertionError) else Verdict.ERROR
    if not attempt.details:
        return cell._replace(verdict=verdict, reason=failures.one_line(error, ""))
    root, name = entry_names(attempt.task.entry_point)
    arguments = ", ".join(map(failures.show, values.decode(call.arguments)))
    shown = result.shown if isinstance(result, Summary) else failures.show(result)
    last_call = f"The last call, {root if root == name else 'with '}({arguments}), returned {shown}"
    return cell._replace(verdict=verdict, reason=failures.traceback(error, {}, last_call)[1])


def _is_expected_text(call: Call, line: str) -> bool:
    """Equal texts are equal values, unless they hold something that is not equal to itself."""
    reflexive = call.accept in ("equal", "identical", "evalplus", "livecodebench", "apps")
    return reflexive and line[1:] == call.expected and "NaN" not in line and '{"object":' not in line


def _value(line: str) -> object:
    try:
        value = values.decode(line[1:])
        return _summaries().validate_python(value) if line[0] == SUMMARY else value
    except Exception:  # the program wrote the line itself
        return Opaque("unreadable value")


def _with_output(cell: Cell, result: object) -> Cell:
    """As a source case that made the same call would have it."""
    if isinstance(result, Summary):
        return cell._replace(output=result.digest and result.digest[:16], returned=result.shown)
    text = None if isinstance(result, Opaque) else Canon().of(result)
    return cell._replace(output=text and digest_of(text), returned=_brief(result))


def _brief(result: object) -> str:
    return (
        result.shown if isinstance(result, Summary) else repr(result) if isinstance(result, Opaque) else brief(result)
    )


def _no_result(cell: Cell) -> Cell:
    return Cell(Verdict.CRASHED, cell.seconds, "The process ended before the call returned")


@cache
def _summaries() -> TypeAdapter[Summary]:
    return TypeAdapter(Summary)
