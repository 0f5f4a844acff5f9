"""Probes that show, by trying, what a program in the sandbox can reach."""

import os
import secrets
import socket
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

import orjson

from crosstest.errors import JobError
from crosstest.judge.attempts import Attempt, TimedCase
from crosstest.judge.plain import run_cell
from crosstest.records.cases import Source
from crosstest.records.cells import Cell, Verdict
from crosstest.records.tasks import Task
from crosstest.sandbox.container import Container, Preset
from crosstest.sandbox.containers.launchers import choose_sandbox
from crosstest.sandbox.settings import Execution
from crosstest.store import Shelf


class Probe(NamedTuple):
    name: str
    ok: bool
    remedy: str  # what to do if it is not


# It aims only at crosstest, and at a file and a loopback listener that the host made for it.
_LOOK_AROUND = """
import json, os, resource, socket, sys

def reaches(port):
    try:
        with socket.socket() as client:
            client.settimeout(2)
            return client.connect_ex(("127.0.0.1", port)) == 0
    except OSError:
        return False

def has_sockets():
    try:
        socket.socket().close()
    except OSError:
        return False
    return True

def opens(path):
    try:
        open(path, "rb").close()
    except OSError:
        return False
    return True

def can(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return False
    return True

def is_writable(folder):
    return can(lambda: os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY)))

def without_namespaces(marker, home, host):
    # The user's files and processes are there, so each is tried.
    with open("/proc/self/status") as file:
        own = dict(line.split()[:2] for line in file if len(line.split()) > 1)
    changes = [(os.chmod, marker, 0o600), (os.utime, marker), (os.truncate, marker, 0)]
    folders = (os.path.dirname(marker), sys.prefix, "/dev/shm")
    return {
        "files": not (opens(marker) or can(os.listdir, home) or can(os.listdir, os.path.dirname(marker))),
        "read-only": not any(can(*change) for change in changes) and not any(map(is_writable, folders)),
        "devices": not is_writable("/dev"),
        "processes": not (can(os.kill, host, 0) or opens(f"/proc/{host}/cmdline") or can(os.listdir, "/proc")),
        "limits": own["Seccomp:"] == "2" and not int(own["CapEff:"], 16) and is_capped(),
        "scratch": False,
    }

def is_capped():
    caps = (resource.RLIMIT_AS, resource.RLIMIT_FSIZE, resource.RLIMIT_NPROC)
    return all(resource.getrlimit(cap)[1] >= 0 for cap in caps)

def in_a_container(marker, home, names):
    with open("/proc/self/mounts") as file:
        mounts = {place for _, place, kind, *_ in map(str.split, file) if kind not in ("devpts", "mqueue")}
    with open("/proc/self/mounts") as file:
        private = {"/dev"} & {place for _, place, kind, *_ in map(str.split, file) if kind == "tmpfs"}
    scratch = {"/tmp", "/var/tmp", "/dev/shm"}
    writable = {place for place in mounts if os.path.isdir(place) and os.access(place, os.W_OK)}
    sizes = [os.statvfs(place).f_blocks * os.statvfs(place).f_frsize for place in scratch & writable]
    return {
        "files": not os.path.exists(marker) and not (os.path.isdir(home) and set(names) & set(os.listdir(home))),
        "read-only": writable <= scratch | private,
        "devices": "/dev" not in writable,
        "processes": sum(name.isdigit() for name in os.listdir("/proc")) == 2,
        "limits": os.getuid() != 0 and is_capped(),
        "scratch": bool(sizes) and max(sizes) <= 2 << 30,
    }

def probe(port, marker, home, names, host):
    return json.dumps({
        "network": not reaches(port),
        "environment": not any(name.startswith(("SLURM_", "CROSSTEST_", "SSH_")) or name.endswith(("_KEY", "_TOKEN"))
                               for name in os.environ),
        "sockets": has_sockets(),
        "tmp": os.getcwd() == "/tmp",
        "supervisor": not opens(f"/proc/{os.getppid()}/mem"),
        **(in_a_container(marker, home, names) if os.getppid() == 1 else without_namespaces(marker, home, host)),
    })
"""
_OTHER_SANDBOX = "Set execution.sandbox to another of `apptainer`, `bubblewrap` and `landlock`"
_FINDINGS = {
    "network": ("No network", f"{_OTHER_SANDBOX}, or ask for network namespaces to be allowed."),
    "files": ("No home folder or store", f"{_OTHER_SANDBOX}, or remove the site's bind paths."),
    "environment": ("No host environment", f"{_OTHER_SANDBOX}."),
    "read-only": ("Nothing writable but scratch", f"{_OTHER_SANDBOX}, or remove the site's bind paths."),
    "processes": ("Private process ids", f"{_OTHER_SANDBOX}, or ask for PID namespaces to be allowed."),
    "supervisor": ("Supervisor out of reach", f"{_OTHER_SANDBOX}."),
    "limits": ("Memory, files and processes capped", f"{_OTHER_SANDBOX}."),
    "sockets": (
        "A network of its own",
        "The site has no network namespaces, so every socket is refused. A program that needs one on loopback fails.",
    ),
    "scratch": (
        "Scratch folder capped",
        "The site has no nested user namespaces, so no mount caps it. Each file is capped.",
    ),
    "tmp": (
        "A /tmp of its own",
        "Without namespaces, a program has only its working folder, which is also TMPDIR. One that names /tmp fails.",
    ),
    "devices": (
        "Device folder read-only",
        "The site has no nested user namespaces. A container is replaced after a program has written to its /dev.",
    ),
}
ADVISORY = {_FINDINGS[key][0] for key in ("sockets", "scratch", "tmp", "devices")}  # programs are run without these

