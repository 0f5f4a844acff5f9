"""The pieces that `crosstest show` prints: a matrix, a program in full, headings and blocks of text."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from crosstest.display.console import plain, text_table
from crosstest.display.text import clipped, visible
from crosstest.records.audits import Closeup, Run
from crosstest.records.cells import BY_LETTER, Matrix, Verdict

_MOST_LETTERS = 60  # of a row of the heat map
_MOST_CASES = 30  # listed in an overview
_STYLES = {Verdict.PASSED: "blue", Verdict.FAILED: "yellow", Verdict.SKIPPED: "dim", Verdict.NO_CODE: "dim"}


def overview(run: Run) -> Iterator[RenderableType]:
    matrix, noun = run.matrix, run.noun
    table = text_table(noun, "hidden test", "passes", "a letter a case")
    if matrix.reference:
        table.add_row("reference", "", *_row(matrix.reference))
    for row, (outcome, letters) in enumerate(zip(matrix.hidden, matrix.verdicts, strict=True)):
        table.add_row(str(_number(run, row)), _verdict(outcome.verdict), *_row(letters))
    yield table
    if used := sorted(set("".join(matrix.verdicts))):
        yield Text(", ".join(f"{letter}: {BY_LETTER[letter]}" for letter in used) + "\n", "dim")
    choices = text_table("selector", "correct", f"{noun}s that tie for its best score")
    for name, rows in run.choices.items():
        numbers = ", ".join(str(_number(run, row)) for row in rows[:10]) + (", ..." if len(rows) > 10 else "")
        correct = sum(matrix.hidden[row].passed for row in rows)
        choices.add_row(name, f"{correct} of {len(rows)}", "all" if len(rows) == len(matrix.programs) > 1 else numbers)
    yield choices


def listed_cases(matrix: Matrix) -> Iterator[RenderableType]:
    if matrix.cases:
        yield Text(f"\nCases, {min(_MOST_CASES, len(matrix.cases))} of {len(matrix.cases)}", "bold")
        for column, case in enumerate(matrix.case_texts[:_MOST_CASES]):
            yield Text(f"{column:>3} ", "dim") + plain(clipped(case.strip(), 600).replace("\n", "\n    "))


def closeup(run: Run, program: Closeup) -> Iterator[RenderableType]:
    row, reply = program.row, program.reply
    outcome, letters = run.matrix.hidden[row], run.matrix.verdicts[row]
    yield heading(f"{run.noun.capitalize()} {_number(run, row)}")
    if reply.reasoning:
        yield from block("Reasoning", reply.reasoning)
    yield from block(
        "Reply" + ("" if reply.finish_reason == "stop" else f", ended by: {reply.finish_reason}"), reply.text
    )
    yield from block("Extracted program", run.matrix.programs[row])
    yield Text.assemble(("Hidden test: ", "bold"), _verdict(outcome.verdict))
    if outcome.message and not any(failure.traceback for failure in program.failures if not failure.source):
        yield indented(outcome.message)
    if outcome.official not in (None, outcome.passed):
        yield Text(f"The benchmark's own grader would {'pass' if outcome.official else 'fail'} it.")
    if outcome.extra_share is not None:
        share = f"{'at least ' * outcome.cut_short}{outcome.extra_share:.1%}"
        yield Text(f"Base inputs {'pass' if outcome.base_passed else 'fail'}; {share} of the extra pass.")
    if letters:
        yield Text.assemble(("Generated cases: ", "bold"), f"{letters.count('p')} of {len(letters)} passed")
    if chosen_by := [name for name, rows in run.choices.items() if row in rows and name != "random"]:
        yield Text.assemble(("Among the top scorers of: ", "bold"), ", ".join(chosen_by))
    for failure in program.failures:
        if failure.source or failure.traceback:
            yield Text.assemble((f"\nOn {failure.place}: ", "bold"), _verdict(failure.verdict))
        # A short case is quoted in its own traceback.
        source = (
            ""
            if failure.source.strip() in failure.traceback
            else failure.source
            if failure.returned
            else clipped(failure.source, 2000)
        )
        for text, style in ((source, ""), (failure.traceback, "red")):
            if text:
                yield indented(text, style)
        if failure.returned:
            yield from block("Returned", failure.returned)


def _number(run: Run, row: int) -> int:
    return run.number + row


def _row(letters: str) -> tuple[str, Text]:
    more = Text("..." if len(letters) > _MOST_LETTERS else "")
    return f"{letters.count('p')}/{len(letters)}", coloured(letters[:_MOST_LETTERS]) + more


def coloured(letters: str) -> Text:
    return Text.assemble(*((letter, _STYLES.get(BY_LETTER[letter], "red")) for letter in letters))


def _verdict(verdict: Verdict) -> Text:
    return Text(verdict.value, _STYLES.get(verdict, "red"))


def heading(title: str, line: str = "-") -> Text:
    return plain(f"\n{line * 3} {title} ".ljust(73, line), "bold")


def block(title: str, text: str) -> Iterator[Text]:
    yield plain(title, "bold")
    yield indented(text) if text.strip() else Text("    (none)", "dim")


def indented(text: str, style: str = "") -> Text:
    """The indent keeps a model's text from passing for one of our own lines."""
    return Text("    " + visible(text).strip("\n").replace("\n", "\n    "), style)
