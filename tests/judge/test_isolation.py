"""Isolation and verdicts under each sandbox, as the user who runs the tests and, for root, as an ordinary user too."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from judge.programs import ALL, RIGHT, TASK, task_for

from crosstest.datasets.settings import Dataset
from crosstest.datasets.tasks import read_tasks
from crosstest.errors import JobError
from crosstest.judge.probes import probe_sandbox
from crosstest.judge.runner import Runner
from crosstest.sandbox import container
from crosstest.sandbox.containers.launchers import choose_sandbox
from crosstest.sandbox.settings import Execution

UNRULY = {
    "error": "sys-exit-at-import sys-exit-in-call skip-test reads-stdin fill-file",
    "failed": "fake-success-line leaves-thread-wrong process-burst kill-parent replace-builtin-abs",
    "rigged": "always-equal always-equal-int-subclass patch-random",
    "crashed": "os-exit-at-import runaway-recursion segfault kill-own-group",
    "timeout": "swallow-timeout busy-loop sleep-forever huge-power catastrophic-regex endless-print",
    "memory": "memory-growth huge-allocation",
}
# An ordinary user may be unable to read this Python, so all that is needed is loaded first.
DRIVER = """
import json, os, sys, tempfile, pathlib, encodings.idna
from crosstest.records.tasks import Task
from crosstest.judge.probes import probe_sandbox
from crosstest.judge.runner import Runner
from crosstest.sandbox.settings import Execution
sandbox, user, jobs = json.load(sys.stdin)
execution, jobs = Execution(sandbox=sandbox, memory_mb=2500), [(Task(**task), program) for task, program in jobs]
if user != os.getuid():
    os.setgroups([]); os.setgid(user); os.setuid(user)
with Runner(pathlib.Path(tempfile.mkdtemp(dir="stores")), execution, 3) as runner:
    print(json.dumps([f.result()[0].verdict for f in [runner.hidden(task, program) for task, program in jobs]]))
print(json.dumps([probe.name for probe in probe_sandbox(execution) if not probe.ok]))
"""
USERS = [0, 65534] if os.getuid() == 0 else [os.getuid()]
NEED_NAMESPACES = ["A network of its own", "Scratch folder capped", "A /tmp of its own"]
EVERYWHERE = [(sandbox, user) for sandbox in ("apptainer", "bubblewrap", "landlock") for user in USERS]


def drive(site, sandbox, user, jobs):
    try:
        choose_sandbox(Execution(sandbox=sandbox))
    except JobError as error:
        pytest.skip(f"no {sandbox} here: {error}")
    settings = {"PYTHONPATH": site, "CROSSTEST_CACHE": site / "cache", "TMPDIR": site / "tmp", "MY_API_KEY": "secret"}
    with tempfile.TemporaryFile("w+") as given:
        json.dump([sandbox, user, [(task.model_dump(), program) for task, program in jobs]], given)
        given.seek(0)
        command = [sys.executable, "-c", DRIVER]
        return subprocess.Popen(command, env=os.environ | settings, stdin=given, stdout=subprocess.PIPE, cwd=site)


def check(site, sandbox, user, table):
    """`table` has a name, a task, a program and a verdict in each row."""
    output, _ = drive(site, sandbox, user, [row[1:3] for row in table]).communicate()
    verdicts, failed_probes = map(json.loads, output.splitlines())
    assert {row[0]: verdict for row, verdict in zip(table, verdicts, strict=True)} == {row[0]: row[3] for row in table}
    assert failed_probes == (NEED_NAMESPACES if sandbox == "landlock" else [])
    assert list((site / "tmp").iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sandbox", "user"),
    [pytest.param(*each, marks=[pytest.mark.by_hand] * (each[0] == "landlock")) for each in EVERYWHERE],
)
def test_every_kind_of_program_everywhere(site, data, sandbox, user):
    tasks = {task.task_id: task for task in read_tasks(Dataset(benchmark="humaneval"))}
    expected = {kind: verdict for verdict, kinds in UNRULY.items() for kind in kinds.split()}
    table = [(f"{verdict}: {name}", task_for(verdict), program, verdict) for verdict, name, program in ALL]
    for row in map(json.loads, Path(__file__).with_name("unruly.jsonl").read_text().splitlines()):
        verdict = "passed" if row["expect"] == "pass" else expected[row["kind"]]
        task = tasks[row["task_id"]].model_copy(update={"time_limit": 0.1 if verdict == "timeout" else 30})
        table.append((row["kind"], task, row["solution"], verdict))
    check(site, sandbox, user, table)


@pytest.mark.parametrize(("sandbox", "user"), EVERYWHERE)
def test_the_probes_pass_everywhere(site, sandbox, user):
    check(site, sandbox, user, [("right", TASK, RIGHT, "passed")])


def named(name):
    found = []
    for path in Path("/proc").glob("[0-9]*/comm"):
        try:
            found += [path] * (path.read_text().strip() == name)
        except OSError:
            continue
    return found


def until(condition):
    deadline = time.monotonic() + 120
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


@pytest.mark.parametrize(
    ("sandbox", "user"), [*EVERYWHERE[:: len(USERS) + 1], ("landlock", USERS[-1]), ("none", os.getuid())]
)
def test_no_program_outlives_a_killed_crosstest(site, sandbox, user):
    name = f"left-{os.getpid()}"
    program = f"import os, time\nopen('/proc/self/comm', 'w').write('{name}')\nopen('litter', 'w')\n"
    program += "if not os.fork():\n    os.setsid()\ntime.sleep(600)"
    with drive(site, sandbox, user, [(TASK.model_copy(update={"time_limit": 600}), program)]) as driver:
        assert until(lambda: len(named(name)) == 2)
        driver.send_signal(signal.SIGKILL)
    assert until(lambda: not named(name) and not any((site / "tmp").iterdir()))
    assert site.name not in Path("/proc/self/mountinfo").read_text()


def test_the_probes_notice_when_nothing_is_isolated():
    failed = {probe.name for probe in probe_sandbox(Execution(sandbox="none")) if not probe.ok}
    assert failed >= {"No network", "No home folder or store", "Nothing writable but scratch", "Private process ids"}


def test_no_program_runs_in_a_sandbox_that_does_not_isolate(tmp_path, monkeypatch):
    launch = container.launch
    monkeypatch.setattr(
        container, "launch", lambda image, _, *a, **k: launch(image, Execution(sandbox="none"), *a, **k)
    )
    with (
        Runner(tmp_path, Execution()) as runner,
        pytest.raises(JobError, match=r"(?s)nothing was executed.*No network"),
    ):
        runner.hidden(TASK, f"open({str(tmp_path / 'ran')!r}, 'w')").result()
    assert list(tmp_path.iterdir()) == []


def test_where_the_kernel_cannot_count_a_containers_processes_the_supervisor_does(tmp_path, monkeypatch):
    harness = shutil.copytree(container.HARNESS, tmp_path / "harness")
    (harness / "process" / "confine.py").write_text(
        (harness / "process" / "confine.py").read_text().replace("(5, 14)", "(999, 0)")
    )
    monkeypatch.setattr(container, "HARNESS", harness)
    crowd = (
        "import _thread, time\nfor _ in range(300):\n    _thread.start_new_thread(time.sleep, (60,))\ntime.sleep(60)"
    )
    with Runner(tmp_path / "store", Execution(), 1) as runner:
        assert [runner.hidden(TASK, each).result()[0].verdict for each in (crowd, RIGHT)] == ["crashed", "passed"]
