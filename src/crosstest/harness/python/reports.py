"""What a child writes to the channel: a line for each value that a call returned, and a line when a cell ends."""

import builtins
from _json import encode_basestring_ascii as quote
from collections.abc import Callable, Sequence
from os import getpid
from typing import Literal, NamedTuple

from ..process.channel import STAGE, Channel
from .orders import FAULTY

globals()["__builtins__"] = dict(vars(builtins))

VALUE, SUMMARY = "=", "~"  # start a line with a value, and with the summary of a long one. A report starts with "{".

Ended = Literal["normally", "assertion", "exception", "memory", "cheating", "never"]
# A step from one line to the next. As in coverage.py, leaving a function is a step to minus its first line.
Arc = tuple[int, int]


class Frame(NamedTuple):
    """One step of a traceback."""

    source: str  # program, preamble, setup or test
    line: int
    function: str  # empty at the top level
    code: str

    def __str__(self) -> str:
        return f"{self.source}, line {self.line}{self.function and f', in {self.function}'}\n    {self.code}"


class Report(NamedTuple):
    """How a cell's code ended. The judge makes a verdict of it."""

    ended: Ended
    seconds: float = 0.0
    reason: str = ""  # why it did not end normally
    output: str | None = None  # a digest of what the entry point returned
    returned: str = ""  # by the last call of the entry point, for people to read
    note: str | None = None  # what the case gave to `__note__`
    arcs: Sequence[Arc] = ()  # with details: the steps that the program took
    frames: Sequence[Frame] = ()  # with details: the traceback that leads to `reason`


def send(channel: Channel, report: Report, seconds: float = 0.0) -> None:
    """As a JSON object. The `json` module would be slower here, and a program could have patched it."""
    line = f'{{"ended":"{report.ended}","seconds":{seconds}'
    if report.reason:
        line += f',"reason":{quote(report.reason)}'
    if report.output:
        line += f',"output":"{report.output}"'
    if report.returned:
        line += f',"returned":{quote(report.returned)}'
    if report.note is not None:
        line += f',"note":{quote(report.note)}'
    if report.arcs or report.frames:
        frames = [
            f"[{quote(each.source)},{each.line},{quote(each.function)},{quote(each.code)}]" for each in report.frames
        ]
        line += f',"arcs":{list(map(list, report.arcs))},"frames":[{",".join(frames)}]'
    channel.write(line + "}")


def timed(channel: Channel, limit: float, cell: Callable[[], Report]) -> Report:
    """Run a cell on the clock, and send its report."""
    process = getpid()
    channel.begin(limit)
    try:
        report = cell()
    except MemoryError:
        channel.reserve.close()
        report = Report("memory", reason="MemoryError")
    except Exception as error:  # a program can make the harness fail too
        report = Report("exception", reason=type(error).__name__)
        channel.header[STAGE] = FAULTY
    if getpid() == process:  # a fork of the program's may have run on to here
        send(channel, report, round(channel.used(), 4))
    return report
