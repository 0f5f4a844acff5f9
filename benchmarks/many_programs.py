"""`crosstest eval` on made-up samples: its time and its largest process, or how fast it runs cells that use arrays.

python benchmarks/many_programs.py memory|numpy|pandas [--command CROSSTEST]

memory: 10,000 different programs for one task against 100 cases, through to the report. Exits 1 at 1 GB.
numpy, pandas: 100 programs that import that library against 50 cases. Only the job that runs them is timed.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The program with the number N.
PROGRAMS = {
    "memory": "def f(x):\n    return 2 * x + (x % 97 == N % 1000) * (N % 7) + 0 * N",
    "numpy": "import numpy as np\ndef f(x):\n    return int(np.full(2, x).sum()) + N % 3 + 0 * N",
    "pandas": "import pandas as pd\ndef f(x):\n    return int(pd.Series([x, x]).sum()) + N % 3 + 0 * N",
}


def write(path, rows):
    path.write_text("".join(json.dumps({"task_id": "t", **row}) + "\n" for row in rows))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=PROGRAMS)
    parser.add_argument("--command", default=Path(sys.executable).with_name("crosstest"), help="another installation")
    given = parser.parse_args()
    programs, cases = (10_000, 100) if given.mode == "memory" else (100, 50)
    with tempfile.TemporaryDirectory() as name:
        folder, image = Path(name), "odex" if given.mode == "pandas" else "base"
        write(folder / "tasks", [{"prompt": "Write f(x), twice x.", "test": "assert f(3) == 6", "image": image}])
        write(folder / "samples", ({"solution": PROGRAMS[given.mode].replace("N", str(n))} for n in range(programs)))
        suites = ([f"assert f({x}) == {2 * x}" for x in range(start, start + 5)] for start in range(0, cases, 5))
        write(folder / "tests", ({"tests": suite} for suite in suites))
        command = [given.command, "eval", "--tasks", "tasks", "--samples", "samples", "--tests", "tests", "--out", "o"]
        start, target = time.monotonic(), [] if given.mode == "memory" else ["--", "samples/tasks/samples.jsonl"]
        subprocess.run([*command, *target], cwd=folder, check=True, capture_output=True)
        if given.mode != "memory":
            before, after = (next(folder.glob(f"o/{name}")) for name in ("tasks/*", "work/**/matrices.jsonl"))
            seconds = after.stat().st_mtime - before.stat().st_mtime
            print(f"{programs * cases:,} cells in {seconds:.1f} s: {programs * cases / seconds:,.0f} a second")
            return 0
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
    print(f"{programs:,} programs and {cases} cases: {time.monotonic() - start:.0f} s, and at most {memory} MB")
    return int(memory >= 1000)


if __name__ == "__main__":
    sys.exit(main())
