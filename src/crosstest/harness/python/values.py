"""Plain data as JSON, which is how arguments enter the container and results leave it. Both sides import this module.

JSON's own values stand for themselves. Anything else is an object with one key, its type: `{"tuple": [1, 2]}`.
Decoding builds only the types in `_BUILDERS`, so a program's result can be read without trusting it.
"""

import builtins
import marshal
import sys
from _blake2 import blake2b
from _json import encode_basestring_ascii
from collections.abc import Callable, Iterable, Mapping, Sized
from contextlib import suppress
from json import JSONDecoder, JSONEncoder
from reprlib import Repr
from typing import Any, NamedTuple

globals()["__builtins__"] = dict(vars(builtins))

_AS_THEY_ARE = frozenset({type(None), bool, float, str})
_WHOLE = frozenset({bool, int})
_LARGE = 10**600  # Python may refuse to write or read the decimal digits of a larger number
_NUMPY_TYPES = {"bool", "float32", "float64", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))}
_SHORT = 500  # characters
_START = 8  # items of a long list of numbers, kept in its summary
_to_json = JSONEncoder(separators=(",", ":"), check_circular=False).encode
_short = Repr().repr


class Opaque:
    """An object that is no plain data, and so is equal to none."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __repr__(self) -> str:
        return f"<{self.name}>"


class Summary(NamedTuple):
    """What stands in for a long value."""

    digest: str | None  # equal only for the same built-in types throughout, with the same contents
    kind: str
    length: int | None
    start: list[float] | None  # the first items of a list of numbers
    shown: str


# What a test may pass a result through before it compares it. `singleton` stands for a comparison with `is`.
THROUGH: dict[str, Callable[[Any], object]] = {
    **{function.__name__: function for function in (bool, len, list, set, sorted, str, tuple)},
    "members": lambda value: list(value) if isinstance(value, Iterable) and not _is_builtin(value) else value,
    "singleton": lambda value: value if value is None or type(value) is bool else Opaque(type(value).__name__),
}


def encode_short(value: object) -> str | None:
    """The commonest results, at once."""
    if value is None or value is True or value is False:
        return "null" if value is None else "true" if value else "false"
    if type(value) is str:
        return encode_basestring_ascii(value) if len(value) < _SHORT else None
    return repr(value) if type(value) is int and -(2**63) < value < 2**63 else None


def encode(value: object, longest: float = float("inf"), plain: Callable[[object], object] | None = None) -> str | None:
    """None if the text would be longer than `longest`. `plain` is given each object of a type that is not built in."""
    try:
        text = _to_json(_Encoding(longest, plain or as_builtin).of(value))
    except _TooLong:
        return None
    except RecursionError:
        return encode(Opaque(f"{type(value).__name__} that holds itself, or is nested too deeply"))
    return text if len(text) <= longest else None


def as_builtin(value: Any) -> object:
    """The plain value that an object stands for: its base's, or one that it says it is equal to."""
    kind = type(value)
    if kind.__module__ == "numpy" and hasattr(value, "dtype"):
        if kind.__name__ == "ndarray" and value.ndim:
            return _Tagged("array", value.tolist())
        if type(item := value.item()) is not kind:  # its numbers compare with a list item by item, so they stay its own
            return _Tagged("numpy", [value.dtype.name, item]) if value.dtype.name in _NUMPY_TYPES else item
    if (kind.__module__, kind.__name__) == ("fractions", "Fraction"):
        return _Tagged("fraction", [value.numerator, value.denominator])
    if (kind.__module__, kind.__name__) == ("decimal", "Decimal"):
        return _Tagged("decimal", str(value))
    for base, of_base in _BASES:
        if issubclass(kind, base):
            return of_base(value)
    conversions: list[Any] = [int, float, complex, bool, str]
    if isinstance(value, Sized):
        conversions = [dict] if isinstance(value, Mapping) else [list, tuple, set, bytes, *conversions]
    for convert in conversions if any("__eq__" in vars(base) for base in kind.__mro__[:-1]) else ():
        with suppress(Exception):
            if (value == (converted := convert(value))) is True:
                return converted
    return Opaque(kind.__name__)


