"""A program that reads standard input and prints, run from its start to its exit as `python` would."""

import atexit
import builtins
import gc
import resource
import sys
from collections.abc import Callable
from contextlib import suppress
from types import CodeType
from typing import Any
from weakref import ref

from ..process.children import Surroundings
from . import failures, libraries, module
from .compiling import PREAMBLE, PROGRAM, compiled, names_in
from .orders import ScriptOrder
from .reports import Arc, Report, timed

globals()["__builtins__"] = dict(vars(builtins))
_FINALISERS = ("__del__", "yield", "weakref")  # without these, no code of the program's runs as an object is dropped


def prepare(fields: list[Any], limit: float, around: Surroundings) -> Callable[[], None] | None:
    """In the supervisor: compile, and return what the child is to do."""
    order, codes = ScriptOrder(*fields), []
    for code in (compiled(order.preamble, PREAMBLE), compiled(order.program, PROGRAM)):
        if not isinstance(code, CodeType):
            module.refuse(code, order.details, around)
            return None
        libraries.preload_standard(names_in(code))
        codes.append(code)

    def in_the_child() -> None:
        _open_streams(order.most_output)
        module.publish({PREAMBLE: order.preamble, PROGRAM: order.program}, around)
        atexit._clear()
        timed(around.channel, limit, lambda: _run(order, codes, around))

    return in_the_child


def _open_streams(most_output: int) -> None:
    most = min(most_output + 1, resource.getrlimit(resource.RLIMIT_FSIZE)[1])
    resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
    options = {"encoding": "utf-8", "errors": "surrogateescape", "newline": "\n", "closefd": False}
    sys.stdin = sys.__stdin__ = open(0, **options)  # type: ignore[call-overload, misc]  # noqa: SIM115
    sys.stdout = sys.__stdout__ = open(1, "w", **options)  # type: ignore[call-overload, misc]  # noqa: SIM115


def _run(order: ScriptOrder, codes: list[CodeType], around: Surroundings) -> Report:
    arcs = set[Arc]()
    if order.details:
        module.trace(arcs)
    report = _execute(order, codes, around)
    _finalise(has_finalisers=any(word in order.preamble + order.program for word in _FINALISERS))
    sys.settrace(None)
    return report._replace(arcs=sorted(arcs))


def _execute(order: ScriptOrder, codes: list[CodeType], around: Surroundings) -> Report:
    space = vars(module.new_module(around, order.seed))
    try:
        for code in codes:
            module.execute(code, space)
    except SystemExit as error:
        if error.code not in (None, 0) and not order.any_exit:
            return Report("exception", reason=failures.one_line(error, ""))
    except MemoryError:
        raise  # nothing more can be done until some memory is freed
    except BaseException as error:
        report = failures.report_of(
            error, {PREAMBLE: order.preamble, PROGRAM: order.program} if order.details else None
        )
        return report if report.ended == "memory" else report._replace(ended="exception")
    return Report("normally")


def _finalise(has_finalisers: bool) -> None:
    """The steps of Python's own exit, in its order. An object that is dropped can still use the module's names."""
    with suppress(BaseException):
        if "threading" in sys.modules:
            sys.modules["threading"]._shutdown()
    atexit._run_exitfuncs()
    _flush()
    main: Any = sys.modules.pop("__main__", None)
    if has_finalisers and main:
        gc.unfreeze()  # a large import sets all objects aside, the program's too
        gc.collect()
        sys.stdout = sys.__stdout__
        alive, main = ref(main), None
        gc.collect()
        main = alive()
    getattr(main, "__dict__", {}).clear()  # which flushes every file that is still open
    gc.collect()
    with suppress(BaseException):
        sys.stdout = sys.__stdout__  # a stream of the program's own is flushed as it is dropped
    _flush()


def _flush() -> None:
    for name in ("stdout", "__stdout__"):
        with suppress(BaseException):
            getattr(sys, name).flush()
