"""Why a cell did not pass, in words that are the same on every run."""

import builtins
import re
import reprlib
from types import TracebackType

from .compiling import CASE, PROGRAM
from .outputs import ADDRESS
from .reports import Ended, Frame, Report
from .rewriting import APART

globals()["__builtins__"] = dict(vars(builtins))

_LANDLOCK_SCRATCH = re.compile(r"/(?:[^\s'\"(]*/)?crosstest-[0-9a-f]{12}/(?:tmp|var)\b")
_PATH = re.compile(r"/(?:var/)?tmp/[^\s'\",)]*|/[^\s'\"(]*/lib/python3[.\d]*/(?:site-packages/)?")
_LINE, _FRAMES, _EXPLANATION = 200, 6, 1200

_short = reprlib.Repr()
_short.maxstring = _short.maxother = _short.maxlong = 160
_short.maxlist = _short.maxtuple = _short.maxset = _short.maxdict = 20
_short.maxlevel = 3


class NoPass(Exception):
    """A failure that the harness words itself."""


def kind_of(error: BaseException) -> Ended:
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == 12):
        return "memory"
    is_pytests = type(error).__name__ in ("Failed", "XFailed") and hasattr(error, "pytrace")
    return "assertion" if isinstance(error, AssertionError) or is_pytests else "exception"


def refusal(error: Exception) -> str:
    """Why some source does not compile."""
    return f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"


def does_not_compile(error: Exception, details: bool) -> Report:
    """The report of every cell of such a program."""
    if not (details and isinstance(error, SyntaxError) and error.lineno):
        return Report("exception", reason=clip(refusal(error), 2 * _LINE))
    frame = Frame("program", error.lineno, "", clip((error.text or "").strip()[:100]))
    return Report("exception", reason=clip(refusal(error), 2 * _LINE), frames=[frame])


def one_line(error: BaseException, case: str) -> str:
    """It names no line of the program, so it holds for all programs with the same syntax tree."""
    if type(error) is AssertionError and not error.args:
        lines = [line for name, line, _ in _frames(error.__traceback__) if name == CASE] if "\n" in case else []
        return clip(f"AssertionError: {_line(case, lines[-1])}" if lines else "AssertionError")
    return clip(" ".join(_explain(error)[: 4 * _LINE].split()))


def traceback(error: BaseException, sources: dict[str, str], last_call: str) -> tuple[list[Frame], str]:
    """The frames in the task's and the program's own code, and the reason at their end."""
    frames = [frame for frame in _frames(error.__traceback__) if frame[0] in sources]
    # How deep a recursion got can depend on the harness, and each place says enough once.
    frames = list(dict.fromkeys(frames))
    if len(frames) > _FRAMES:
        frames = frames[:2] + frames[2 - _FRAMES :]
    shown = [
        Frame(
            name[:-3],
            line,
            "" if function == "<module>" else function.removesuffix(APART),
            clip(_line(sources[name], line), 2 * _LINE),
        )
        for name, line, function in frames
    ]
    reason = clip(_explain(error), _EXPLANATION)
    return shown, f"{reason}\n{last_call}" if last_call and all(name != PROGRAM for name, _, _ in frames) else reason


def report_of(error: BaseException, sources: dict[str, str] | None, case: str = "", last_call: str = "") -> Report:
    """With `sources`, by file name, it has a traceback."""
    if (kind := kind_of(error)) == "memory":
        return Report(kind, reason="MemoryError")
    frames, reason = traceback(error, sources, last_call) if sources else ([], one_line(error, case))
    return Report(kind, reason=reason, frames=frames)


def raised_in_program(error: BaseException) -> bool:
    return any(name == PROGRAM for name, _, _ in _frames(error.__traceback__))


def show(value: object) -> str:
    try:
        return clip(_scrub(_short.repr(value)), 2 * _LINE)
    except Exception:
        return f"<{type(value).__name__}>"


def _explain(error: BaseException) -> str:
    try:
        text = _scrub(str(error)[: 4 * _EXPLANATION])
    except BaseException:
        text = ""
    if isinstance(error, NoPass):
        return text
    if isinstance(error, RecursionError):
        text = "maximum recursion depth exceeded"
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _frames(entry: TracebackType | None) -> list[tuple[str, int, str]]:
    frames = []
    while entry is not None:
        frames.append((entry.tb_frame.f_code.co_filename, entry.tb_lineno or 0, entry.tb_frame.f_code.co_name))
        entry = entry.tb_next
    return frames


def _line(source: str, number: int) -> str:
    return "".join(source.replace("\r\n", "\n").replace("\r", "\n").split("\n")[number - 1 : number]).strip()


def _scrub(text: str) -> str:
    text = text.replace("__main__.", "program.").replace(APART, "")
    if "0x" in text or "id=" in text:
        text = ADDRESS.sub("", text)
    if "/crosstest-" in text:
        text = _LANDLOCK_SCRATCH.sub("/tmp", text)
    return _PATH.sub(lambda found: "<scratch>" if "tmp/" in found[0] else "", text) if "/" in text else text


def clip(text: str, length: int = _LINE) -> str:
    text = text if len(text) <= length else text[: length - 3] + "..."
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
