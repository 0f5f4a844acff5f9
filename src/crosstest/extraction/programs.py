"""The program that a reply finally offers. docs/samples.md gives the rules."""

import ast
import re
from collections.abc import Iterator

from crosstest.extraction import bodies, compiled, scripts
from crosstest.extraction.answers import Block, between_markers, blocks, final_answer
from crosstest.extraction.continuations import cut
from crosstest.extraction.dependencies import assemble, is_standard, is_stub, needed_from, preamble_statements
from crosstest.extraction.statements import Statement, header_and_body, join, one_statement, statements
from crosstest.records.replies import Form
from crosstest.records.tasks import Task
from crosstest.syntax.outline import DEFINITIONS, FUNCTIONS
from crosstest.syntax.parsing import collector_paused, compiles, entry_names, parse, shift
from crosstest.system.rows import well_formed

_ALTERNATIVE = re.compile(r"alternativ|another (?:way|approach|option)|(?:can|could) also", re.IGNORECASE)
_INLINE_CODE = re.compile(r"`([^`]+)`")


@collector_paused()
def extract_program(task: Task, text: str, form: Form) -> str:
    """A whole module, or "" if the text offers none. Broken code is returned broken, and fails as such."""
    text = well_formed(text)
    if task.language != "python":
        return compiled.program(text, form, task.language)
    if task.kind == "script":
        return scripts.program(text, form)
    if form == "continuation":
        return task.head + cut(text) + task.tail
    if task.may_be_method and "class Solution" in text and (program := _from_a_method(task, text, form)):
        return program
    if between_markers(text) is text and (whole := _as_it_is(task, text, form)) is not None:
        return whole
    answer = between_markers(final_answer(text))
    if answer != text and (whole := _as_it_is(task, answer, form)) is not None:
        return whole
    found = blocks(answer)
    readings = []
    for reading in _readings(task, answer, found):
        readings.append([statements(text) for text in reading])
        if program := _implementation(task, readings[-1], answer):
            return program
    python, _, inline, *_ = readings
    if program := bodies.last_body(task, python) or bodies.last_body(task, inline if bodies.has_gap(task) else []):
        return program
    # A stub, or a function under another name, is still what the model offered.
    return next((assemble(task, [block], 0) for block in reversed(python) if any(s.defines for s in block)), "")


def standalone(task: Task, code: str) -> str:
    """The program with what it borrows from the task's preamble, for tools that run no preamble."""
    if not task.preamble or not task.entry_point.isidentifier() or (task.head and code.startswith(task.head)):
        return code
    if parse(code) is None:
        return code
    own = statements(code)
    borrowed = needed_from(list(preamble_statements(task.preamble)), own)
    if not borrowed:
        return code
    first = max((n + 1 for n, s in enumerate(own) if getattr(s.node, "module", "") == "__future__"), default=0)
    return (join(own[:first]) if first else "") + join(borrowed) + "\n\n" + join(own[first:])


def _from_a_method(task: Task, text: str, form: Form) -> str | None:
    """A program that has the entry point only as a method, with a last line that gives it its plain name."""
    name, method = task.entry_point, f"Solution().{task.entry_point}"
    as_method = task.model_copy(update={"entry_point": method, "head": "", "may_be_method": False})
    found = statements(program := extract_program(as_method, text, form))
    if any(name in s.names.binds for s in found) or not any(_implements(s, "Solution", name) for s in found):
        return None
    return f"{program.rstrip()}\n\n\n{name} = {method}\n"


def _as_it_is(task: Task, text: str, form: Form) -> str | None:
    """The text, or the text after the task's head, if that is valid Python that offers some code."""
    root, _ = entry_names(task.entry_point)
    defines = re.search(rf"^(?:(?:async +)?def|class) +{root}\b|^{root} *[:=]", text, re.MULTILINE)
    if defines and text.lstrip().startswith(("'''python", '"""python')):
        return None
    if not defines and (program := bodies.after_head(task, text)):
        return program
    if not (defines or (form == "solution" and not bodies.has_gap(task))) or not compiles(text.removeprefix("\ufeff")):
        return None
    if not defines:
        found = statements(text)
        if all(s.prose or isinstance(s.node, ast.Expr) for s in found) or _loose_methods(task, [found]):
            return None
    return text.removeprefix("\ufeff")


