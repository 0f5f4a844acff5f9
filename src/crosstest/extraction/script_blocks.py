"""Which of a reply's blocks is the script, and what it needs from the others."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from crosstest.extraction.dependencies import completed, reached_from, unbound
from crosstest.extraction.statements import Statement, join, statements
from crosstest.syntax.outline import IMPORTS
from crosstest.syntax.parsing import bare_lines

READS = re.compile(r"\binput\b|stdin|\bopen\(|\bos\.read|fileinput")
PRINTS = re.compile(r"\bprint\b|stdout|\.write")

_FEEDS_ITSELF = re.compile(
    r"stdin *= *[\w.]*(?:StringIO|BytesIO|TextIOWrapper)\((?!.*(?:stdin|os\.read|open\())|builtins\.input *="
    r"|\bpatch(?:\.object)?\(|\b(?:unittest|pytest|doctest|subprocess)\."
)
_TIP = re.compile(r"\btip\b|(?:fast|faster|speed up|slow|large)\b.{0,20}\b(?:inputs?|i/o|io|reading)\b", re.IGNORECASE)
_MOST_BLOCKS = 40  # the last ones are looked at


@dataclass(eq=False)
class CodeBlock:
    text: str
    introduction: str  # the prose before it

    @cached_property
    def statements(self) -> list[Statement]:
        return [each for each in statements(self.text) if not each.prose]

    @cached_property
    def lines(self) -> set[str]:
        return {"".join(line.partition("#")[0].split()) for line in self.text.split("\n")} - {""}

    @cached_property
    def talks(self) -> bool:
        return _reads_and_prints(self.statements)

    @cached_property
    def tests_itself(self) -> bool:
        return bool(_FEEDS_ITSELF.search(_what_runs(self.statements)))

    @cached_property
    def is_whole(self) -> bool:
        return self.talks and not unbound(self.statements)


class _Offer(NamedTuple):
    block: CodeBlock
    program: list[Statement]

    @property
    def text(self) -> str:
        return self.block.text if self.program == self.block.statements else join(self.program)


def script_in(blocks: list[CodeBlock]) -> str:
    """The last block that reads and prints when it is run, joined to what it uses. Failing that, the nearest to one."""
    blocks = blocks[-_MOST_BLOCKS:]
    if len(blocks) < 2:
        return blocks[0].text if blocks else ""
    meant = [block for at, block in enumerate(blocks) if not _is_aside(block, blocks[:at])]
    sources = [block for block in meant if not block.tests_itself or block.is_whole]
    offers = [_Offer(block, _joined(block, sources)) for block in reversed(sources)]
    for offer in offers:
        if _reads_and_prints(offer.program) and not offer.block.tests_itself:
            return offer.text
    for wanted in ((READS, PRINTS), (PRINTS,), (READS,)):
        for offer in offers:
            if all(pattern.search(_code(offer.program)) for pattern in wanted):
                return offer.text
    return offers[0].text if offers else blocks[-1].text


def _is_aside(block: CodeBlock, earlier: list[CodeBlock]) -> bool:
    """A quotation from an earlier program, a way to try it out, or a tip."""
    programs = [each for each in earlier if each.talks and not each.tests_itself]
    defines = any(each.defines for each in block.statements)
    missing = unbound(block.statements)
    for program in programs:
        small = 2 * len(block.lines) <= len(program.lines)
        if block.lines < program.lines and (missing or (small and not defines)):
            return True
        if small and not defines and _TIP.search(block.introduction[-200:]):
            return True
    if not any(program.is_whole for program in programs) or not _acting(block.statements):
        return False
    variables = {name for program in programs for each in _acting(program.statements) for name in each.names.binds}
    defined = {name for each in earlier for statement in each.statements for name in statement.names.binds}
    only_a_part = not defines and not block.talks
    return only_a_part or bool(block.talks and (missing & variables or (missing - defined and not defines)))


def _joined(block: CodeBlock, blocks: list[CodeBlock]) -> list[Statement]:
    """The block with its helpers and imports. Of a program that is shown step by step, all the steps."""
    number = blocks.index(block)
    program = completed([each.statements for each in blocks], number)
    variables = {name for each in program if _is_step(each) for name in each.names.binds}
    after = max((at + 1 for at in range(number) if blocks[at].talks), default=0)
    first = next((at for at in range(after, number) if READS.search(_what_runs(blocks[at].statements))), None)
    if first is None or variables.isdisjoint(unbound(block.statements)):
        return program
    steps = [statement for each in blocks[first : number + 1] for statement in each.statements]
    around = [each.statements for each in blocks]
    return completed([*around[:first], steps, *around[number + 1 :]], first)


def _is_step(statement: Statement) -> bool:
    return not statement.defines and not isinstance(statement.node, IMPORTS)


def _acting(among: list[Statement]) -> list[Statement]:
    """Those that do something when the module is run, and do not only give a name to a function or a constant."""

    def acts(node: ast.stmt) -> bool:
        if isinstance(node, IMPORTS) or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda)):
            return False
        return any(isinstance(part, ast.Call) for part in ast.walk(node))

    return [each for each in among if not each.defines and (each.broken or any(map(acts, each.nodes)))]


def _what_runs(program: list[Statement]) -> str:
    return _code(reached_from(_acting(program), program))


def _reads_and_prints(program: list[Statement]) -> bool:
    running = _what_runs(program)
    return bool(READS.search(running) and PRINTS.search(running))


def _code(among: list[Statement]) -> str:
    return "\n".join(bare_lines(join(among)))
