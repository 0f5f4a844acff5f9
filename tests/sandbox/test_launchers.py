"""One suite for every launcher, as the user who runs the tests and, for root, as an ordinary user too."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from crosstest.errors import JobError
from crosstest.sandbox.containers import apptainer, launchers
from crosstest.sandbox.containers.images import ENVIRONMENT, ensure_image
from crosstest.sandbox.settings import Execution

LOOK = """
import json, os, pwd, socket, subprocess, sys
import numpy, sortedcontainers

def writable(folder):
    try:
        open(os.path.join(folder, "new"), "x").close()
    except OSError:
        return False
    return True

with socket.socket() as connection:
    reached = connection.connect_ex(("127.0.0.1", int(sys.argv[1]))) == 0
scratch = ["/tmp", "/var/tmp", "/dev/shm"]
print(json.dumps({
    "pid": os.getpid(),
    "user": pwd.getpwuid(os.getuid())[:6:5],
    "environment": dict(os.environ),
    "reached": reached,
    "sees secret": os.path.exists(sys.argv[2]),
    "writable": [name for name in ["/", "/opt/env", "/harness", "/etc", "/dev", "/home", *scratch] if writable(name)],
    "scratch MB": [os.statvfs(name).f_blocks * os.statvfs(name).f_frsize >> 20 for name in scratch],
    "threads": len(os.listdir("/proc/self/task")),
    "script": subprocess.run(["pygmentize", "-V"], capture_output=True).returncode,
}))
"""
LINGER = """
import os, time
open("litter", "w").close()
if os.fork() == 0:
    os.setsid()
    if os.fork():
        os._exit(0)
    print("started", flush=True)
time.sleep(600)
"""
# An ordinary user may be unable to read this Python, so all is imported first.
DRIVER = """
import os, pathlib, sys
from crosstest.sandbox.containers import images
from crosstest.sandbox.containers import launchers
from crosstest.sandbox.settings import Execution
sandbox, user, harness, *arguments = sys.argv[1:]
execution = Execution(sandbox=sandbox)
if int(user) != os.getuid():
    os.setgroups([]); os.setgid(int(user)); os.setuid(int(user))
with launchers.launch(images.ensure_image("base"), execution, pathlib.Path(harness), arguments) as container:
    for line in container.stdout:
        os.write(1, line)
