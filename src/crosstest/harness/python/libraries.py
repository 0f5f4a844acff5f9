"""Installed libraries: imported once where possible, never at the program's expense, and seeded."""

import builtins
import importlib
import os
import random
import signal
import sys
from _thread import get_ident
from collections.abc import Callable, Sequence
from contextlib import suppress
from gc import freeze
from os import getpid
from time import process_time
from typing import Any

from ..process.channel import IMPORTING, STARTED, UNCHARGED_SECONDS, Channel

globals()["__builtins__"] = dict(vars(builtins))

_COMMON = ("bisect", "copy", "functools", "heapq", "itertools", "linecache", "math", "operator", "re", "string")
_TESTING = ("numpy", "numpy.random", "numpy.testing", "unittest.mock", "pytest", "tempfile", "threading")

_STANDARD = {"dataclasses", "datetime", "decimal", "fractions", "hashlib", "statistics", "threading", "typing"}
_LARGE_IMPORT = 0.02  # seconds

_seed_random = random.seed
_entropy = random.Random()
_seed = 0
_seeded_process = 0
after_import: list[Callable[[], None]] = []


def preload(source: str | None, folder: str) -> None:
    """With no source, stay small: a fork costs in proportion to the memory that it copies."""
    for name in _COMMON:
        importlib.import_module(name)
    if source is not None:
        from . import frameworks

        exec(source, {})
        for name in _TESTING:
            importlib.import_module(name)
        frameworks.warm_up(folder)


def preload_standard(words: frozenset[str]) -> None:
    """Each cell would otherwise import these again."""
    for name in sorted(words & _STANDARD - sys.modules.keys()):
        importlib.import_module(name)


def preload_more(statements: Sequence[str]) -> None:
    """Imports that programs make anyway. One that fails is left to fail in them."""
    threads = len(os.listdir("/proc/self/task"))
    signal.signal(signal.SIGALRM, lambda *_: os._exit(1))
    signal.alarm(int(UNCHARGED_SECONDS))
    for statement in statements:
        with suppress(Exception):
            exec(statement, {})
    signal.alarm(0)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    if len(os.listdir("/proc/self/task")) > threads:
        raise RuntimeError("A library started a thread, which a fork would lose")


def pause_during_imports(channel: Channel, scratch: str) -> None:
    """Python calls this function of its import system only for a module that is not loaded yet."""
    bootstrap: Any = sys.modules["_frozen_importlib"]
    load, main_thread, modules = bootstrap._find_and_load, get_ident(), sys.modules
    depth = 0

    def find_and_load(name: str, import_: object) -> object:
        nonlocal depth
        if depth or not channel.header[STARTED] or get_ident() != main_thread:
            return load(name, import_)
        had_numpy, module = "numpy.random" in modules, None
        depth += 1
        start = process_time()
        channel.pause()
        try:
            module = load(name, import_)
            if not had_numpy and "numpy.random" in modules:
                _seed_numpy()
            for action in after_import:
                action()
            return module
        finally:
            depth -= 1
            channel.header[IMPORTING] += (seconds := process_time() - start)
            if seconds > _LARGE_IMPORT:
                freeze()  # or the program would pay for each collection that walks the library's objects
            channel.resume(charge=str(getattr(module, "__dict__", {}).get("__file__")).startswith(scratch))

    bootstrap._find_and_load = find_and_load


def seed(value: int) -> None:
    global _seed
    _seed = value
    _seed_random(value)
    if "numpy.random" in sys.modules:
        _seed_numpy()


def nothing_drawn() -> bool:
    """Whether the generators are as `seed` left them. It seeds them again."""
    before = _states()
    seed(_seed)
    return before == _states()


def _states() -> list[object]:
    numpy: Any = sys.modules.get("numpy.random")
    state = numpy.get_state() if numpy else None
    return [random.getstate(), state and (state[1].tobytes(), state[2:], _entropy.getstate())]


def _seed_numpy() -> None:
    global _seeded_process
    numpy: Any = sys.modules["numpy.random"]
    numpy.seed(_seed)
    _entropy.seed(_seed + 1)
    _seeded_process = getpid()
    numpy.bit_generator.randbits = _random_bits


def _random_bits(count: int) -> int:
    """Where `default_rng()` gets its seed. A program's own child processes must not all draw the same one."""
    return (_entropy if getpid() == _seeded_process else random.SystemRandom()).getrandbits(count)
