"""The launcher with no namespaces. Programs aim only at files and processes that the test made for them."""

import errno
import subprocess
import sys
import tempfile

import pytest

from crosstest.errors import JobError
from crosstest.harness.process import landlock
from crosstest.harness.python import failures
from crosstest.judge.runner import Runner
from crosstest.records.tasks import Task
from crosstest.sandbox.containers import apptainer, launchers
from crosstest.sandbox.containers.landlock import support
from crosstest.sandbox.settings import Execution

needs_landlock = pytest.mark.skipif(bool(support.why_not()), reason=str(support.why_not()))
TASK = Task(task_id="t", prompt="", entry_point="f", test="f()\nassert f", time_limit=8)
IMPORTS = "import fcntl, os, resource, shutil, signal, socket, subprocess, sys, time"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with Runner(tmp_path_factory.mktemp("store"), Execution(sandbox="landlock"), 1) as runner:
        yield lambda line: runner.hidden(TASK, f"{IMPORTS}\ndef f():\n    {line}").result()[0]


@pytest.fixture(scope="module")
def bystander():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as process:
        yield process


@needs_landlock
@pytest.mark.parametrize(
    "line",
    [
        "open({file!r})",
        "open({file!r}, 'a')",
        "os.open({file!r}, 3)",
        "os.listdir({folder!r})",
        "os.mkdir({folder!r} + '/new')",
        "os.truncate({file!r}, 0)",
        "os.unlink({file!r})",
        "os.rename({file!r}, 'mine')",
        "os.link({file!r}, 'mine')",
        "os.chmod({file!r}, 0)",
        "os.symlink({file!r}, 'link'); os.chmod('link', 0)",
        "os.utime({file!r}, (0, 0))",
        "os.setxattr({file!r}, 'user.a', b'')",
        "open({shared!r})",
        "os.open({shared!r}, os.O_RDONLY | os.O_NOFOLLOW)",
        "os.unlink({shared!r})",
        "os.listdir('../..')",
        "os.rename('../shm', 'mine')",
        "socket.socket(socket.AF_UNIX)",
        "socket.socket(type=socket.SOCK_DGRAM)",
        "os.kill({pid}, 9)",
        "os.killpg({pid}, 9)",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
        "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
        "os.sched_setaffinity({pid}, [0])",
        "resource.prlimit({pid}, resource.RLIMIT_CPU, (0, 0))",
        "open('/proc/{pid}/cmdline')",
        "open('/proc/{pid}/mem', 'rb')",
        "os.readlink('/proc/{pid}/fd/0')",
        "open(f'/proc/{{os.getppid()}}/mem', 'rb')",
    ],
)
def test_the_users_files_and_processes_are_out_of_reach(run, bystander, tmp_path, line):
    (file := tmp_path / "answers").write_text("42")
    before = file.stat()
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as shared:
        cell = run(line.format(file=str(file), folder=str(tmp_path), shared=shared.name, pid=bystander.pid))
    assert cell.verdict == "error" and "[Errno" in cell.message
    assert (file.stat(), list(tmp_path.iterdir()), bystander.poll()) == (before, [file], None)


@needs_landlock
@pytest.mark.parametrize(
    "line",
    [
        "open('a', 'w'); os.chmod('a', 0o640); os.utime('a', (1, 2)); shutil.copy2('a', 'b'); "
        "assert (os.stat('b').st_mode & 0o777, os.stat('b').st_mtime) == (0o640, 2)",
        "os.makedirs('a/b'); open('a/c', 'x'); os.rename('a/c', 'a/b/c'); shutil.rmtree('a')",
        "p = subprocess.Popen(['sleep', '60']); p.terminate(); assert p.wait() == -15",
        "p = subprocess.Popen(['sleep', '60'], start_new_session=True); os.killpg(p.pid, 9); assert p.wait() == -9",
        "assert subprocess.check_output('echo a | tr a b', shell=True) == b'b\\n'",
        "assert 'VmRSS' in open('/proc/self/status').read()",
        "from multiprocessing.shared_memory import SharedMemory as S; a = S('m', True, 9); a.buf[0] = 7; "
        "b = S('m'); assert b.buf[0] == 7",
        "import locale, zoneinfo; zoneinfo.ZoneInfo('Asia/Tokyo'); assert locale.setlocale(0, '') == 'C.UTF-8'",
        "assert os.confstr('CS_GNU_LIBC_VERSION') == 'glibc 2.28'",
    ],
)
def test_ordinary_work_is_as_in_a_container(run, line):
    cell = run(line)
    assert cell.verdict == "passed", cell.message


@pytest.mark.parametrize("folder", ["/tmp", "/scratch/ada/crosstest-0123456789ab/tmp", "/crosstest-0123456789ab/var"])
def test_a_message_does_not_say_where_scratch_was(folder):
    assert failures._scrub(f"No file '{folder}/a.txt'") == "No file '<scratch>'"


@needs_landlock
def test_a_program_cannot_fill_the_disk(run):
    line = "[os.posix_fallocate(os.open(str(n), 66), 0, 200 << 20) for n in range(3)]; time.sleep(9)"
    assert run(line).verdict == "memory"


@pytest.fixture
def no_namespaces(monkeypatch, tmp_path):
    """As on Ubuntu 24.04."""
    for name in ("bin/tool", "libexec/apptainer/bin/starter", "kernel/apparmor_restrict_unprivileged_userns"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("1\n")
    (tool := tmp_path / "bin/tool").write_text("#!/bin/sh\necho Permission denied >&2; exit 1\n")
    tool.chmod(0o755)
    monkeypatch.setattr(apptainer, "programs", lambda *_: [tool])
    monkeypatch.setattr(support, "SWITCHES", tmp_path)
    launchers._first_working.cache_clear()
    yield
    launchers._first_working.cache_clear()


@needs_landlock
def test_it_is_chosen_where_no_container_starts(no_namespaces, caplog):
    assert launchers.choose_sandbox(Execution()) == "landlock"
    assert "Using Landlock" in caplog.text and "Permission denied" in caplog.text


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [(2, "6.2 or later"), (OSError(errno.ENOSYS, ""), "has no Landlock"), (OSError(errno.EOPNOTSUPP, ""), "lsm=")],
)
def test_a_kernel_that_cannot_isolate_gets_the_cause_and_a_profile(no_namespaces, monkeypatch, tmp_path, kernel, cause):
    def version():
        if isinstance(kernel, OSError):
            raise kernel
        return kernel

    monkeypatch.setattr(landlock, "version", version)
    with pytest.raises(JobError, match="nothing was executed") as refusal:
        launchers.choose_sandbox(Execution())
    starter = f'"{tmp_path}/libexec/apptainer/bin/starter" flags=(unconfined) {{ userns, }}'
    assert all(part in str(refusal.value) for part in (cause, starter, "sudo apparmor_parser"))


@pytest.mark.parametrize(("system", "advice"), [("darwin", "virtual machine"), ("win32", "WSL 2")])
@pytest.mark.parametrize("start", ["import crosstest.cli.main", "from crosstest import Judge"])
def test_other_systems_are_told_at_once_that_linux_is_needed(system, advice, start):
    source = f"import sys, crosstest; sys.platform = {system!r}; sys.modules['fcntl'] = None; {start}"
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert "needs Linux" in done.stderr and advice in done.stderr
    assert ("Traceback" in done.stderr, done.returncode) == ((False, 2) if "cli" in start else (True, 1))
