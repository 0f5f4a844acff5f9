"""An implementation with what it needs from other blocks, and without the demonstrations around it."""

import ast
import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from crosstest.extraction.statements import Statement, header_and_body, join, statements
from crosstest.records.tasks import Task
from crosstest.syntax.names import bound_by
from crosstest.syntax.outline import DEFINITIONS, FUNCTIONS, IMPORTS
from crosstest.syntax.parsing import compiles, entry_names

_CONSOLE = {"print", "input", "exit", "quit", "help", "__name__"}
RUNS_A_DEMONSTRATION = re.compile(
    r"\b(?:sys\.(?:exit|stdin|stdout|argv)|(?:unittest|pytest)\.main|doctest\.|plt\.show)"
)
_PLACEHOLDER = re.compile(r"# *(?:todo|placeholder|your code|write your)", re.IGNORECASE)
_TEST = re.compile(r"test|Test[A-Z_]")
_KNOWN = {*dir(builtins), "__file__"}


@lru_cache(maxsize=256)
def preamble_statements(preamble: str) -> tuple[Statement, ...]:
    return tuple(statements(preamble))


def is_stub(statement: Statement) -> bool:
    """A function that only quotes a signature, or leaves part of its body to the reader."""
    node = statement.node
    if statement.broken:
        body = header_and_body(Statement(statement.source[:20_000], []))[1]
        one_line = re.search(r"\)(?: *->[^:\n]{1,200})?: *\w", statement.source.strip().partition("\n")[0])
        return not one_line and all(_is_filler(s.node) or s.source.lstrip().startswith(('"', "'")) for s in body)
    if not isinstance(node, FUNCTIONS):
        return False
    if any(
        "dispatch" in ast.dump(decorator) for decorator in node.decorator_list if not isinstance(decorator, ast.Call)
    ):
        return False
    last = node.body[-1]
    if isinstance(last, ast.Return) and _PLACEHOLDER.search(statement.source):
        returns_a_constant = not any(isinstance(part, ast.Name) for part in ast.walk(last))
        return returns_a_constant and all(map(_is_filler, node.body[:-1]))
    return all(map(_is_filler, node.body)) or any(_constant(part) is ... for part in node.body)


def _constant(node: ast.stmt | None) -> object:
    return node.value.value if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) else None


def _is_filler(node: ast.stmt | None) -> bool:
    if isinstance(node, ast.Raise):
        return getattr(getattr(node.exc, "func", node.exc), "id", "") == "NotImplementedError"
    if isinstance(node, ast.Return):
        return node.value is None or (isinstance(node.value, ast.Constant) and node.value.value in (None, ...))
    return isinstance(node, ast.Pass) or _constant(node) is not None


def needed_from(supply: list[Statement], program: list[Statement]) -> list[Statement]:
    """The statements of `supply` that bind what the program uses and does not bind."""
    bound = _bound(program)
    wanted = {name for statement in program for name in statement.names.uses} - bound
    binders = _by_name(supply)
    taken = _closure(wanted, binders)
    unknown = wanted - _KNOWN - set(binders)
    return [statement for statement in supply if statement in taken or (unknown and "*" in statement.names.binds)]


def unbound(program: list[Statement]) -> set[str]:
    """The names that a program uses, and that neither it nor Python binds."""
    bound = _bound(program)
    return set() if "*" in bound else {name for s in program for name in s.names.uses} - bound - _KNOWN


def reached_from(start: list[Statement], program: list[Statement]) -> list[Statement]:
    """Some of a program's statements, with those that bind what they use."""
    taken = {*start, *_closure({name for s in start for name in s.names.uses}, _by_name(program))}
    return [statement for statement in program if statement in taken]


