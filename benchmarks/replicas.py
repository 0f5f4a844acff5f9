"""The time that sampling takes with one replica and with four, through the real command.

    python benchmarks/replicas.py [--latency SECONDS]

Each replica starts a stand-in engine that answers 8 requests at once, each after a fixed time, as a busy GPU does. The
time runs from when the tasks are checked to when the view of all replies is written, so it includes every job's and
engine's start. Exits 1 unless four replicas take at most a third of the time of one, and give the same replies.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import standin
from lab import TASKS, Lab, read_rows, write_rows

REPLIES = "work/datasets/sums/models/m/replies.jsonl"


def measure(latency, replicas):
    command = standin.command(latency=latency)
    model = {"engine": "vllm", "model": "stand-in", "gpus": 0, "command": command, "concurrency": 8}
    with tempfile.TemporaryDirectory() as root:
        lab = Lab.create(Path(root), model | {"replicas": replicas}, sampling={"programs": 24, "suites": 16})
        tasks = [TASKS[0] | {"task_id": str(n), "prompt": f"# Task {n}\n{TASKS[0]['prompt']}"} for n in range(16)]
        write_rows(lab.root / "tasks.jsonl", tasks)
        lab.run("--", REPLIES, "--cores", "4")
        seconds = (lab.out / REPLIES).stat().st_mtime - (lab.out / "tasks" / "sums.jsonl").stat().st_mtime
        return seconds, read_rows(lab.out / REPLIES)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--latency", type=float, default=7.5)
    with ThreadPoolExecutor() as pool:  # both mostly wait
        (one, alone), (four, shared) = pool.map(partial(measure, parser.parse_args().latency), (1, 4))
    print(f"{len(alone)} requests: {one:.0f} s with one replica, {four:.0f} s with four, a ratio of {four / one:.2f}")
    print(f"The replies are {'the same' if alone == shared else 'different'}. Load average: {os.getloadavg()[0]:.0f}")
    sys.exit(four > one / 3 or alone != shared)
