"""The judge in a process of its own, which forks, spawns, is interrupted or dies."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

START = """
import multiprocessing, os, sys, threading, time
import crosstest

TASK = {"prompt": "Write add(a, b).", "test": "assert add(1, 2) == 3"}
RIGHT, SLOW = "def add(a, b): return a + b", "import time\\ndef add(a, b): time.sleep(600)"
judge = crosstest.Judge(workers=1, time_limit=300)
"""


@contextmanager
def caller(tmp_path, source):
    (script := tmp_path / "caller.py").write_text(START + source)
    with subprocess.Popen(
        [sys.executable, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def alive(processes, seconds=30):
    """An orphan that nobody has collected is dead too."""
    for _ in range(10 * seconds):
        left = psutil.wait_procs(processes, 0.1)[1]
        if not (processes := [each for each in left if each.status() != psutil.STATUS_ZOMBIE]):
            break
    return processes


def test_a_killed_caller_leaves_no_container_though_its_fork_lives_on(tmp_path):
    source = """
assert judge.run(TASK, RIGHT).passed
threading.Thread(target=judge.run, args=(TASK, SLOW)).start()
if os.fork() == 0:
    print(os.getpid(), flush=True)
    sys.stdin.readline()
    print(judge.run(TASK, RIGHT).verdict, flush=True)
    os._exit(0)
time.sleep(600)
"""
    with caller(tmp_path, source) as process:
        fork = int(process.stdout.readline())
        containers = [each for each in psutil.Process(process.pid).children(recursive=True) if each.pid != fork]
        process.kill()
        assert containers
        assert alive(containers) == []
        print(file=process.stdin, flush=True)
        assert process.stdout.readline() == "passed\n"


def test_ctrl_c_ends_the_programs_and_the_judge_goes_on(tmp_path):
    source = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)

def pairs():
    yield from [(TASK, SLOW)] * 20
    threading.Timer(0.2, print, ["running"], {"flush": True}).start()

assert judge.run(TASK, RIGHT).passed
try:
    list(judge.run_many(pairs()))
except KeyboardInterrupt:
    print(judge.run(TASK, RIGHT).verdict, flush=True)
threading.Thread(target=judge.run, args=(TASK, SLOW), daemon=True).start()
sys.stdin.readline()
"""
    with caller(tmp_path, source) as process:
        assert process.stdout.readline() == "running\n"
        containers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == "passed\n"
        assert containers
        assert alive(containers) == []
        process.stdin.close()
        assert process.wait(60) == 0  # it does not wait for the slow program


@pytest.mark.by_hand
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_of_processes(tmp_path, method):
    source = f"""
if __name__ == "__main__":
    judge.run(TASK, RIGHT)
    with multiprocessing.get_context({method!r}).Pool(2) as pool:
        results = pool.starmap(judge.run, [(TASK, RIGHT), (TASK, "def add(a, b): return 0")] * 3)
    print(*(result.verdict for result in results), judge.run(TASK, RIGHT).verdict)
"""
    with caller(tmp_path, source) as process:
        assert process.communicate(timeout=120)[0].split() == [*["passed", "failed"] * 3, "passed"]
