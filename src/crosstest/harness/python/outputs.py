"""The canonical form of a returned value: equal for values that a test should not tell apart, and with no address."""

import builtins
import re
from _blake2 import blake2b
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from math import isfinite
from typing import Any

globals()["__builtins__"] = dict(vars(builtins))

ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+|\b0x[0-9a-f]{9,}\b| id='\d+'")
SCALARS = frozenset({int, float, str, bool, bytes, complex, type(None)})
_PLAIN = SCALARS | {list, tuple, dict, set}
_ITEMS = 200_000  # for a cell; past that, only sizes count
_CHARACTERS_AN_ITEM = 100
_DEPTH = 40
_SHOWN, CUT = 200, "\N{HORIZONTAL ELLIPSIS}"
_BRACKETS: dict[type, tuple[str, str]] = {list: ("[", "]"), tuple: ("(", ")"), dict: ("{", "}"), set: ("{", "}")}
_BASES: list[tuple[type, Any]] = [(int, int.__int__), (float, float.__float__), (str, str.__str__), (bytearray, bytes)]


# Reading an object whose class has one of these would run code that may change it.
_HOOKS = {"items", *(f"__{name}__" for name in ("iter", "len", "getitem", "getattr", "getattribute", "class", "bytes"))}


class Touchy(Exception):
    """Reading this value would run a program's or a test's own code."""


class Canon:
    def __init__(self, bold: bool = False) -> None:
        """Unless it is `bold`, it raises `Touchy` and leaves such a value alone."""
        self._safe: set[object] | None = None if bold else set(_PLAIN)
        self._left = _ITEMS
        self._open: list[int] = []
        self._deferred: deque[object] = deque()
        self._seen: dict[int, object] = {}

    def of(self, value: object) -> str | None:
        """None if the value shows nothing of what was computed."""
        kind = type(value)
        if value is None or (kind not in _PLAIN and (issubclass(kind, Iterator) or hasattr(kind, "__await__"))):
            return None
        self._open.clear()
        parts = [self._text(value)]
        while self._deferred and self._left > 0:  # what lay too deep, such as the rest of a linked list
            parts.append(self._text(self._deferred.popleft()))
        self._deferred.clear()
        self._seen.clear()
        return ";".join(parts)

    def _text(self, value: Any) -> str:
        self._left -= 1
        kind = type(value)
        if kind is int:
            return repr(value) if value.bit_length() < 2000 else self._clip(hex(value))
        if kind is str or kind is bytes:
            return repr(self._clip(value))
        if kind is bool or value is None:
            return repr(value)
        if kind is float:
            return _number(value)
        if self._safe is not None and kind not in self._safe:
            if any(base.__module__ == "__main__" and not _HOOKS.isdisjoint(vars(base)) for base in kind.__mro__):
                raise Touchy
            self._safe.add(kind)
        if id(value) in self._open:
            return "<cycle>"
        if len(self._open) >= _DEPTH:
            if id(value) not in self._seen:
                self._seen[id(value)] = value
                self._deferred.append(value)
            return "<below>"
        self._open.append(id(value))
        text = self._compound(value) if self._left > 0 else f"<{kind.__name__}>"
        self._open.pop()
        return text

    def _compound(self, value: Any) -> str:
        if isinstance(value, (list, tuple, deque, range)):
            brackets = "()" if isinstance(value, tuple) else "[]"
            return f"{brackets[0]}{','.join(self._each(value))}{brackets[1]}"
        if isinstance(value, (set, frozenset, Mapping, type({}.keys()), type({}.items()))):
            items: Any = value.items() if isinstance(value, Mapping) else value
            texts = sorted(self._each(items)) if len(value) <= self._left else [f"<{len(value)}>"]
            return f"{'map' if isinstance(value, Mapping) else 'set'}{{{','.join(texts)}}}"
        if isinstance(value, complex):
            return f"{_number(value.real)}+{_number(value.imag)}j" if value.imag else _number(value.real)
        for base, plain in _BASES:
            if isinstance(value, base):
                return self._text(plain(value))
        return self._object(value)

    def _object(self, value: Any) -> str:
        kind = type(value)
        lineage = {f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in kind.__mro__}
        if "numpy.generic" in lineage:
            return self._text(value.item()) if kind.__name__ not in ("longdouble", "clongdouble") else repr(value)
        if "numpy.ndarray" in lineage:
            return f"array{value.shape}{self._text(value.flat[: max(self._left, 0)].tolist())}"
        if lineage & {"pandas.DataFrame", "pandas.Series"}:
            columns = value.columns.to_numpy() if "pandas.DataFrame" in lineage else None
            return f"frame{self._text([columns, value.index.to_numpy(), value.to_numpy()])}"
        if "qiskit.QuantumCircuit" in lineage:
            steps = [
                (step.operation, [value.find_bit(bit).index for bit in (*step.qubits, *step.clbits)])
                for step in islice(value.data, max(self._left, 0))
            ]
            return f"circuit{self._text([value.num_qubits, value.num_clbits, value.global_phase, steps])}"
        if "qiskit.Instruction" in lineage:
            # Qiskit numbers the circuits that nobody named, so a gate made from one is known by its definition.
            name = value.definition if value.name.startswith("circuit") else value.name
            return f"gate{self._text([name, value.num_qubits, value.params])}"
        if lineage & {"qiskit.Statevector", "qiskit.DensityMatrix", "qiskit.Operator"}:
            return f"{kind.__name__}{self._text(value.data.round(9))}"
        if lineage & {"decimal.Decimal", "fractions.Fraction"}:
            return self._text(int(value)) if value == value // 1 else _number(float(value))
        if isinstance(value, Iterator) or callable(value):
            return "<callable>" if callable(value) else "<iterator>"
        if kind is type({}.values()):
            return self._text(list(islice(value, max(self._left, 0))))
        if kind.__module__ in ("__main__", "types"):
            return f"{kind.__name__}{self._text(attributes(value))}"
        return self._clip(ADDRESS.sub("", repr(value)))  # type: ignore[no-any-return]

    def _each(self, items: Any) -> list[str]:
        texts: list[str] = []
        for item in items:
            if self._left <= 0:
                return [*texts, f"<{len(items)}>"]
            texts.append(self._text(item))
        return texts

    def _clip(self, text: Any) -> Any:
        if len(text) < _CHARACTERS_AN_ITEM:
            return text
        room = max(self._left, 1) * _CHARACTERS_AN_ITEM
        self._left -= min(len(text), room) // _CHARACTERS_AN_ITEM
        return text if len(text) <= room else f"{text[:room]!r}<{len(text)}>"