"""
USERS = [0, 65534] if os.getuid() == 0 else [os.getuid()]


def require(sandbox):
    try:
        launchers.choose_sandbox(Execution(sandbox=sandbox))
    except JobError as error:
        pytest.skip(f"no {sandbox} here: {error}")


@pytest.fixture(scope="module")
def site(site):
    for harness, source in {'look, "a:b"': LOOK, "linger": LINGER}.items():
        (site / harness).mkdir()
        (site / harness / "__main__.py").write_text(source)
    return site


def drive(site, sandbox, user, harness, *arguments):
    require(sandbox)
    environment = os.environ | {
        "PYTHONPATH": str(site),
        "CROSSTEST_CACHE": str(site / "cache"),
        "TMPDIR": str(site / "tmp"),
        "APPTAINER_BIND": str(site / "tmp"),
        "APPTAINERENV_LEAK": "yes",
    }
    command = [sys.executable, "-c", DRIVER, sandbox, str(user), site / harness, *map(str, arguments)]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, cwd=site)


def processes_with(mark):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [int(path.parent.name)] * (mark.encode() in path.read_bytes())
        except OSError:
            continue
    return found


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("sandbox", ["apptainer", "bubblewrap"])
def test_a_container_is_isolated(site, sandbox, user):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        output, _ = drive(site, sandbox, user, 'look, "a:b"', listener.getsockname()[1], site / "tmp").communicate()
    assert json.loads(output) == {
        "pid": 1,
        "user": ["nobody", "/tmp"],
        "environment": ENVIRONMENT,
        "reached": False,
        "sees secret": False,
        "writable": ["/tmp", "/var/tmp", "/dev/shm"],
        "scratch MB": [512, 512, 512],
        "threads": 1,
        "script": 0,
    }


@pytest.mark.parametrize("user", USERS)
@pytest.mark.parametrize("sandbox", ["apptainer", "bubblewrap", "none"])
def test_nothing_outlives_a_killed_crosstest(site, sandbox, user):
    mark = f"mark-{os.getpid()}-{sandbox}-{user}"
    with drive(site, sandbox, user, "linger", mark) as driver:
        assert driver.stdout.readline() == b"started\n"
        running = processes_with(mark)
        assert len(running) >= 4  # the driver, the keeper, the harness and its daemon
        assert sum(Path(f"/proc/{pid}").stat().st_uid != 0 for pid in running) >= 2 or sandbox == "none"
        driver.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 60
    while processes_with(mark) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert processes_with(mark) == []
    assert list((site / "tmp").iterdir()) == []
    assert site.name.split()[-1] not in Path("/proc/self/mountinfo").read_text()


@pytest.mark.parametrize("sandbox", ["apptainer", "bubblewrap", "none"])
def test_a_container_outlives_the_thread_that_started_it(sandbox, tmp_path):
    require(sandbox)
    tmp_path.chmod(0o755)
    (tmp_path / "__main__.py").write_text("print('up', flush=True); print(input()[::-1]); raise SystemExit(3)")
    context = launchers.launch(ensure_image("base"), Execution(sandbox=sandbox), tmp_path)
    started = []
    thread = threading.Thread(target=lambda: started.extend([box := context.__enter__(), box.stdout.readline()]))
    thread.start()
    thread.join()
    container, greeting = started
    assert (greeting, container.communicate(b"abc\n")[0], container.returncode) == (b"up\n", b"cba\n", 3)
    context.__exit__(None, None, None)


@pytest.fixture
def broken(monkeypatch, tmp_path):
    """Replace the named tools with one that fails."""
    tool = tmp_path / "tool"
    tool.write_text("#!/bin/sh\necho namespaces are off >&2; exit 1\n")
    tool.chmod(0o755)
    names, real = set(), apptainer.programs
    monkeypatch.setattr(apptainer, "programs", lambda name, lock: [tool] if name in names else real(name, lock))
    yield lambda *more: (names.update(more), launchers._first_working.cache_clear())
    launchers._first_working.cache_clear()


def test_bubblewrap_stands_in_with_a_notice_unless_apptainer_was_chosen(broken, caplog):
    require("bubblewrap")
    broken("apptainer")
    assert launchers.choose_sandbox(Execution()) == "bubblewrap"
    assert "Using bubblewrap" in caplog.text and "namespaces are off" in caplog.text
    with pytest.raises(JobError, match="namespaces are off"):
        launchers.choose_sandbox(Execution(sandbox="apptainer"))


def test_with_no_working_sandbox_nothing_runs(broken, tmp_path, monkeypatch):
    monkeypatch.setattr(launchers.support, "why_not", lambda: "This kernel has no Landlock.")
    broken("apptainer", "bwrap")
    (tmp_path / "__main__.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    refusal = pytest.raises(JobError, match=r"(?s)nothing was executed.*execution\.sandbox")
    with refusal, launchers.launch(ensure_image("base"), Execution(), tmp_path) as container:
        container.wait()
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_a_sif_file_runs(tmp_path):
    require("apptainer")
    tmp_path.chmod(0o755)
    (tmp_path / "__main__.py").write_text("import numpy; print(numpy.arange(4).sum())")
    image = ensure_image("base", (), "sif")
    assert image.key == ensure_image("base").key
    with launchers.launch(image, Execution(sandbox="apptainer", image_format="sif"), tmp_path) as container:
        assert str(image.sif) in container.args
        assert container.communicate()[0] == b"6\n"
