import re
import subprocess
import sys

from crosstest.plan.warm_starts import SERVERS
from crosstest.system.files import WORKFLOW

# It plays Snakemake's part, and runs the stage `leave_empty` with the arguments that it is given.
SNAKEMAKE = """
import json, os, subprocess, sys
from crosstest.plan import warm_starts

warm_starts.start_servers()
command = [*warm_starts.command("leave_empty"), "job.log", "1", str(os.getpid())]
assert "start_warm.py" in command[2]
job = json.dumps({"arguments": json.loads(sys.argv[1]), "wildcards": {}, "keys": {}})
sys.exit(subprocess.run(command, input=job, text=True, cwd="study").returncode)
"""


def run_job(folder, arguments):
    (folder / "study").mkdir()
    # The servers hold the output open, so this also waits for their end.
    return subprocess.run([sys.executable, "-c", SNAKEMAKE, arguments], cwd=folder, capture_output=True, timeout=60)


def test_a_job_has_its_clients_folder_and_input(tmp_path):
    done = run_job(tmp_path, '{"tables": {"a": "a.csv"}, "claims": [], "headers": {"a": ["x", "y"]}}')
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "study" / "a.csv").read_text() == "x,y\n"


def test_a_job_that_fails_fails_its_client(tmp_path):
    assert run_job(tmp_path, '{"tables": {"a": "a.csv"}, "claims": [], "headers": {}}').returncode == 1
    assert "KeyError" in (tmp_path / "study" / "failures" / "job.log").read_text()


def test_no_benchmark_would_time_the_client():
    rules = re.split(r"(?m)^(?:rule|checkpoint) ", "".join(path.read_text() for path in WORKFLOW.glob("rules/*.smk")))
    timed = {rule.partition(":")[0] for rule in rules if "benchmark:" in rule}
    assert "sample" in timed
    assert timed.isdisjoint(script for server in SERVERS for script in server.scripts)
