"""A suite as cases that each stand alone. docs/samples.md gives the rules."""

import ast
import re
from collections.abc import Iterator

from crosstest.extraction import scripts
from crosstest.extraction.answers import blocks, final_answer, reasoning_markers
from crosstest.extraction.continuations import asserts
from crosstest.extraction.copies import is_fixture, without_copies
from crosstest.extraction.dependencies import RUNS_A_DEMONSTRATION
from crosstest.extraction.setups import Setups
from crosstest.extraction.statements import Statement, header_and_body, statements
from crosstest.records.cases import SuiteCase
from crosstest.records.replies import Form, Reply
from crosstest.records.tasks import Task
from crosstest.syntax.outline import FUNCTIONS
from crosstest.syntax.parsing import (
    bare_lines,
    collector_paused,
    compiles,
    entry_names,
    is_code,
    parse,
    shift,
    with_unix_line_ends,
)
from crosstest.system.rows import well_formed

# Each case repeats its set-up, so a suite's cases could otherwise grow with the square of its length.
MOST_CHARACTERS = 250_000

_ASSERTS = re.compile(r"\bassert|\braises\(|\braise AssertionError|\.fail\(")
_MAIN_GUARD = re.compile(r"""^if +__name__ *== *["']__main__["'] *:[ \t]*(?:#.*)?\n""", re.MULTILINE)


def whole_lines(reply: Reply) -> str:
    """A reply without a last line that was cut short, since `assert f(4) == 1` may be the start of `== 16`."""
    if reply.finish_reason not in ("length", "repetition"):
        return reply.text
    whole, _, last = reply.text.rpartition("\n")
    # If the reasoning ends in that line, all the rest is a draft.
    return "" if reasoning_markers(last)[:1] in (["close"], ["final"]) else whole


def extract_suite(task: Task, text: str, form: Form) -> list[SuiteCase]:
    """The cases in a reply, each with its own set-up. Cases that do not compile are left out."""
    if task.kind == "script":
        return [*scripts.cases(well_formed(f"assert {text}" if form == "continuation" else text))]
    return [*source_cases(task, text, form)]


def source_cases(task: Task, text: str, form: Form) -> list[str]:
    text = well_formed(text)
    if form == "continuation":
        return asserts(text, entry_names(task.entry_point)[1])
    text = with_unix_line_ends(text).removeprefix("\ufeff")
    if parse(text):
        return _cases(task, [text])
    found = blocks(final_answer(text))
    return _cases(task, [block.text for block in found if not block.foreign]) or _cases(
        task, [block.text for block in found if block.foreign]
    )


@collector_paused()
def _cases(task: Task, texts: list[str]) -> list[str]:
    suite = _without_runners(_suite(task, texts))
    checkers = {s.defines for s in suite if isinstance(s.node, FUNCTIONS) and not _is_test(s) and _asserts(s)}
    suite += _missing_calls(task, suite, checkers)
    positions = {
        position
        for position, s in enumerate(suite)
        if _is_test(s) or (not s.defines and (_asserts(s) or _calls(s, checkers)))
    }
    setups = Setups(task, suite, positions)
    cases: list[str] = []
    size = 0
    for position in sorted(positions):
        for case in _one_test_each(suite[position]):
            source = "\n".join([*filter(None, setups.before(case, position)), _trimmed(case.source)])
            size += len(source)
            if size > MOST_CHARACTERS + len(source) * (not cases):
                return cases
            if compiles(source):
                cases.append(source)
    return cases


def _suite(task: Task, texts: list[str]) -> list[Statement]:
    """The sound statements of all blocks. A test that a later block defines again is a draft."""
    found = [
        (number, kept)
        for number, text in enumerate(texts)
        for statement in statements(text)
        for part in _unwrapped(statement)
        for kept in without_copies(task, part)
    ]
    last = {s.defines: number for number, s in found if _is_test(s)}
    suite = [s for number, s in found if last.get(s.defines, number) == number]
    # pytest would take the parameters of such a helper for fixtures.
    called = {name for s in suite for name in s.names.uses} if last else set()
    helpers = {s.defines for s in suite if s.defines in called and _is_test(s) and _has_plain_parameters(s)}
    if not helpers:
        return suite
    return [
        renamed
        for s in suite
        for renamed in statements(re.sub(r"\w+", lambda word: "_" * (word[0] in helpers) + word[0], s.source))
    ]


