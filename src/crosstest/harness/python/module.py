"""The fresh `__main__` that a cell runs in."""

import builtins
import linecache
import sys
from opcode import opname
from os import makedirs
from sys import setrecursionlimit, settrace
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

from ..process.channel import STAGE, STARTED
from ..process.children import Surroundings
from . import failures, libraries, recursion
from .compiling import PREAMBLE, PROGRAM, TaskCode, compiled_program, names_in
from .failures import NoPass
from .orders import COMPILING, LATER, LOADING
from .reports import Arc, send

globals()["__builtins__"] = dict(vars(builtins))
_modules = sys.modules
_PAUSES = ("YIELD_VALUE", "RESUME")  # where a generator stands when it yields, which a tracer is told as a return


class ReadyProgram(NamedTuple):
    source: str
    code: CodeType
    words: frozenset[str]  # every name in it
    details: bool  # report a traceback, and the lines that ran


def ready_program(task: TaskCode, source: str, details: bool, around: Surroundings) -> ReadyProgram | None:
    """In the supervisor. None, once that is reported, if the program does not compile."""
    if not isinstance(code := compiled_program(source), CodeType):
        refuse(code, details, around)
        return None
    words = names_in(code)
    libraries.preload_standard(task.words | words)
    return ReadyProgram(source, code, words, details)


def refuse(error: Exception, details: bool, around: Surroundings) -> None:
    channel = around.channel
    channel.reset()
    send(channel, failures.does_not_compile(error, details))
    channel.header[STARTED], channel.header[STAGE] = 1, COMPILING


def new_module(around: Surroundings, seed: int | None) -> ModuleType:
    module = _modules["__main__"] = ModuleType("__main__")
    space = vars(module)
    space["__builtins__"], space["__file__"] = builtins, f"{around.private}/{PROGRAM}"
    setrecursionlimit(recursion.LIMIT)
    if seed is not None:
        libraries.seed(seed)
    return module


def load_preamble(task: TaskCode, program: ReadyProgram, space: dict[str, Any], around: Surroundings) -> None:
    around.channel.header[STAGE] = LOADING
    if task.given.preamble:
        execute(task.preamble, space)
        if task.root in space and task.root not in program.words:
            del space[task.root]  # a star import in the preamble must not answer for the program


def load_program(program: ReadyProgram, space: dict[str, Any], around: Surroundings) -> None:
    execute(program.code, space)
    around.channel.header[STAGE] = LATER


def entry_of(task: TaskCode, space: dict[str, Any]) -> Any:
    if task.root not in space:
        raise NoPass(f"NameError: the program does not define {task.root}")
    return space[task.root]


def reseed(task: TaskCode, program: ReadyProgram, seed: int | None) -> None:
    """So that a case draws the same numbers whatever the program drew. A module may choose its own seed."""
    if seed is not None and all(words.isdisjoint(("seed", "setstate")) for words in (task.words, program.words)):
        libraries.seed(seed)


def execute(code: CodeType | Exception, space: dict[str, Any]) -> None:
    """As the top level of a file."""
    if not isinstance(code, CodeType):
        raise NoPass(failures.refusal(code))
    recursion.call_at(1, FunctionType(code, space))


def publish(sources: dict[str, str], around: Surroundings) -> None:
    """Let the code find its source, as a script can: for `inspect`, and for a process that imports it afresh."""
    path = f"{around.private}/{PROGRAM}"
    for name, source in (*sources.items(), (path, sources[PROGRAM])):
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    sys.path.insert(0, around.scratch)
    if any("multiprocessing" in source or "__file__" in source for source in sources.values()):
        makedirs(around.private, exist_ok=True)
        with open(path, "w", errors="replace") as file:
            parts = [sources[PREAMBLE], sources[PROGRAM]]
            file.write("".join(f"exec({part!r})\n" for part in parts) if parts[0] else parts[1])


def trace(arcs: set[Arc]) -> object:
    """Add each step from line to line that the program takes from now on."""

    def on_call(called: FrameType, *_: object) -> Any:
        code, last = called.f_code, called.f_lineno or 0
        if code.co_filename != PROGRAM:
            return None

        def on_event(frame: FrameType, event: str, _: object) -> Any:
            nonlocal last
            if event == "line":
                arcs.add((last, last := frame.f_lineno))
            elif event == "return" and opname[code.co_code[frame.f_lasti]] not in _PAUSES:
                arcs.add((last, -code.co_firstlineno))
            return on_event

        return on_event

    settrace(on_call)
    if "threading" in _modules:
        _modules["threading"].settrace(on_call)
    return on_call
