"""A program may recurse exactly as deep as under plain `python`, although the harness's frames lie under its own.

Python counts a thread's depth, and its C interface can raise and lower that count.
"""

import builtins
import ctypes
import re
from collections.abc import Callable
from sys import _getframe, getrecursionlimit, setrecursionlimit
from types import FrameType
from typing import Any

globals()["__builtins__"] = dict(vars(builtins))

LIMIT = getrecursionlimit()
_deeper, _shallower = ctypes.pythonapi.Py_EnterRecursiveCall, ctypes.pythonapi.Py_LeaveRecursiveCall
_NONE: dict[str, Any] = {}
_hidden = 0  # levels taken off the count


def call_at(depth: int, function: Callable[..., Any], arguments: Any = (), keywords: dict[str, Any] = _NONE) -> Any:
    """Call a function so that its frame counts as `depth`. Under `python`, a file's top level is 1."""
    global _hidden
    to_hide = _frames() - depth
    while _hidden < to_hide:
        _shallower()
        _hidden += 1
    while _hidden > to_hide:
        _deeper(b"")
        _hidden -= 1
    return function(*arguments, **keywords)


def calibrate() -> None:
    """The count includes some calls of C functions, which have no frame. Take off those that lie under the caller."""
    try:
        setrecursionlimit(*[1])  # a call with a star is always counted
    except RecursionError as error:
        counted = int(re.findall(r"depth (\d+)", str(error))[0]) - 1
    for _ in range(counted - (_frames() - 1)):
        _shallower()


def _frames() -> int:
    """How many there are, with this function's own."""
    frame: FrameType | None = _getframe()
    count = 0
    while frame:
        frame, count = frame.f_back, count + 1
    return count
