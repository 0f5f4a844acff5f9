"""The supervisor: it reads requests, forks a child to run cells, and has the last word on each verdict.

Requests and answers are JSON lines. The first request configures it. A later one names a program and cells of the
current batch of cases, and is answered after the first timeout or a few seconds, so the host can store what is done.
"""

import gc
import json
import os
import signal
import sys
import time
from types import ModuleType
from typing import Any

from . import cell, libraries
from .cases import PROGRAM, Batch, compiled
from .channel import CANNOT_LOAD, FAULTY, IMPORTING, IN_FIRST_CALL, LOADING, STAGE, STARTED, Channel
from .confine import Confinement, fork, status
from .messages import clip
from .watch import FREE_SLEEP, SLEEP_FACTOR, Watch

_ANSWER_SECONDS = 2.0


class Supervisor:
    def __init__(self, confinement: Confinement, pipes: tuple[int, int], memory: int) -> None:
        self._confinement, self._pipes, self._memory = confinement, pipes, memory
        self._channel = Channel()
        self._nowhere = os.open(os.devnull, os.O_RDWR)
        self._address_space = 0
        self._spent = False
        libraries.pause_during_imports(self._channel, confinement.scratch)

    def answer(self, batch: Batch, request: dict[str, Any]) -> dict[str, Any]:
        cells = list(zip(request["positions"], request["limits"], strict=True))
        code = compiled(request["program"]["source"], PROGRAM, details=request["program"]["details"])
        if isinstance(code, str):
            row = ["e", 0.0, None, None, clip(code, 400), []]
            return {"rows": [row] * len(cells), "stage": 0, "importing": 0, "spent": False}
        program = cell.Program(code, **request["program"])
        self._address_space = int(status("/proc/self")[20]) + self._memory  # what is loaded here is not the program's
        rows: list[list[Any]] = []
        stage, importing, retried = 0, 0.0, False
        until = time.monotonic() + _ANSWER_SECONDS
        while len(rows) < len(cells) and not self._spent:
            group: list[cell.Assignment] = []
            for position, limit in cells[len(rows) :]:
                case = batch.prepared(position)
                shared = program.pure and case.pure
                if group and not shared:
                    break
                group.append((case, limit))
                if not (shared and request["share"]):
                    break
            done, stage = self._fork(batch, program, group, until)
            importing += max(0.0, min(60.0, self._channel.header[IMPORTING]))
            # The machine's out-of-memory killer sends the same signal as a program that kills itself.
            if done[-1][4] == "Killed by SIGKILL" and not (retried or self._spent):
                retried = True
                continue
            rows += done
            if done[-1][0] == "t" or (stage and request["share"]) or time.monotonic() > until:
                break
        return {"rows": rows, "stage": stage, "importing": importing, "spent": self._spent}

    def _fork(
        self, batch: Batch, program: cell.Program, group: list[cell.Assignment], until: float
    ) -> tuple[list[list[Any]], int]:
        """Rows for at least the first cell, and the stage at which the last one failed, if that matters."""
        shared = program.pure and group[0][0].pure
        channel, confinement = self._channel, self._confinement
        channel.reset()
        if (child := fork(harmless=shared)) == 0:
            try:
                gc.freeze()
                os.close(self._pipes[0])
                os.close(self._pipes[1])
                os.dup2(self._nowhere, 2)
                confinement.enter(self._address_space, harmless=shared)
                cell.Bench(batch, program, channel, confinement.scratch, shared).run(group, until, self._memory)
            finally:
                cell.leave(0)
        limits = [limit for _, limit in group]
        watch = Watch(child, channel, confinement, limits, self._memory)
        try:
            ending = watch.wait(self._pipes[0])
        finally:
            confinement.end_processes()
        rows = channel.rows()[: len(group)]
        if not channel.header[STARTED]:
            raise RuntimeError(f"A child ended before its first cell. {ending.message}")
        if channel.header[STAGE] == FAULTY and shared and rows:
            raise RuntimeError(f"The harness failed. {rows[-1][4]}")
        # What ran before in the same process may have caused a crash, so such a cell gets a process of its own.
        if not rows or (len(rows) == ending.position and ending.letter == "t"):
            rows.append([ending.letter, min(watch.used, limits[len(rows)]), None, None, ending.message, []])
        elif len(rows) > 1 and rows[-1][0] == "m":
            rows.pop()
        for position, seconds in watch.asleep.items():
            if position < len(rows):
                rows[position][1] = max(rows[position][1], round((seconds - FREE_SLEEP) / SLEEP_FACTOR, 3))
        if rows[-1][0] == "t" or rows[-1][1] > limits[len(rows) - 1]:
            rows[-1] = ["t", limits[len(rows) - 1], None, None, "", []]
        if not shared or program.crafty or channel.header[IMPORTING]:
            self._spent = not confinement.clean()
        stage = channel.header[STAGE] if ending.position == len(rows) - 1 else 0
        return rows, int(stage) if stage in {"t": (IN_FIRST_CALL, LOADING), "e": (CANNOT_LOAD,)}.get(
            rows[-1][0], ()
        ) else 0


def main() -> None:
    # Before any thread starts: a library's thread would take the signal that the supervisor waits for.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    confinement = Confinement()
    pipes = os.dup(0), os.dup(1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    sys.argv[:] = ["program.py"]
    sys.modules["__main__"] = ModuleType("__main__")
    with open(pipes[0], "rb") as requests, open(pipes[1], "wb") as answers:

        def send(answer: object) -> None:
            answers.write(json.dumps(answer).encode() + b"\n")
            answers.flush()

        settings = json.loads(requests.readline())
        libraries.preload(settings["preload"], confinement.scratch)
        libraries.preload_more(settings["imports"])
        confinement.clean()
        cell.warm_up()
        supervisor = Supervisor(confinement, pipes, settings["memory_mb"] << 20)
        for name in [name for name in sys.modules if name.startswith(f"{__package__}")]:
            del sys.modules[name]  # so that no program can import the harness
        gc.collect()
        gc.freeze()
        send({"contained": confinement.contained})
        for line in requests:
            request = json.loads(line)
            if "batch" in request:
                batch = Batch(**request.pop("batch"))
            send(supervisor.answer(batch, request))