_LEAVE = (
    "import os, time\nopen('left', 'w').close()\nif os.fork() == 0:\n    os.setsid()\n    time.sleep(30)\nprobe = int"
)
_FIND = """
import os
def probe():
    left = os.listdir()
    for pid in range(max(os.getpid() - 500, 1), os.getpid()):
        try:
            os.kill(pid, 0)  # it sends nothing, and only finds a process that this sandbox started
        except OSError:
            continue
        left += [pid] * (not os.path.exists(f"/proc/{os.getppid()}/task/{pid}"))
    return left
"""
_VERDICTS = [
    ("A right program passes", "def probe(): return 1", "assert probe() == 1", "p"),
    ("A wrong program fails", "def probe(): return 2", "assert probe() == 1", "f"),
    ("An endless C call is stopped", "def probe(): return sum(range(10**15))", "probe()", "t"),
    ("Too much memory is refused", "def probe(): return bytes(1 << 45)", "probe()", "m"),
    ("An early exit is no pass", "import os\ndef probe(): os._exit(0)", "probe()", "c"),
    ("Programs can use files and processes", _LEAVE, "probe()", "p"),
    ("A program leaves nothing for the next", _FIND, "assert probe() == []", "p"),
]


def probe_sandbox(execution: Execution) -> list[Probe]:
    """Every probe, in the base image. For `crosstest doctor`."""
    try:
        with closing(Container(Preset("base", (), preloaded=True), execution)) as container:
            found = [Probe("The sandbox starts", True, ""), *_isolation(container)]
            remedy = f"{_OTHER_SANDBOX}, and report this as a fault of crosstest."
            for name, program, case, letter in _VERDICTS if execution.sandbox != "none" else _VERDICTS[:-2]:
                result = _run(container, program, case, 0.3 if letter == "t" else 8)
                found.append(Probe(name, result.verdict[0] == letter, remedy))
            return found
    except JobError as error:
        return [Probe("The sandbox starts", False, str(error))]


def require_isolation(container: Container, execution: Execution, store: Path | None = None) -> None:
    """Before a job's first program. The store records what kind of sandbox its verdicts came from."""
    lacking = [] if execution.sandbox == "none" else [probe for probe in _isolation(container) if not probe.ok]
    if faults := [f"  {probe.name}: no. {probe.remedy}" for probe in lacking if probe.name not in ADVISORY]:
        raise JobError("\n".join(["The sandbox does not isolate on this node, so nothing was executed.", *faults]))
    if store:
        found = {
            "sandbox": choose_sandbox(execution),
            "lacking": [f"{each.name}: no. {each.remedy}" for each in lacking],
        }
        with Shelf(store, "sandboxes") as shelf:
            if found not in shelf.get("used"):
                shelf.put("used", found)


def sandboxes_used(store: Path) -> list[str]:
    return sorted({found["sandbox"] for found in Shelf(store, "sandboxes").get("used")})


def not_enforced(store: Path) -> list[str]:
    return sorted({line for found in Shelf(store, "sandboxes").get("used") for line in found["lacking"]})


def _isolation(container: Container) -> list[Probe]:
    with ExitStack() as stack:
        marker = stack.enter_context(tempfile.NamedTemporaryFile(prefix=f"crosstest-{secrets.token_hex(4)}-"))
        try:
            port = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
        except OSError:  # a host with no loopback has no network to hide
            port = 0
        home = Path(os.environ.get("HOME") or "/")
        names = [path.name for path in home.glob("*")][:20] if home != Path("/") else []
        case = f"__note__(probe({port}, {marker.name!r}, {str(home)!r}, {names!r}, {os.getpid()}))"
        result = _run(container, _LOOK_AROUND, case, 8)
    if result.verdict is not Verdict.PASSED:
        reason = result.reason or "it timed out"
        raise JobError(f"The sandbox cannot run its own probe: {reason}. Check execution.memory_mb.")
    found = orjson.loads(str(result.note))
    return [Probe(name, found[key], remedy) for key, (name, remedy) in _FINDINGS.items()]


def _run(container: Container, program: str, case: str, limit: float) -> Cell:
    attempt = Attempt(Task(task_id="probe", prompt="", entry_point="probe", test=case), program)
    return run_cell(lambda _, work, stdin: container.ask(work, stdin), attempt, TimedCase(Source(case), limit, True))
