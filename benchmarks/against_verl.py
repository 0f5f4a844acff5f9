"""Time `crosstest.rewards.compute_score` beside verl's `prime_code`, on the same LiveCodeBench programs and tests.

python benchmarks/against_verl.py TASKS SAMPLES --verl FOLDER [--every 6] [--first-pass]

TASKS has LiveCodeBench's rows, SAMPLES is an `eval_all.json` of its harness, and FOLDER is a checkout of verl.
Each side is one process that scores one reply at a time, and its start is timed too. prime_code isolates nothing, so it
runs inside bubblewrap. verl has it run a failing program again on each test, for partial credit, and `--first-pass`
leaves that out.

Programs that LiveCodeBench recorded as too slow are left out, since they cost their limit either way. Exits 1 below
three times as fast.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from crosstest.datasets.livecodebench import _private
from crosstest.system.rows import MAX_DOCUMENT, read_rows

GOAL = 3
OURS = """
from crosstest.rewards import compute_score
score = lambda reply, tests: compute_score("livecodebench", reply, tests)
"""
# Its one use of pyext, which does not install on Python 3.11, is to make a module from a text.
THEIRS = """
import sys, types

def from_string(name, _, source):
    sys.modules[name] = module = types.ModuleType(name)
    exec(source, vars(module))
    return module

sys.modules["pyext"] = types.SimpleNamespace(RuntimeModule=types.SimpleNamespace(from_string=from_string))
sys.path.insert(0, sys.argv[2])
import json, prime_code

def score(reply, tests):
    if sys.argv[3] == "whole":
        return prime_code.compute_score(reply, tests, continuous=True)[0] == 1
    program = reply.split("```python")[-1].split("```")[0]
    return all(each is True for each in prime_code.apps_check_correctness(json.loads(tests), program, 5, False)[0])
"""
# The CPU time of containers, which are still running, and of all that has ended.
SCORE = """
import json, sys, psutil
scores = [float(score(*pair)) for pair in json.load(open(sys.argv[1]))]
me = psutil.Process()
print(json.dumps([scores, sum(sum(each.cpu_times()[:4]) for each in [me, *me.children(recursive=True)])]))
"""


def pairs_of(tasks, samples, every):
    replies = {row.fields["question_id"]: row.fields for row in read_rows(samples, MAX_DOCUMENT)}
    for whole in islice(read_rows(tasks, MAX_DOCUMENT), 0, None, every):
        row = whole.fields
        cases = json.loads(row["public_test_cases"]) + _private(whole, row["private_test_cases"])
        tests = {
            "inputs": [case["input"] for case in cases],
            "outputs": [case["output"] for case in cases],
            "fn_name": json.loads(row["metadata"]).get("func_name"),
        }
        sampled = replies[row["question_id"]]
        for reply, recorded in zip(sampled["output_list"], sampled["metadata"], strict=True):
            if "time limit" not in recorded.lower() and "timeout" not in recorded.lower():
                yield reply, json.dumps(tests)


def timed(name, command):
    start = time.monotonic()
    said = subprocess.run(command, check=True, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True).stdout
    seconds = time.monotonic() - start
    scores, cpu = json.loads(said.splitlines()[-1])
    print(f"{name}: {sum(scores):.0f} of {len(scores)} pass, in {seconds:.1f} s and {cpu:.1f} s of CPU", flush=True)
    return scores, seconds, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("samples", type=Path)
    parser.add_argument("--verl", type=Path, required=True)
    parser.add_argument("--every", type=int, default=6, help="take every Nth task")
    parser.add_argument("--first-pass", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder, "pairs.json")
        work.write_text(json.dumps(list(pairs_of(given.tasks, given.samples, given.every))))
        ours, seconds, cpu = timed("crosstest", [sys.executable, "-c", OURS + SCORE, work])
        box = ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", folder, folder]
        box += ["--chdir", folder, "--unshare-all", "--new-session", "--die-with-parent", "--clearenv"]
        box += ["--setenv", "TMPDIR", folder, "--setenv", "OPENBLAS_NUM_THREADS", "1"]
        source = given.verl.absolute() / "verl" / "utils" / "reward_score"
        theirs, their_seconds, their_cpu = timed(
            "prime_code",
            [*box, sys.executable, "-c", THEIRS + SCORE, work, source, "first" if given.first_pass else "whole"],
        )
    differing = [at for at, pair in enumerate(zip(ours, theirs, strict=True)) if pair[0] != pair[1]]
    print(f"{their_seconds / seconds:.1f} times as fast, and {their_cpu / cpu:.1f} in CPU time")
    print(f"{len(differing)} rewards differ", *(f"{at} (ours is {ours[at]:.0f})" for at in differing), sep="\n  ")
    return their_seconds / seconds < GOAL


if __name__ == "__main__":
    sys.exit(main())
