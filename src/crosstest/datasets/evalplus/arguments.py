"""JSON has no tuples, sets or complex numbers, so some MBPP+ tasks need their inputs restored."""

from collections.abc import Callable
from itertools import chain, repeat
from typing import Any

from crosstest.records.cases import Encoded, encoded, encoded_json

_Restore = Callable[[Any], Any]


def _same(value: Any) -> Any:
    return value


def _list_of_tuples(value: Any) -> Any:
    return [tuple(item) for item in value]


def _tuple_of_tuples(value: Any) -> Any:
    return tuple(map(tuple, value))


def _tuple_with_tuples(value: Any) -> Any:
    return tuple(tuple(item) if isinstance(item, list) else item for item in value)


def _tuples_throughout(value: Any) -> Any:
    return tuple(map(_tuples_throughout, value)) if isinstance(value, list) else value


def _dict_of_tuples(value: Any) -> Any:
    return {key: tuple(item) for key, item in value.items()}


def _sets_or_empty_dicts(value: Any) -> Any:
    return [set(item) if item and isinstance(item, list) else {} for item in value]


# What each argument becomes, and the tasks to which that applies. The last entry serves all further arguments.
_SIGNATURES: dict[tuple[_Restore, ...], str] = {
    (tuple,): "2 116 132 143 222 261 273 394 399 421 424 429 470 560 579 596 616 630 726 740 744 809",
    (tuple, _same): "250 307 405 446 617 720 763 808",
    (_same, tuple): "106 750",
    (_list_of_tuples,): "63 64 70 94 120 237 272 299 400 409 417 438 473 614 780",
    (_list_of_tuples, _same): "75 413 444 753",
    (_tuple_of_tuples,): "259 401 445",
    (_tuple_with_tuples,): "278",
    (_tuples_throughout,): "580 615 791",
    (_dict_of_tuples, _same): "722",
    (_sets_or_empty_dicts,): "115",
    (float, complex): "124",
    (complex,): "252",
}
_BY_TASK = {f"Mbpp/{number}": signature for signature, numbers in _SIGNATURES.items() for number in numbers.split()}


def arguments_of(task_id: str, values: list[Any]) -> Encoded:
    if (signature := _BY_TASK.get(task_id)) is None:
        return encoded_json(values)
    restorers = chain(signature, repeat(signature[-1]))
    return encoded([restore(value) for value, restore in zip(values, restorers, strict=False)])