def summary(value: Any) -> Summary:
    try:
        digest = blake2b(marshal.dumps(value, 2), digest_size=16).hexdigest()
    except ValueError:
        digest = None
    kind = type(value)
    start = list(value[:_START]) if kind is list or kind is tuple else None
    numbers = start is not None and all(type(item) in (int, float) and abs(item) < 1e99 for item in start)
    length = len(value) if kind in (list, tuple, str, dict, set) else None
    return Summary(digest, kind.__name__, length, start if numbers else None, shown(value))


def shown(value: object) -> str:
    """For a message."""
    try:
        return _short(value)
    except ValueError:
        return "a value with too many digits to print"


class _Tagged(NamedTuple):
    tag: str
    content: object


class _TooLong(Exception):
    pass


class _Encoding:
    def __init__(self, longest: float, plain: Callable[[object], object]) -> None:
        self._left, self._plain = longest, plain  # each item takes a character at least

    def of(self, value: Any) -> object:
        kind = type(value)
        if kind is str:
            self._spend(len(value))
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            self._spend(value.bit_length() // 4)
            return value if -_LARGE < value < _LARGE else {"int": hex(value)}
        if kind is list:
            return self._items(value)
        if kind is tuple or kind is set or kind is frozenset:
            return {kind.__name__: self._items(list(value))}
        if kind is dict:
            return {"dict": [self._items(list(value)), self._items(list(value.values()))]}
        if kind is bytes:
            return {"bytes": self.of(value.hex())}
        if kind is complex:
            return {"complex": [value.real, value.imag]}
        if kind is _Tagged:
            return {value.tag: self.of(value.content)}
        if kind is Opaque:
            return {"object": value.name}
        return self.of(self._plain(value))

    def _items(self, items: list[Any]) -> list[Any]:
        self._spend(len(items))
        kinds = set(map(type, items))
        if kinds <= _WHOLE:
            if not items or (min(items) > -_LARGE and max(items) < _LARGE):
                return items
        elif kinds == {str}:
            self._spend(sum(map(len, items)))
            return items
        elif kinds == {float}:
            return items
        return [self.of(item) for item in items]

    def _spend(self, characters: int) -> None:
        self._left -= characters
        if self._left < 0:
            raise _TooLong


def _is_builtin(value: object) -> bool:
    return any(isinstance(value, base) for base, _ in _BASES)


def _numpy_number(name: str, item: object) -> object:
    if name not in _NUMPY_TYPES or type(item) not in (bool, int, float):
        raise ValueError(name)
    return _imported("numpy", "dtype")(name).type(item)


def _imported(module: str, name: str) -> Any:
    __import__(module)
    return getattr(sys.modules[module], name)


# An object's own methods have no say in what these give.
_BASES: list[tuple[type, Callable[[Any], object]]] = [
    (int, int.__int__),
    (float, float.__float__),
    (str, str.__str__),
    (bytes, lambda value: bytes(memoryview(value))),
    (list, list.copy),
    (tuple, lambda value: tuple(tuple.__iter__(value))),
    (dict, lambda value: dict(dict.items(value))),
    (set, lambda value: set(set.__iter__(value))),
    (frozenset, lambda value: frozenset(frozenset.__iter__(value))),
]
_BUILDERS: dict[str, Callable[[Any], object]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda parts: dict(zip(*parts, strict=True)),
    "int": lambda digits: int(digits, 16),
    "bytes": bytes.fromhex,
    "complex": lambda parts: complex(*parts),
    "fraction": lambda parts: _imported("fractions", "Fraction")(*map(int.__int__, parts)),
    "decimal": lambda text: _imported("decimal", "Decimal")(str.__str__(text)),
    "array": lambda items: _imported("numpy", "array")(items, dtype=object),
    "numpy": lambda parts: _numpy_number(*parts),
    "object": lambda name: Opaque(str(name)[:100]),
}


def _build(tagged: dict[str, Any]) -> object:
    [(tag, content)] = tagged.items()
    return _BUILDERS[tag](content)


decode: Callable[[str], Any] = JSONDecoder(object_hook=_build).decode
