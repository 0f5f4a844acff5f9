"""guardian.py FOLDER COMMAND...: run a server until it ends or standard input closes, then leave nothing behind.

A job that is killed cannot stop its server, but the kernel closes the job's end of the pipe. The guardian has a
session of its own, so it outlives a signal to the job's process group.
"""

import ctypes
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_SECONDS_TO_STOP = 5.0
_PR_SET_CHILD_SUBREAPER = 36


def main(folder: str, *command: str) -> int:
    # Workers that the server orphans become our children, even those in another session.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    try:
        while server.poll() is None and not signals and not select.select([sys.stdin], [], [], 0.1)[0]:
            pass
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(_SECONDS_TO_STOP)
    finally:
        server.kill()
        status = server.wait()
        while left := psutil.Process().children(recursive=True):
            for process in left:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.02)
            with suppress(ChildProcessError):
                while os.waitpid(-1, os.WNOHANG)[0]:
                    pass
        shutil.rmtree(folder, ignore_errors=True)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
