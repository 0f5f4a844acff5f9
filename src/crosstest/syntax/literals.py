"""Values as Python source, and source as values. Nothing is executed."""

import ast
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

_MOST = 1_000_000  # items, characters or bits that one operation may make


def literal(value: object, scalar: Callable[[object], str] = repr) -> str:
    """Like `repr`, but a set's order does not depend on this process's hash seed. `scalar` writes the leaves."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key, scalar)}: {literal(item, scalar)}" for key, item in value.items()) + "}"
    if not value or not isinstance(value, list | tuple | set):
        return scalar(value)
    items = [literal(item, scalar) for item in value]
    if isinstance(value, tuple):
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    return f"[{', '.join(items)}]" if isinstance(value, list) else f"{{{', '.join(sorted(items))}}}"


def exact(value: object) -> str:
    """As `scalar`. The `repr` of an infinity does not evaluate, and that of a complex number can lose a zero's sign."""
    if isinstance(value, complex):
        return f"complex({exact(value.real)}, {exact(value.imag)})"
    if isinstance(value, int) and value.bit_length() > 14_000:  # Python refuses to write so many decimal digits
        return hex(value)
    return f"float('{value}')" if isinstance(value, float) and not math.isfinite(value) else repr(value)


class NotConstant(ValueError):
    pass


def constant(node: ast.expr) -> Any:
    """The value of a literal, of arithmetic on literals, or of a conversion such as `float("inf")` or `set([1])`."""
    try:
        return _constant(node)
    except (ArithmeticError, TypeError, ValueError, RecursionError) as error:
        raise NotConstant(error) from None


def _constant(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value) if value is not ...:
            return value
        case ast.List(items):
            return list(map(_constant, items))
        case ast.Tuple(items):
            return tuple(map(_constant, items))
        case ast.Set(items):
            return set(map(_constant, items))
        case ast.Dict(keys, items):
            return dict(zip(map(_constant, keys), map(_constant, items), strict=True))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_constant(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _arithmetic(_constant(left), sign, _constant(right))
        case ast.Call(ast.Name(name), arguments, []) if name in CONVERSIONS:
            return CONVERSIONS[name](*map(_constant, arguments))
    raise NotConstant


def _arithmetic(left: Any, sign: ast.operator, right: Any) -> Any:
    if isinstance(sign, ast.Mult) and isinstance(right, Sequence):
        left, right = right, left
    if isinstance(left, Sequence) and not isinstance(sign, ast.Add):
        # Repeating a list of lists would make one object appear twice, which data cannot say.
        nested = any(isinstance(item, list | tuple | set | dict) for item in left)
        if not isinstance(sign, ast.Mult) or nested or len(left) * right > _MOST:
            raise NotConstant
    if isinstance(sign, ast.Pow) and isinstance(left, int) and left.bit_length() * abs(right) > _MOST:
        raise NotConstant
    return _OPERATORS[type(sign)](left, right)


CONVERSIONS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (complex, dict, float, frozenset, int, list, set, sorted, tuple)
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