def completed(found: list[list[Statement]], number: int) -> list[Statement]:
    """The whole of block `number`, with later revisions of its definitions and what it needs from other blocks."""
    place = {statement: position for position, block in enumerate(found) for statement in block}
    revised = {s.defines: s for s in place if s.defines and place[s] > number and not s.broken and not is_stub(s)}
    drafts = {s.defines: s for s in found[number] if s.defines in revised}
    own = [revised[s.defines] if s.defines and drafts.get(s.defines) is s else s for s in found[number]]
    usable = [s for s in place if place[s] != number and s not in own]
    place |= dict.fromkeys(own, number)
    bound = _bound(own)
    candidates = _by_name(usable)
    _add_fillers(candidates, usable, "")
    binders = {
        name: _suppliers(name, among, place, number, set())
        for name, among in candidates.items()
        if name not in bound and name not in _KNOWN
    }
    taken = _closure({name for s in own for name in s.names.uses}, binders)
    if unbound([*own, *taken]):
        taken.update(s for s in usable if "*" in s.names.binds and is_standard(s))
    if taken:  # a block of imports also sets the stage for the program, as in `input = sys.stdin.readline`
        before = {place[s] for s in taken if place[s] < number}
        for s in usable:
            if (place[s] in before and s.names.binds & (_KNOWN - bound)) or _raises_recursion_limit(s):
                taken |= {s, *_closure(s.names.uses, binders)}
    if not taken:
        return own
    imports = [s for s in own if isinstance(s.node, IMPORTS)]
    borrowed = [s for s in usable if s in taken]
    # A constant that is made from this block's names comes after them, but before its first use.
    late = [s for s in borrowed if not isinstance(s.node, FUNCTIONS) and s.names.uses & (bound - _bound(imports))]
    at = next((n for n, s in enumerate(own) if not s.defines and set(late) & set(reached_from([s], [*own, *late]))), 0)
    own[at:at] = late
    place |= dict.fromkeys(late, number)
    return _in_order([s for s in borrowed if s not in late], own, place, number)


def _bound(among: list[Statement]) -> set[str]:
    return {name for statement in among for name in statement.names.binds}


def _raises_recursion_limit(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Expr) and statement.source.lstrip().startswith("sys.setrecursion")


def assemble(task: Task, found: list[list[Statement]], number: int, entry: Statement | None = None) -> str:
    """The module made of block `number`, in which `entry` defines the entry point."""
    root, _ = entry_names(task.entry_point)
    own = [s for s in found[number] if not s.prose and not _is_rival(s, entry, root)]
    others = [s for block in found if block is not found[number] for s in block if not s.prose and s.defines != root]
    if not others and all(isinstance(s.node, (*IMPORTS, *DEFINITIONS)) and not _is_spare(s) for s in own):
        return join(own)
    given = {name for statement in preamble_statements(task.preamble) for name in statement.names.binds}
    place = {statement: position for position, block in enumerate(found) for statement in block}
    usable = [s for s in others if root not in s.names.binds]
    usable = [s for s in usable if s.defines or root not in s.names.uses or root in s.names.changes]
    sources = sorted((s for s in (*own, *usable) if not _tries_out(s, root)), key=place.__getitem__)
    candidates = _by_name(sources)
    _add_fillers(candidates, sources, root)
    binders = {name: _suppliers(name, among, place, number, given) for name, among in candidates.items()}
    start = entry.names.uses | entry.names.binds | {root} if entry else {s.defines or "" for s in own}
    limits = [s for s in usable if _raises_recursion_limit(s)]
    needed = _closure(start | ({"sys"} if limits else set()), binders) | {*limits, *filter(None, [entry])}
    current = {s for among in binders.values() for s in among}
    own = [s for s in own if s is entry or s in current or not s.defines]
    kept = _without_demonstrations(task, own, needed, given | set(binders))
    needed |= _closure({name for statement in kept for name in statement.names.uses}, binders)
    taken = {*kept, *needed}
    if {name for s in taken for name in s.names.uses} - _KNOWN - given - set(binders):
        taken.update(s for s in usable if "*" in s.names.binds and is_standard(s))
    return join(_in_order([s for s in usable if s in taken], [s for s in own if s in taken], place, number))


def _is_rival(statement: Statement, entry: Statement | None, root: str) -> bool:
    """A draft or stub of the entry point, or a usage example's import of it."""
    if entry is None or statement is entry:
        return False
    node = statement.node
    return statement.defines == root or (isinstance(node, ast.ImportFrom) and root in map(bound_by, node.names))


def _tries_out(statement: Statement, root: str) -> bool:
    """A loop or guard around calls of the entry point. Its variables may share names with the program's."""
    names = statement.names
    compound = isinstance(statement.node, ast.For | ast.While | ast.If | ast.With | ast.Try)
    return compound and root in names.uses - names.binds and not names.changes


def _is_spare(statement: Statement) -> bool:
    return bool(_TEST.match(statement.defines or "")) or is_stub(statement)


def is_standard(statement: Statement) -> bool:
    return (getattr(statement.node, "module", None) or "").partition(".")[0] in sys.stdlib_module_names


