"""What the harness learns of the values that a test meets, without changing them or the calls that made them."""

import builtins
from _blake2 import blake2b
from _signal import SIG_DFL, SIGALRM, alarm, signal  # type: ignore[import-not-found]
from collections.abc import Callable
from contextlib import suppress
from os import _exit, close, pipe, read, waitpid, write
from sys import getprofile, gettrace
from types import FunctionType, MethodType
from typing import Any

from ..process.channel import STAGE, Channel, family_time
from ..process.confine import bare_fork
from .compiling import TaskCode
from .failures import show
from .matchers import fools, suspects_in
from .orders import LATER
from .outputs import CUT, SCALARS, Canon, Touchy, brief, digest_of
from .patches import is_a

globals()["__builtins__"] = dict(vars(builtins))
# For one cell, so that a test with a million comparisons is not slowed without end.
_MOST_ITEMS, _MOST_COPIES = 2_000_000, 50


class Observer:
    """One for a program. `start` begins a new cell. rewriting.py says where a test calls its methods."""

    def __init__(self, channel: Channel, task: TaskCode, source: str) -> None:
        self._channel, self._header, self._task = channel, channel.header, task
        self._borrows = "mock" in source or "pytest" in source
        self._names = {task.root, task.method}
        self.target: Any = None
        self.tracer: object = None
        self.sets_hooks = False  # the test itself may
        self.start()

    def start(self, digests: bool = True) -> None:
        self._digests, self.returned = digests, ""
        self._texts: list[str] = []
        self._canon: Canon | None = None
        self._has_output = False
        self._items = self._copies = 0
        self.rigged = self.last_call = ""

    def watch(self, target: object) -> None:
        """The entry point is a function, one method of a class, or else all of a class's public methods."""
        self.target = target
        if self._task.method is None and is_a(target, type):
            self._names = {name for name in vars(target) if name[0] != "_" and callable(getattr(target, name, None))}

    def output(self, raised: bool) -> str | None:
        if not self._has_output:
            return None
        return digest_of("\n".join(self._texts) + "\n!" * raised)

    def seen(self, callee: Any, value: Any) -> object:
        """A call has returned. `callee` is the function, or the name of the method."""
        if not self._is_entry(callee):
            return value
        self._header[STAGE] = LATER
        kind = type(value)
        if kind is bool or (kind is int and -(2**63) < value < 2**63):
            self.returned = repr(value)
            text: str | None = self.returned
        else:
            self._channel.pause()
            try:
                self.returned, text = brief(value), None
                if self._digests:
                    self._canon = self._canon or Canon()
                    text = self._canon.of(value)
                    if text and self.returned[0] == "<":
                        self.returned = text[:200] + CUT * (len(text) > 200)
            except Touchy:
                text = self._in_a_copy(lambda: blake2b(ascii(Canon(bold=True).of(value)).encode()).hexdigest()) or None
            except Exception:  # an object that breaks when looked at has no output, and the test meets it as it is
                text = None
            finally:
                self._channel.resume()
        if self._digests:
            self._texts.append(text or "")
            self._has_output |= text is not None
        return value

    def checked(self, as_truth: bool, value: object) -> object:
        """The test is about to compare a value, or to pass it on."""
        if type(value) in SCALARS or self._items > _MOST_ITEMS or self.rigged:
            return value
        self._channel.pause()
        try:
            self.check_hooks()
            suspects, items = suspects_in(value, self._borrows)
            self._items += items + 10
            if suspects and self._in_a_copy(lambda: "yes" * any(fools(each, as_truth) for each in suspects)):
                self.rigged = "Returned an object that compares equal to anything"
        except Exception:
            pass
        finally:
            self._channel.resume()
        return value

    def described(self, callee: object, function: Any) -> object:
        """Only in the second run that gives a traceback: the function, wrapped to describe each call."""
        if not self._is_entry(callee):
            return function

        def call(*arguments: object, **keywords: object) -> object:
            self._channel.pause()
            shown = [show(each) for each in arguments] + [f"{name}={show(each)}" for name, each in keywords.items()]
            self._channel.resume()
            self.last_call = ""
            value = function(*arguments, **keywords)
            self._channel.pause()
            start = "with " if type(function) is MethodType and is_a(self.target, type) else self._task.root
            self.last_call = f"The last call, {start}({', '.join(shown)}), returned {show(value)}"
            self._channel.resume()
            return value

        return call

    def check_hooks(self) -> None:
        if not self.sets_hooks and (gettrace() is not self.tracer or getprofile() is not None):
            self.rigged = "Left a trace or profile hook, which can skip the test's lines"

    def _is_entry(self, callee: Any) -> bool:
        if callee is self.target:
            return not issubclass(type(callee), type)
        if type(callee) is MethodType:
            callee = callee.__func__
        if type(callee) is FunctionType and (self._task.method or is_a(self.target, type)):
            callee = callee.__name__
        return type(callee) is str and callee in self._names

    def _in_a_copy(self, look: Callable[[], str]) -> str:
        """Run a value's own methods in a copy of this process, where what they change is thrown away."""
        self._copies += 1
        if self._copies > _MOST_COPIES:
            return ""
        self._channel.clock = family_time
        reading, writing = pipe()
        if (child := bare_fork()) == 0:
            try:
                signal(SIGALRM, SIG_DFL)
                alarm(2)
                write(writing, look().encode())
            finally:
                _exit(0)
        close(writing)
        answer = read(reading, 4096)
        close(reading)
        with suppress(ChildProcessError):
            waitpid(child, 0)
        return answer.decode()
