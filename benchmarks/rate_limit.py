"""Sampling from a stand-in server that takes 120 requests a minute, with and without `requests_per_minute`.

python benchmarks/rate_limit.py

The server refuses with 429 and no Retry-After. It counts in one of two ways: two requests in any second, or 120 in
any minute. There are 120 requests in the first case and 240 in the second. That is one and two minutes' worth.
"""

import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.results.folder import Folder

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import stages
from standin import Refusal, StandIn


def measure(window, stated):
    taken, count = [], 120 if window == 1 else 240

    def reply(_):
        if sum(time.monotonic() - when < window for when in taken) >= 2 * window:
            return Refusal(429, "Rate limit reached")
        taken.append(time.monotonic())
        return "pass"

    with StandIn(reply) as server, tempfile.TemporaryDirectory() as root:
        folder, start = Folder(Path(root)), time.monotonic()
        write_view(folder.tasks("d"), [Task(task_id="t", prompt="Write f.", entry_point="f", test="")])
        settings = Model(**server.settings(requests_per_minute=stated))
        sampling = Sampling(programs=count, suites=0)
        stages.sample(folder=folder, dataset="d", settings=settings, sampling=sampling, seeds=[0], prompts={})
        result = f"{count} replies in {time.monotonic() - start:.0f} s, with {len(server.requests) - count} refusals"
    return f"Counted over {window} s, requests_per_minute: {stated}: {result}"


if __name__ == "__main__":
    with ProcessPoolExecutor(4) as processes:
        print(*processes.map(measure, *zip(*product((1, 60), (None, 120)), strict=True)), sep="\n")
