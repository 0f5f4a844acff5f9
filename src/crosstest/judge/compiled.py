"""A script in a compiled language. It is compiled once, under limits of its own, and then started for each case."""

import re
import signal
import threading
from collections import OrderedDict
from concurrent.futures import Future
from typing import NamedTuple

from crosstest.errors import JobError
from crosstest.harness.commands import CommandOrder, packed
from crosstest.harness.protocol import Work
from crosstest.judge.attempts import Attempt, Send
from crosstest.judge.endings import ran
from crosstest.languages import LANGUAGES
from crosstest.languages.language import STACK_MB, Compiled
from crosstest.records.cells import Cell, Verdict
from crosstest.sandbox.container import Answer, Preset

COMPILE_SECONDS = 30.0
COMPILE_MB = 2048
BUILD_MB = 128  # of the files that a compiler makes
NOT_COMPILED = "It does not compile"

_KEPT_BYTES = 256 << 20
_MESSAGE_CHARACTERS = 3000
_FOLDERS = re.compile(r"(?<![^\s(])/?(?:[\w.+-]+/)*(?:opt/env|tmp)/(?:[\w.+-]+/)*")
_TEMPORARY = re.compile(r"\bcc\w{6}\.o\b")


class Build(NamedTuple):
    files: bytes = b""  # packed. They are only ever passed on to a container, unread.
    fault: str = ""  # why there are none


def run(send: Send, attempt: Attempt, stdin: bytes, limit: float, most_output: int) -> tuple[Cell, bytes]:
    """The cell is `passed` if the program came to a normal end."""
    task = attempt.task
    language = LANGUAGES[task.language].compiled
    assert language
    # No test is ever sent to these containers, and the reference has one to itself.
    preset = Preset(task.language, (), preloaded=False, secrets=attempt.program == task.reference)
    build = _builds.of(send, preset, language, attempt.program)
    if build.fault:
        return Cell(Verdict.ERROR, reason=build.fault), b""
    allowed = limit + language.start_seconds
    order = CommandOrder(language.run(attempt.program), len(stdin), most_output, STACK_MB << 20)
    work = Work("command", order, [allowed], len(stdin) + len(build.files))
    work = work._replace(runtime_mb=language.runtime_mb, reserved_mb=language.reserved_mb)
    answer = send(preset, work, stdin + build.files)
    cell = _ending(language, answer, allowed)
    seconds = max(round(cell.seconds - language.start_seconds, 4), answer.ending.least_limit)
    if cell.verdict is Verdict.TIMEOUT or seconds > limit:
        return Cell(Verdict.TIMEOUT, limit), answer.output
    return cell._replace(seconds=seconds), answer.output


def _ending(language: Compiled, answer: Answer, limit: float) -> Cell:
    (cell, _, reported), ending = ran(answer, [limit])[0], answer.ending
    errors, seconds = cell.note or "", cell.seconds
    failed = (ending.how, ending.status) != ("exit", 0)
    if cell.verdict is Verdict.MEMORY or (failed and language.out_of_memory.search(errors)):
        return Cell(Verdict.MEMORY, seconds, "It ran out of memory")
    if not reported or cell.verdict is not Verdict.PASSED or not failed:
        return Cell(cell.verdict, seconds, cell.reason)
    if uncaught := language.uncaught.search(errors):
        return Cell(Verdict.ERROR, seconds, _tidy(uncaught[0]))
    if ending.how == "signal":
        names = {number.value: number.name for number in signal.Signals}
        return Cell(Verdict.CRASHED, seconds, f"Killed by {names.get(ending.status, 'a signal')}")
    return Cell(Verdict.ERROR, seconds, f"It exited with status {ending.status}")


def _compile(send: Send, preset: Preset, language: Compiled, program: str) -> Build:
    file, command = language.compile(program)
    source = packed({file: program.encode(errors="replace")})
    order = CommandOrder(command, 0, BUILD_MB << 20, 64 << 20, makes_files=True)
    work = Work("command", order, [COMPILE_SECONDS], len(source), memory_mb=COMPILE_MB)
    answer = send(preset, work._replace(runtime_mb=language.runtime_mb, reserved_mb=language.reserved_mb), source)
    cell, ending = ran(answer, [COMPILE_SECONDS])[0].cell, answer.ending
    said = _tidy(cell.note or "")
    if cell.verdict is Verdict.TIMEOUT:
        return Build(fault=f"{NOT_COMPILED} within {COMPILE_SECONDS:g} seconds")
    if cell.verdict is Verdict.MEMORY:
        return Build(fault=f"{NOT_COMPILED} within {COMPILE_MB:,} MB of memory")
    if len(answer.output) > BUILD_MB << 20 or re.search("File too large|No space left on device", said):
        return Build(fault=f"{NOT_COMPILED} to at most {BUILD_MB} MB")
    if (ending.how, ending.status) == ("exit", 0) and answer.output:
        return Build(answer.output)
    if not said or ending.status == 127 or "Killed signal terminated program" in said:
        raise JobError(f"The compiler stopped, which is no fault of a program ({ending.how} {ending.status}). {said}")
    # A table shows only a message's first line.
    first = next((line for line in said.splitlines() if re.search(r"\berror:|undefined reference", line)), "")
    return Build(fault=f"{NOT_COMPILED}: {said if said.startswith(first) else first[:300] + chr(10) + said}")


def _tidy(message: str) -> str:
    """Without folders and temporary names, since a message goes into prompts, and has to be the same each time."""
    message = _TEMPORARY.sub("program.o", _FOLDERS.sub("", message)).strip()
    return message if len(message) <= _MESSAGE_CHARACTERS else f"{message[:_MESSAGE_CHARACTERS]}\n..."


class _Builds:
    """The latest builds. One depends only on its language and its program, so all runners share them."""

    def __init__(self) -> None:
        self._builds = OrderedDict[tuple[str, str], Future[Build]]()
        self._lock = threading.Lock()

    def of(self, send: Send, preset: Preset, language: Compiled, program: str) -> Build:
        key, mine = (preset.image, program), Future[Build]()
        with self._lock:
            found = self._builds.setdefault(key, mine)
            self._builds.move_to_end(key)
        if found is not mine:
            return self.of(send, preset, language, program) if found.exception() else found.result()
        try:
            build = _compile(send, preset, language, program)
        except BaseException as error:
            with self._lock:
                del self._builds[key]
            mine.set_exception(error)
            raise
        mine.set_result(build)
        self._forget_the_oldest()
        return build

    def _forget_the_oldest(self) -> None:
        with self._lock:
            kept = 0
            for key, build in reversed(list(self._builds.items())):
                if build.done() and (kept := kept + len(build.result().files) + (64 << 10)) > _KEPT_BYTES:
                    del self._builds[key]


_builds = _Builds()
