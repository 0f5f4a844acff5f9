"""New arguments for a function: small changes to known ones, which keep their types and their shape."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from random import Random
from statistics import fmean
from typing import Any

from crosstest.harness.python.values import decode
from crosstest.records.cases import Call, encoded
from crosstest.syntax.literals import literal

Place = tuple[object, ...]  # an argument's position or keyword, and then the way down to a part of it

_CHANGES = (1, 2, 3, 4, 6)  # how many are made to one list, text or other container
_LEAST_RANGE = 20  # numbers may always grow to this
_NEARLY_ALL = 0.8  # a trait of this share of the known values is taken for a rule of the task
_WORD = re.compile(r"([^\W_]+)")
_BRACKETS = ("()", "[]", "{}", "<>")


def named_arguments(call: Call) -> dict[int | str, Any]:
    return dict(enumerate(decode(call.arguments))) | (decode(call.keywords) if call.keywords else {})


class ArgumentMutator:
    """It draws new parts from what the known calls hold in the same place, so a text keeps its alphabet."""

    def __init__(self, known: Sequence[Call], random: Random) -> None:
        self._random = random
        self._seen: defaultdict[tuple[Place, type], list[Any]] = defaultdict(list)
        for call in known:
            for name, argument in named_arguments(call).items():
                for place, part in _parts((name,), argument):
                    self._seen[place, type(part)].append(part)

    def changed(self, call: Call) -> Call:
        old = named_arguments(call)
        new = dict(old)
        for name in self._random.sample(list(old), self._random.randint(min(len(old), 1), len(old))):
            for _ in range(self._random.choice(_CHANGES) if hasattr(old[name], "__len__") else 1):
                new[name] = self._value((name,), new[name])
        _keep_equal_lengths(old, new)
        keywords = {name: value for name, value in new.items() if isinstance(name, str)}
        positional = [value for name, value in new.items() if isinstance(name, int)]
        return Call(encoded(positional), keywords=encoded(keywords) if keywords else "")

    def _value(self, place: Place, value: Any) -> Any:
        match value:
            case bool():
                return not value
            case int() | float():
                return self._number(place, value)
            case str():
                return self._text(place, value)
            case list():
                return self._list(place, value)
            case set() | frozenset():
                return type(value)(self._list(place, _in_order(value)))
            case tuple() if value:
                at = self._random.randrange(len(value))
                return (*value[:at], self._value((*place, at), value[at]), *value[at + 1 :])
            case dict() if value:
                key = self._random.choice(list(value))
                return value | {key: self._value((*place, "value"), value[key])}
        return value

    def _number(self, place: Place, value: float) -> float:
        """It stays positive, or not negative, if nearly all known ones are. It at most doubles, so runs stay short."""
        seen, random = self._seen[place, type(value)] or [value], self._random
        if not abs(value) < 1e15:
            return value
        if len(place) > 1 and set(seen) <= {0, 1}:
            return 1 - value
        reach = max(_LEAST_RANGE, int(2 * abs(value)))
        new = value + random.choice((-3, -2, -1, 1, 2, 3)) if random.random() < 0.5 else random.randint(-reach, reach)
        if isinstance(value, float):
            new = round(new + random.choice((0, 0.25, 0.5, random.random())), 2)
        if _nearly_all(each >= 0 for each in seen):
            new = abs(new) or int(_nearly_all(each > 0 for each in seen))
        return type(value)(new)

    def _text(self, place: Place, text: str) -> str:
        seen = self._seen[place, str] or [text]
        pairs = [pair for pair in _BRACKETS if pair[0] in text]
        if pairs and _nearly_all(map(_is_balanced, seen)):
            at = self._random.randint(0, len(text))
            return text[:at] + self._random.choice(pairs) + text[at:]
        parts = _WORD.split(text)  # signs and words by turns
        if len(parts) > 1 and any(parts[::2]) and _nearly_all(_WORD.split(each)[::2] == parts[::2] for each in seen):
            at = self._random.randrange(1, len(parts), 2)  # a form such as a date's, of which only a field may change
            letters = [letter for each in seen for letter in "".join(_WORD.split(each)[at : at + 1])]
            parts[at] = "".join(self._edited(list(parts[at]), letters))
            return "".join(parts)
        if " " in text.strip() and self._random.random() < 0.6:
            return " ".join(self._edited(text.split(" "), " ".join(seen).split()))
        letters = list(text + self._random.choice(seen) + self._random.choice(seen))
        if all(len(each) == 1 for each in seen):
            return self._random.choice(letters)
        return "".join(self._edited(list(text), letters))

    def _list(self, place: Place, items: list[Any]) -> list[Any]:
        inner = (*place, "item")
        others = self._random.choice(self._seen[place, list] or [items])
        kinds = set(map(type, items or others))
        pool = [*items, *(each for each in others if type(each) in kinds and _fits_among(each, items))]
        is_row = len(place) > 1  # of a grid, or a pair in a list of pairs
        if items and (is_row or self._random.random() < 0.35):
            at = self._random.randrange(len(items))
            return [*items[:at], self._value(inner, items[at]), *items[at + 1 :]]
        if is_row or not pool:
            return items
        return self._edited(items, [*pool, *(self._value(inner, each) for each in pool)])

    def _edited(self, items: list[Any], pool: list[Any]) -> list[Any]:
        """Models' cases are often too short to tell programs apart, so it adds more often than it drops."""
        random, items = self._random, list(items)
        edit = random.choice(("add", "add", "add", "replace", "swap", "drop")) if items else "add"
        at, other = (random.randrange(len(items) or 1) for _ in range(2))
        if edit == "swap":
            items[at], items[other] = items[other], items[at]
        elif edit == "drop" and len(items) > 1:
            del items[at]
        elif edit == "replace":
            items[at] = random.choice(pool or items)
        elif pool:
            items.insert(random.randint(0, len(items)), random.choice(pool))
        return items


def _parts(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    yield place, value
    if isinstance(value, tuple):
        inner = [((*place, at), item) for at, item in enumerate(value)]
    elif isinstance(value, dict):
        inner = [((*place, "value"), item) for item in value.values()]
    elif isinstance(value, list | set | frozenset):
        inner = [((*place, "item"), item) for item in (value if isinstance(value, list) else _in_order(value))]
    else:
        inner = []
    for each in inner:
        yield from _parts(*each)


def _nearly_all(traits: Iterable[bool]) -> bool:
    return fmean(traits) >= _NEARLY_ALL


def _is_balanced(text: str) -> bool:
    return all(text.count(opening) == text.count(closing) for opening, closing in map(tuple, _BRACKETS))


def _in_order(members: set[Any] | frozenset[Any]) -> list[Any]:
    return sorted(members, key=literal)


def _fits_among(new: Any, items: list[Any]) -> bool:
    """A row must be as long as one of the rows that it joins."""
    rows = [len(item) for item in items if isinstance(item, list | tuple)]
    return not (rows and isinstance(new, list | tuple)) or len(new) in rows


def _keep_equal_lengths(old: dict[int | str, Any], new: dict[int | str, Any]) -> None:
    """Lists of one length may be meant to be read side by side, so they are cut to the shortest."""
    lists = [name for name, value in old.items() if isinstance(value, list)]
    if len({len(old[name]) for name in lists}) == 1:
        shortest = min(len(new[name]) for name in lists)
        new.update({name: new[name][:shortest] for name in lists})