def _without_runners(suite: list[Statement]) -> list[Statement]:
    """Leave out what gathers tests and runs them, since the sandbox does that."""
    gathered = {s.defines for s in suite if _is_test(s)}
    kept = []
    for statement in suite:
        runs = not statement.defines and not _asserts(statement) and RUNS_A_DEMONSTRATION.search(statement.source)
        if not _is_test(statement) and (runs or not gathered.isdisjoint(statement.names.uses)):
            gathered |= statement.names.binds
        else:
            kept.append(statement)
    return kept


def _unwrapped(statement: Statement) -> list[Statement]:
    """What a main guard holds, and what is sound in a broken test."""
    if not statement.defines and (guard := _MAIN_GUARD.search(statement.source)):
        return [inner for inner in statements(shift(statement.source[guard.end() :])) if inner.nodes]
    if statement.broken:
        return [repaired] if (repaired := _repaired(statement)) else []
    return [statement] if statement.nodes else []


def _repaired(statement: Statement, nested: bool = False) -> Statement | None:
    if not statement.defines:
        return None
    header, body = header_and_body(statement)
    is_class = bool(re.search(r"(?m)^class\b", header))
    if not is_class and not statement.defines.startswith("test"):
        return None
    kept = []
    for part in body:
        if part.nodes:
            kept.append(part)
        elif is_class and not nested:
            kept += filter(None, [_repaired(part, nested=True)])
        elif not _asserts(part):
            break  # what follows may depend on it
    if not any(map(_asserts, kept)):
        return None
    source = header + "\n".join(shift(part.source, "    ") for part in kept)
    tree = parse(source)
    return Statement(source, tree.body) if tree else None


def _asserts(statement: Statement) -> bool:
    return bool(_ASSERTS.search(statement.source) and _ASSERTS.search("\n".join(bare_lines(statement.source)))) and (
        not isinstance(statement.node, ast.Import | ast.ImportFrom | ast.Assign)
    )


def _calls(statement: Statement, checkers: set[str | None]) -> bool:
    return not isinstance(statement.node, ast.Assign) and not checkers.isdisjoint(statement.names.uses)


def _is_test(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.ClassDef):
        collected = node.name.startswith("Test") or "TestCase" in statement.source.partition("def ")[0]
        return (collected or bool(node.bases)) and any(map(_is_test_function, node.body))
    return _is_test_function(node) and not is_fixture(statement)


def _is_test_function(node: ast.stmt | None) -> bool:
    return isinstance(node, FUNCTIONS) and node.name.startswith("test")


def _has_plain_parameters(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, FUNCTIONS) and bool(node.args.args) and not node.decorator_list


def _missing_calls(task: Task, suite: list[Statement], checkers: set[str | None]) -> list[Statement]:
    """Calls of `def check(candidate)` and its like, where the suite makes none."""
    used = {name for statement in suite for name in statement.names.uses}
    calls = []
    for node in (statement.node for statement in suite if statement.defines in checkers - used):
        parameters = [parameter.arg for parameter in node.args.args] if isinstance(node, ast.FunctionDef) else None
        if isinstance(node, ast.FunctionDef) and parameters in ([], ["candidate"]):
            calls += statements(f"{node.name}({task.entry_point if parameters else ''})")
    return calls


def _one_test_each(statement: Statement) -> Iterator[Statement]:
    """A class once for each of its tests, with its other members."""
    node = statement.node
    if not isinstance(node, ast.ClassDef):
        yield statement
        return
    header, members = header_and_body(statement)
    tests = [member for member in members if _is_test(member)]
    if len(tests) < 2:
        yield statement
        return
    shared = [shift(member.source.strip("\n"), "    ") for member in members if not _is_test(member)]
    for test in tests:
        source = header + "\n".join([*shared, shift(test.source.strip("\n"), "    ")])
        if tree := parse(source):
            yield Statement(source, tree.body)


def _trimmed(source: str) -> str:
    """Without the comments before it, so that equal cases have equal text."""
    lines = source.split("\n")
    return "\n".join(lines[next((n for n, line in enumerate(lines) if is_code(line)), 0) :]).rstrip()
