"""The share of 256 request slots that stay busy, in sampling and in backprompting with real tests in the sandbox.

    python benchmarks/request_slots.py [sampling|backprompting] [--latency SECONDS]

A stand-in server in another process answers after a fixed time, and notes when each request came and went. The
share is taken from the first request's arrival to the last one's; after that there is nothing left to send.
Exits 1 below 95% in sampling, or 90% in backprompting.
"""

import argparse
import multiprocessing
import sys
import tempfile
import time
from pathlib import Path

from crosstest.experiments.backprompting.settings import Arm, Backprompting
from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.results.folder import Folder
from crosstest.sandbox.containers.images import ensure_image
from crosstest.sandbox.settings import Execution

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import stages
from standin import StandIn

SLOTS = 256
TARGETS = {"sampling": 0.95, "backprompting": 0.90}


def reply(asked):
    """Every program and suite is new, so that no cell comes from the store."""
    n = asked.seed
    if asked.kind == "memory":
        return f"- Finding {n}."
    if asked.kind == "suite":
        return "```python\n" + "".join(f"assert add({n}, {k}) == {n + k}\n" for k in range(5)) + "```"
    return f"```python\ndef add(a, b):\n    return a + b + ({n} % 2)\n```"


def serve(pipe, latency):
    with StandIn(reply, latency) as server:
        pipe.send(server.url)
        pipe.recv()
        pipe.send(server.spans)


def run(stage, folder, url):
    heads = [f'def add(a, b):\n    """Add two numbers (task {n})."""\n' for n in range(128)]
    tasks = [
        Task(task_id=str(n), prompt=h, head=h, entry_point="add", test="assert add(1, 2) == 3")
        for n, h in enumerate(heads)
    ]
    write_view(folder.tasks("sums"), tasks)
    settings = Model(engine="openai", model="stand-in", url=url, concurrency=SLOTS)
    given = {"folder": folder, "dataset": "sums", "settings": settings, "sampling": Sampling(), "prompts": {}}
    if stage == "sampling":
        stages.sample(**given, seeds=[0])
    else:
        ensure_image("base", [])
        arms = [Arm(feedback="oracle", memory="insights"), Arm(order="test_first"), Arm(order="code_first")]
        stages.backprompt(
            **given, seeds=[0, 1], backprompting=Backprompting(rounds=3, arms=arms), execution=Execution()
        )


def measure(stage, latency):
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(theirs, latency), daemon=True)
    server.start()
    with tempfile.TemporaryDirectory() as root:
        url, began = ours.recv(), time.process_time()
        run(stage, Folder(Path(root)), url)
    ours.send("stop")
    spans = ours.recv()
    first, last = min(start for start, _ in spans), max(start for start, _ in spans)
    share = sum(min(end, last) - start for start, end in spans) / (last - first) / SLOTS
    cpu = 1000 * (time.process_time() - began) / len(spans)
    print(
        f"{stage}: {share:.1%} of {SLOTS} slots busy over {last - first:.0f} s, at a latency of {latency} s;", end=" "
    )
    print(f"{len(spans)} requests, {cpu:.1f} ms of the job's own CPU time each")
    return share >= TARGETS[stage]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("stage", nargs="?", choices=TARGETS)
    parser.add_argument("--latency", type=float, default=2.0)
    options = parser.parse_args()
    met = [measure(stage, options.latency) for stage in ([options.stage] if options.stage else TARGETS)]
    sys.exit(not all(met))