def digest_of(text: str) -> str:
    return blake2b(text.encode(errors="backslashreplace"), digest_size=8).hexdigest()


def brief(value: Any, room: int = _SHOWN) -> str:
    """As `repr` writes it, up to about `room` characters. None of a program's own code is run to find out."""
    kind = type(value)
    if kind in SCALARS:
        if kind is int and value.bit_length() > 3 * _SHOWN:
            return f"<a number of {value.bit_length()} bits>"
        return repr(value[:room]) + CUT if kind in (str, bytes) and len(value) > room else repr(value)
    if kind not in _BRACKETS:
        return f"<{kind.__name__}>"
    parts, (start, end) = [], _BRACKETS[kind]
    for item in value.items() if kind is dict else value:
        if room <= 0:
            parts.append(CUT)
            break
        parts.append(": ".join([brief(part, room - 10) for part in item]) if kind is dict else brief(item, room - 10))
        room -= len(parts[-1]) + 2
    return (
        "set()"
        if kind is set and not parts
        else start + ", ".join(parts) + "," * (kind is tuple and len(value) == 1) + end
    )


def attributes(value: object) -> dict[str, object]:
    found = dict(getattr(value, "__dict__", {}))
    for base in type(value).__mro__:
        slots: Iterable[str] = vars(base).get("__slots__", ())
        names = [slots] if isinstance(slots, str) else slots
        found.update({name: getattr(value, name, None) for name in names if not name.startswith("__")})
    return found


def _number(value: float) -> str:
    if isfinite(value) and not (value.is_integer() and abs(value) <= 2**53):
        value = float(f"{value:.6g}")
    return repr(int(value)) if value.is_integer() else repr(value)
