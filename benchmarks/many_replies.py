"""One sampling job of 22,000 replies of 10 kB, one of 220,000, and a rerun of that which finds them all stored.

python benchmarks/many_replies.py [--tasks 110]

Exits 1 if the large job takes 2 GB of memory or 11 times as long as the small one, or if the rerun takes a minute.
"""

import argparse
import multiprocessing
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from crosstest.generation.models import Model
from crosstest.generation.settings import Sampling
from crosstest.records.tasks import Task
from crosstest.records.views import write_view
from crosstest.results.folder import Folder

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import stages
from standin import StandIn

SPAWN = multiprocessing.get_context("spawn")


def serve(pipe):
    """Each reply is a different stretch of crosstest's own source, which compresses about as a model's text does."""
    text = "".join(path.read_text() for path in sorted(Path(__file__).parents[1].glob("src/**/*.py")))

    def reply(asked):
        server.requests.clear()
        start = random.Random(asked.seed).randrange(len(text) - 10_000)
        return text[start : start + 10_000]

    with StandIn(reply) as server:
        pipe.send(server.url)
        pipe.recv()


def job(root, tasks, url):
    """Its seconds and its peak memory in MB."""
    folder = Folder(root)
    write_view(
        folder.tasks("d"), (Task(task_id=str(n), prompt=f"Task {n}", entry_point="f", test="") for n in range(tasks))
    )
    start, settings = time.monotonic(), Model(engine="openai", model="stand-in", url=url)
    sampling = Sampling(programs=100, suites=100)
    stages.sample(folder=folder, dataset="d", settings=settings, sampling=sampling, seeds=[0], prompts={})
    return time.monotonic() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10


def measure(label, root, tasks, url):
    with ProcessPoolExecutor(1, SPAWN) as process:
        seconds, memory = process.submit(job, root, tasks, url).result()
    files = [path.stat().st_size for path in Folder(root).store.rglob("*") if path.is_file()]
    view = Folder(root).replies("d", "m").stat().st_size
    print(f"{label} {200 * tasks:,} replies: {seconds:.1f} s, {memory} MB of memory;", end=" ")
    print(f"the store has {sum(files) / 1e6:.0f} MB in {len(files)} files, the view {view / 1e6:.0f} MB", flush=True)
    return seconds, memory


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--tasks", type=int, default=110, help="in the small job, with 200 replies each")
    count = parser.parse_args().tasks
    ours, theirs = SPAWN.Pipe()
    SPAWN.Process(target=serve, args=(theirs,), daemon=True).start()
    with tempfile.TemporaryDirectory() as scratch:
        address = ours.recv()
        small, _ = measure("Asking for", Path(scratch, "small"), count, address)
        large, peak = measure("Asking for", Path(scratch, "large"), 10 * count, address)
        again, _ = measure("Finding", Path(scratch, "large"), 10 * count, address)
    print(f"Ten times the replies took {large / small:.1f} times as long")
    sys.exit(peak >= 2000 or large > 11 * small or again >= 60)
