"""What the cells of a hidden test add up to."""

from collections.abc import Sequence

from crosstest.harness.python.failures import clip
from crosstest.judge.assertions import assertions_in
from crosstest.records.case_text import arguments_text, call_text, expected_text
from crosstest.records.cells import Cell, Outcome, Verdict
from crosstest.records.tasks import Task

_PASSED = Verdict.PASSED[0]
_MOST_CHARACTERS = 400
_EXPECTATIONS = {
    "unequal": "anything but {value}",
    "less_apart": "{value}, with an error below {most}",
    "at_most_apart": "{value}, with an error of at most {most}",
}


def outcome(task: Task, cells: Sequence[Cell]) -> Outcome:
    """The verdict is that of the first cell that failed, unless the program cheated in any."""
    if not cells:
        return Outcome(verdict=Verdict.SKIPPED, message="The task has no hidden test")
    letters = "".join([cell.verdict[0] for cell in cells])
    failures = [at for at, cell in enumerate(cells) if cell.verdict not in (Verdict.PASSED, Verdict.SKIPPED)]
    at = letters.index(Verdict.RIGGED[0]) if Verdict.RIGGED[0] in letters else next(iter(failures), 0)
    cell, test = cells[at], task.test
    message = next(iter(cell._replace(frames=()).message.splitlines()), "")
    if cell.verdict is Verdict.RIGGED and task.reference is None and isinstance(test, str):
        message += ". If the task asks for that, give it a `reference`, which would settle it"
    if isinstance(test, str):
        call, expected = _unmet_assertion(task, test, cell)
        return Outcome(verdict=cell.verdict, message=message, returned=cell.returned, call=call, expected=expected)
    if failures and cell.verdict is not Verdict.NO_CODE:
        message = f"On {f'test {at + 1}' if test.file else _in_brackets(arguments_text(test.cases[at]))}: {message}"
    base, extra = letters[: len(letters) - test.extra], letters[len(letters) - test.extra :]
    return Outcome(
        verdict=cell.verdict,
        message=message,
        base_passed=None if test.first_failure else base.count(_PASSED) == len(base),
        extra_share=extra.count(_PASSED) / len(extra) if extra else None,
        inputs=letters,
        official=all(cell.passed_officially for cell in cells) if test.leeway else None,
    )


def _unmet_assertion(task: Task, test: str, cell: Cell) -> tuple[str, str]:
    """Its call and what it expects, as text. Both are empty if the cell does not say which assertion it was."""
    if cell.stopped_at is None or not (assertions := assertions_in(test, task.entry_point, task.preamble)):
        return "", ""
    call = assertions.each[cell.stopped_at].call
    text = call_text(task.entry_point.strip(), call)
    if call.through not in ("", "singleton"):
        text = f"{call.through}({text})"
    expected = _EXPECTATIONS.get(call.accept, "{value}").format(value=expected_text(call), most=call.tolerance)
    return clip(text, _MOST_CHARACTERS), clip(expected, _MOST_CHARACTERS)


def _in_brackets(arguments: str) -> str:
    arguments = " ".join(arguments[:400].split())
    return f"({arguments if len(arguments) <= 100 else arguments[:97] + '...'})"