def _readings(task: Task, answer: str, found: list[Block]) -> Iterator[list[str]]:
    """The Python blocks; then code under another language's name, in backticks, in a session, or after prose."""
    yield [block.text for block in found if not block.foreign]
    yield [block.text for block in found if block.foreign]
    yield _INLINE_CODE.findall(answer)[-20:]
    yield [re.sub(r"(?m)^(?:>>>|\.\.\.) ?", "", block.text) for block in found if block.text.lstrip().startswith(">>>")]
    root, name = entry_names(task.entry_point)
    glued = re.compile(rf"""(?<=[^\s`])[ \t]?(?=def {name}\(|class {root}\b)|^(?:\'\'\'|\"\"\")python$""", re.MULTILINE)
    yield [glued.sub("\n", block.text) for block in found if glued.search(block.text)]


def _implementation(task: Task, found: list[list[Statement]], answer: str) -> str:
    """The last real definition of the entry point, with all that it needs."""
    root, name = entry_names(task.entry_point)
    every = [(number, statement) for number, block in enumerate(found) for statement in block]
    # In a bare body, the entry point's name is that of a local variable or an inner function.
    inside = {(number, s.indented) for number, s in every if isinstance(s.node, ast.Return)}
    offers = [
        position
        for position, (number, s) in enumerate(every)
        if _implements(s, root, name) and not (s.indented and (number, True) in inside)
    ]
    loose = _loose_methods(task, found)
    if loose and (not offers or every[offers[-1]][0] < loose[-1][0]):
        return _in_a_class(task, found, loose[-1][0], every[offers[-1]][1] if offers else None)
    offers = offers or [
        position
        for position, (number, s) in enumerate(every)
        if (number, s.indented) not in inside and _binds_otherwise(s, root)
    ]
    if not offers:
        return ""
    last = every[offers[-1]][1]
    whole = [position for position in offers[:-1] if not every[position][1].broken]
    if whole and (last.broken or answer.endswith(last.source)):
        # It may have been cut off. That leaves the earlier one standing, unless this was meant to replace it.
        between = " ".join(s.source for _, s in every[whole[-1] + 1 : offers[-1]] if not s.nodes)
        repeats = "".join(every[whole[-1]][1].source.split()).startswith("".join(last.source.split()))
        if repeats or (last.broken and _ALTERNATIVE.search(between)):
            offers = whole
    number, entry = every[offers[-1]]
    return assemble(task, found, number, entry)


def _implements(statement: Statement, root: str, name: str) -> bool:
    node = statement.node
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
        return root in statement.names.binds and root not in statement.names.uses
    if statement.defines != root:
        return False
    if root == name:
        return not is_stub(statement)
    if isinstance(node, ast.ClassDef):
        return any(
            (member.name == name and not is_stub(Statement("", [member])))
            if isinstance(member, FUNCTIONS)
            else name in Statement("", [member]).names.binds
            for member in node.body
        )
    return any(member.defines == name and not is_stub(member) for member in header_and_body(statement)[1])


def _binds_otherwise(statement: Statement, root: str) -> bool:
    """An alias such as `add = operator.add`, or a definition under `try` or `if`."""
    node = statement.node
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return root in statement.names.binds and root not in statement.names.uses
    if isinstance(node, ast.ImportFrom):
        return root in statement.names.binds and is_standard(statement)
    compound = isinstance(node, ast.If | ast.Try | ast.With)
    return compound and root in statement.names.binds and "def " in statement.source


def _loose_methods(task: Task, found: list[list[Statement]]) -> list[tuple[int, Statement]]:
    """Definitions of an entry point such as `Solution().solve` that lack their class."""
    root, name = entry_names(task.entry_point)
    return [
        (number, statement)
        for number, block in enumerate(found)
        for statement in block
        if root != name and statement.defines == name and not is_stub(statement)
    ]


def _in_a_class(task: Task, found: list[list[Statement]], number: int, draft: Statement | None) -> str:
    root, name = entry_names(task.entry_point)
    members = {
        member.defines or member.source: member.source for member in (header_and_body(draft)[1] if draft else [])
    }
    members[name] = f"{name} = staticmethod({name})"
    rest = []
    for statement in found[number]:
        if statement.defines and re.search(rf"def {statement.defines}\(\s*self\b", statement.source):
            members[statement.defines] = statement.source
        elif not (isinstance(statement.node, DEFINITIONS) and statement.defines == root):
            rest.append(statement)
    source = f"\n\nclass {root}:\n" + "\n\n".join(shift(member.strip("\n"), "    ") for member in members.values())
    entry = one_statement(source)
    return assemble(task, [*found[:number], [*rest, entry], *found[number + 1 :]], number, entry)