def _by_name(among: Iterable[Statement]) -> dict[str, list[Statement]]:
    """For each name, the statements that bind it or change it in place."""
    binders = defaultdict(list)
    for statement in among:
        for name in statement.names.binds | statement.names.changes:
            binders[name].append(statement)
    return binders


def _add_fillers(binders: dict[str, list[Statement]], among: list[Statement], root: str) -> None:
    """Count a loop or a call as changing each variable that it, or a function it calls, can reach."""
    variables = {name for s in among if isinstance(s.node, ast.Assign | ast.AnnAssign) for name in s.names.binds}
    reached = {s.defines: s.names.uses for s in among if s.defines}
    for statement in among:
        if isinstance(statement.node, ast.Expr | ast.For | ast.While):
            uses = statement.names.uses.union(*(reached.get(name, ()) for name in statement.names.uses))
            if uses.isdisjoint({root, *_CONSOLE}) and not RUNS_A_DEMONSTRATION.search(statement.source):
                for name in uses & variables:
                    binders[name].append(statement)


def _suppliers(
    name: str, among: list[Statement], place: dict[Statement, int], number: int, given: set[str]
) -> list[Statement]:
    """Which block's statements give a name its meaning: a later revision, else the entry's own, else the nearest."""
    sound = [s for s in among if not s.broken and not is_stub(s)]
    if not sound:
        return [] if name in given else among[-1:]
    revised = [place[s] for s in sound if s.defines == name and place[s] > number]
    blocks = [place[s] for s in sound if name in s.names.binds] or [number]
    earlier = [block for block in blocks if block <= number]
    chosen = revised[-1] if revised else earlier[-1] if earlier else blocks[0]
    return [s for s in sound if place[s] == chosen or (place[s] == number and name not in s.names.binds)]


def _closure(names: set[str], binders: dict[str, list[Statement]]) -> set[Statement]:
    seen, waiting, taken = set(names), list(names), set()
    while waiting:
        for statement in binders.get(waiting.pop(), ()):
            if statement not in taken:
                taken.add(statement)
                waiting += statement.names.uses - seen
                seen |= statement.names.uses
    return taken


def _without_demonstrations(
    task: Task, block: list[Statement], needed: set[Statement], known: set[str]
) -> list[Statement]:
    """Leave out what calls the entry point, talks to a console or tests, and the variables that only those use."""
    root, _ = entry_names(task.entry_point)
    tainted = {root, *_CONSOLE}
    essential = {name for statement in needed for name in statement.names.binds}
    dropped = set()
    for statement in block:
        names = statement.names
        if statement in needed or isinstance(statement.node, IMPORTS):
            continue
        if statement.defines and not statement.broken:
            if (names.uses & tainted) - {"print"} or ("print" in names.uses and statement.defines == "main"):
                tainted |= names.binds
            if not _TEST.match(statement.defines):
                continue
        undefined = "*" not in known and names.uses - known - _KNOWN
        if (
            statement.broken
            or statement.defines
            or isinstance(statement.node, ast.Assert)
            or not tainted.isdisjoint(names.uses)
            or undefined
            or RUNS_A_DEMONSTRATION.search(statement.source)
            or not compiles(statement.source)
        ):
            dropped.add(statement)
            tainted |= names.binds - essential
    spare = {name for statement in dropped for name in statement.names.uses} - essential
    variables = set()
    for statement in reversed(block):
        if statement not in needed and isinstance(statement.node, ast.Assign) and statement.names.binds & spare:
            dropped.add(statement)
            variables |= statement.names.binds
            spare |= statement.names.uses - essential
    return [
        statement
        for statement in block
        if statement in needed
        or (statement not in dropped and (statement.defines or not statement.names.uses & variables))
    ]


def _in_order(
    borrowed: list[Statement], own: list[Statement], place: dict[Statement, int], number: int
) -> list[Statement]:
    """Imports first, and a later block's statements before the entry point unless they need its block."""
    if not borrowed:
        return own
    bound = {name for s in own if not isinstance(s.node, IMPORTS) for name in s.names.binds}

    def rank(statement: Statement) -> int:
        if statement.nodes and all(isinstance(node, IMPORTS) for node in statement.nodes):
            return 0 if getattr(statement.node, "module", "") == "__future__" else 1
        if place[statement] == number:
            return 3
        waits = place[statement] > number and not isinstance(statement.node, FUNCTIONS)
        return 4 if waits and statement.names.uses & bound else 2

    return sorted([*borrowed, *own], key=rank)
