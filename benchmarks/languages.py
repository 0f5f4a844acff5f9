"""Judge a jury's C++ and Java programs with `crosstest eval`, and time that beside the bare tools.

python benchmarks/languages.py [--language cpp] [--every 1] [--no-timing]

It reads icpc_rmc2018.jsonl.gz and kattis_examples.jsonl.gz in CROSSTEST_DATA. The bare tools compile each program with
Kattis's flags, and run it on as many tests as crosstest did, on all cores. They too run in a container, one for each
core, but with nothing done between tests. Images are built before the clock starts. Exits 1 if a verdict is not the
jury's, or if crosstest is slower.
"""

import argparse
import gzip
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from crosstest.judge.runner import Runner
from crosstest.languages import LANGUAGES
from crosstest.records.tasks import Task
from crosstest.sandbox.containers.images import ensure_image
from crosstest.sandbox.settings import Execution

VERDICTS = {
    "accepted": {"passed"},
    "wrong_answer": {"failed"},
    "time_limit_exceeded": {"timeout"},
    "time_limit": {"timeout"},
    "time_limit_exceeded_not_needed": {"timeout"},
    "slow_do_not_use_for_tle": {"passed", "timeout"},  # the jury left it open
    "run_time_error": {"error", "crashed", "memory"},
}
BARE = """
import contextlib, pathlib, subprocess

def run(file, source, compiler, command, inputs, limit):
    pathlib.Path(file).write_text(source)
    if subprocess.run([*compiler, file], capture_output=True).returncode == 0:
        for given in inputs:
            with contextlib.suppress(subprocess.TimeoutExpired):
                subprocess.run(command, input=given, text=True, capture_output=True, timeout=limit)
"""


def problems():
    for name in ("icpc_rmc2018", "kattis_examples"):
        with gzip.open(Path(os.environ["CROSSTEST_DATA"], f"{name}.jsonl.gz")) as file:
            yield from map(json.loads, file)


def task_of(problem, language):
    tolerance = re.search(r"tolerance (\S+)", problem["validator_flags"] or "")
    return {
        "task_id": f"{problem['task_id']}/{language}",
        "prompt": problem["statement"],
        "language": language,
        "tests": [{"input": test["input"], "output": test["output"]} for test in problem["tests"]],
        "comparison": "tokens",
        "tolerance": tolerance and float(tolerance[1]),
        "time_limit": float(problem["time_limit"] or 2),
    }


def bare_case(task, sample):
    """With no -pthread, GCC passes over the image's precompiled header."""
    source, failed_on = sample["solution"], re.match(r"failed: On test (\d+)", sample["result"])
    if task["language"] == "cpp":
        compiler = [f"{platform.machine()}-conda-linux-gnu-g++", "-O2", "-std=gnu++23", "-static", "-DONLINE_JUDGE"]
        tools = "program.cpp", source, compiler, ["./a.out"]
    else:
        java = LANGUAGES["java"].compiled
        command = ["java", "-XX:+UseSerialGC", "-Xss64m", "-Xms2048m", "-Xmx2048m", java.run(source)[-1]]
        tools = java.compile(source).file, source, ["javac", "-encoding", "UTF-8", "-d", "."], command
    inputs = list(dict.fromkeys(test["input"] for test in task["tests"]))
    count = len(inputs) if sample["passed"] else int(failed_on[1]) if failed_on else 1
    return f"run(*{(*tools, inputs[:count], task['time_limit'])!r})"


@contextmanager
def timed(label, found):
    start, cpu = time.monotonic(), sum(os.times()[:4])
    yield
    found[label] = time.monotonic() - start, sum(os.times()[:4]) - cpu
    print(f"{label}: {found[label][0]:.1f} s, and {found[label][1]:.1f} s of CPU", flush=True)


def evaluate(folder, tasks, samples, times):
    for name, rows in (("tasks", tasks), ("samples", samples)):
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    command = [str(Path(sys.executable).with_name("crosstest")), "eval", "--tasks", "tasks.jsonl"]
    command += ["--set", "execution.memory_mb=512"]  # what Kattis's example of too much memory is written for
    with timed("crosstest eval", times):
        subprocess.run(
            [*command, "--samples", "samples.jsonl", "--out", "out"], cwd=folder, check=True, stdout=subprocess.DEVNULL
        )
    [path] = folder.glob("out/samples/*/*.jsonl")
    return list(map(json.loads, path.read_text().splitlines()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--language", choices=["cpp", "java"])
    parser.add_argument("--every", type=int, default=1, help="take every Nth problem")
    parser.add_argument("--no-timing", action="store_true", help="check only the verdicts")
    given = parser.parse_args()
    languages = [given.language] if given.language else ["cpp", "java"]
    tasks, samples, times = {}, [], {}
    for problem in list(problems())[:: given.every]:
        for each in (each for each in problem["submissions"] if each["language"] in languages):
            task = task_of(problem, each["language"])
            tasks[task["task_id"]] = task
            jury = {"file": each["file"], "jury": each["verdict"]}
            samples.append({"task_id": task["task_id"], "solution": each["source"], **jury})
    for image in ("base", *languages):
        ensure_image(image)
    with tempfile.TemporaryDirectory() as folder:
        judged = evaluate(Path(folder), tasks.values(), samples, times)
    differing = [row for row in judged if row["verdict"] not in VERDICTS[row["jury"]]]
    for row in differing:
        print(f"{row['task_id']} {row['file']}: the jury says {row['jury']}, and crosstest {row['result']}")
    print(f"{len(judged) - len(differing)} of {len(judged)} programs get the jury's verdict", flush=True)
    if given.no_timing:
        return int(bool(differing))
    with timed("bare tools", times), Runner(None, Execution(memory_mb=1 << 16)) as runner:
        jobs = []
        for row in judged:
            task = tasks[row["task_id"]]
            plain = Task(task_id="bare", prompt="", entry_point="run", test="", time_limit=600, image=task["language"])
            jobs.append(runner.cells(plain, BARE, [bare_case(task, row)]))
        assert all(job.result()[0].verdict == "passed" for job in jobs)
    return int(bool(differing) or times["crosstest eval"][0] > times["bare tools"][0])


if __name__ == "__main__":
    sys.exit(main())
