"""Copies of a program with one operator, constant or condition changed. Nothing here runs one."""

import ast
from collections.abc import Iterator
from copy import copy
from random import Random
from typing import Any, NamedTuple

from crosstest.syntax.parsing import parse

_REPLACEMENTS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add, ast.FloorDiv),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult, ast.Div),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.LShift: (ast.RShift,),
    ast.RShift: (ast.LShift,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.BitXor: (ast.BitOr,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
}
_ANNOTATIONS = ("annotation", "returns")


class Mutant(NamedTuple):
    source: str
    line: int  # in the original
    change: str


class _NodePlace(NamedTuple):
    """Where a node hangs in its tree."""

    parent: ast.AST
    field: str
    position: int | None  # if the field is a list
    node: Any

    def put(self, node: ast.AST) -> None:
        if self.position is None:
            setattr(self.parent, self.field, node)
        else:
            getattr(self.parent, self.field)[self.position] = node


def mutants_of(program: str, seed: str) -> Iterator[Mutant]:
    """Each distinct one, in an order that follows from the seed."""
    if (tree := parse(program)) is None:
        return
    changes = [(place, new) for place in _places(tree) for new in _replacements(place)]
    Random(seed).shuffle(changes)
    seen = {ast.unparse(tree)}
    for place, new in changes:
        place.put(new)
        source, after = ast.unparse(tree), ast.unparse(place.parent if _is_operand(place) else new)
        place.put(place.node)
        if source not in seen:
            seen.add(source)
            before = ast.unparse(place.parent if _is_operand(place) else place.node)
            yield Mutant(source, place.node.lineno, f"{before} becomes {after}")


def _is_operand(place: _NodePlace) -> bool:
    """A constant alone would not say which of its line's constants is meant."""
    return isinstance(place.node, ast.Constant) and isinstance(place.parent, ast.expr)


def _places(parent: ast.AST) -> Iterator[_NodePlace]:
    """All but annotations and docstrings, which do not change a result."""
    if isinstance(parent, ast.Expr) and isinstance(parent.value, ast.Constant):
        return
    for field, value in ast.iter_fields(parent):
        for position, node in enumerate(value) if isinstance(value, list) else [(None, value)]:
            if isinstance(node, ast.AST) and field not in _ANNOTATIONS:
                yield _NodePlace(parent, field, position, node)
                if not isinstance(node, ast.pattern):  # most changes there would not compile
                    yield from _places(node)


def _replacements(place: _NodePlace) -> Iterator[ast.AST]:
    match node := place.node:
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp():
            yield from (_with(node, op=other()) for other in _REPLACEMENTS.get(type(node.op), ()))
        case ast.Compare(ops=operators):
            for at, operator in enumerate(operators):
                for other in _REPLACEMENTS[type(operator)]:
                    yield _with(node, ops=[*operators[:at], other(), *operators[at + 1 :]])
        case ast.UnaryOp(op=ast.Not() | ast.USub() | ast.Invert()):
            yield node.operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
            yield ast.Constant(value - 1) if value >= 1 else ast.UnaryOp(ast.USub(), ast.Constant(1 - value))
        case ast.Constant(value=str(value)) if not isinstance(place.parent, ast.JoinedStr):
            yield ast.Constant("" if value else "x")
    is_condition = place.field in ("test", "ifs") and not isinstance(place.parent, ast.Assert)
    if is_condition and not isinstance(node, ast.Compare | ast.UnaryOp | ast.Constant):  # those are negated above
        yield ast.UnaryOp(ast.Not(), node)


def _with(node: ast.AST, **fields: object) -> ast.AST:
    changed = copy(node)
    vars(changed).update(fields)
    return changed
