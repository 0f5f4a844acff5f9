"""Sites that turn namespaces off. Programs still run, are still judged rightly, and still reach no network."""

import json
import os
import subprocess
import sys

import pytest
from lab import ROOT

from crosstest.errors import JobError
from crosstest.sandbox.containers import apptainer, launchers
from crosstest.sandbox.settings import Execution

pytestmark = pytest.mark.skipif(os.getuid() != 0, reason="needs root, to make such a site")

# An ordinary user may be unable to read this Python, so all is imported first.
DRIVER = """
import ctypes, encodings.idna, json, os, pathlib, sys
import concurrent.futures.thread
from crosstest.records.tasks import Task
from crosstest.sandbox.containers import apptainer
from crosstest.judge.probes import not_enforced, probe_sandbox
from crosstest.judge.runner import Runner
from crosstest.sandbox.settings import Execution
sandbox, user, store = sys.argv[1:]
execution, task = Execution(sandbox=sandbox), Task(task_id="t", prompt="", entry_point="f", test="assert f() == []")
task.model_dump()
if sandbox == "apptainer":
    next(iter(apptainer.programs(sandbox, sandbox)))
if int(user):
    os.setgroups([]); os.setgid(int(user)); os.setuid(int(user))
    ctypes.CDLL(None).prctl(4, 1, 0, 0, 0)
programs = [
    "import os\\ndef f():\\n    try: open('/dev/left', 'w').close()\\n    except OSError: pass\\n    return []",
    "import os\\ndef f(): return [name for name in os.listdir('/dev') if name == 'left']",
    "import multiprocessing\\ndef f():\\n    with multiprocessing.Pool(1) as pool: return pool.map(abs, [])",
    "def f(): return 1",
]
with Runner(pathlib.Path(store), execution, 1) as runner:
    verdicts = [runner.hidden(task, program).result()[0].verdict for program in programs]
failed = [probe.name for probe in probe_sandbox(execution) if not probe.ok]
print(json.dumps([verdicts, failed, not_enforced(pathlib.Path(store))]))
"""
NO_NAMESPACE, UNCAPPED, DEVICES = "A network of its own", "Scratch folder capped", "Device folder read-only"


@pytest.mark.parametrize(
    ("limit", "sandbox", "user", "lacking"),
    [
        ("net", "apptainer", 65534, [NO_NAMESPACE]),
        ("net", "bubblewrap", 0, [NO_NAMESPACE]),
        ("user", "apptainer", 0, [UNCAPPED]),
        ("nested", "apptainer", 65534, [UNCAPPED, DEVICES]),
    ],
)
def test_programs_run_and_what_is_not_enforced_is_named(site, limit, sandbox, user, lacking):
    try:
        launchers.choose_sandbox(Execution(sandbox=sandbox))
    except JobError as error:
        pytest.skip(f"no {sandbox} here: {error}")
    store = site / "stores" / f"{limit}-{sandbox}"
    command = [
        sys.executable,
        ROOT / "tests/restricted.py",
        limit,
        sys.executable,
        "-c",
        DRIVER,
        sandbox,
        str(user),
        store,
    ]
    environment = {"PYTHONPATH": str(site), "CROSSTEST_CACHE": str(site / "cache"), "TMPDIR": str(site / "tmp")}
    done = subprocess.run(command, env=os.environ | environment, cwd=site, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    verdicts, failed, recorded = json.loads(done.stdout)
    assert verdicts == ["passed", "passed", "passed", "failed"]
    assert failed == lacking
    assert [sentence.partition(":")[0] for sentence in recorded] == sorted(lacking)


def test_singularity_is_looked_for(tmp_path, monkeypatch):
    (tmp_path / "singularity").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert next(iter(apptainer.programs("apptainer", "apptainer"))) == tmp_path / "singularity"
