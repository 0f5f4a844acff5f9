"""Starting the harness in an image, under Apptainer, bubblewrap, Landlock or nothing. See docs/images.md."""

import logging
import os
import re
import secrets
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import IO, Literal, NamedTuple

from crosstest.errors import JobError
from crosstest.harness.process import SCRATCH_BYTES
from crosstest.sandbox.containers import apptainer, forks
from crosstest.sandbox.containers.images import ENVIRONMENT, Image, ensure_image, with_sif
from crosstest.sandbox.containers.landlock import support
from crosstest.sandbox.containers.rootfs import NOBODY
from crosstest.sandbox.settings import Execution
from crosstest.system.files import PACKAGE, cache_folder

Sandbox = Literal["apptainer", "bubblewrap", "landlock", "none"]

_HERE = Path(__file__).parent
_PROGRAMS: dict[Sandbox, str] = {"apptainer": "apptainer", "bubblewrap": "bwrap"}
_TRIAL = "import os; assert os.getpid() == 1 and os.getuid() != 0 and not os.access('/', os.W_OK); print('ready')"
# It needs the warden for each of these steps.
_LANDLOCK_TRIAL = (
    "import _multiprocessing, os; os.chmod('.', 0o700); _multiprocessing.SemLock(1, 1, 1, '/trial', True); "
    "assert os.system('exit') == 0; print('ready')"
)
_LANDLOCK = "import sys; sys.path.append({!r}); from crosstest.sandbox.containers.landlock.entry import main; main()"
_choosing = forks.lock()

log = logging.getLogger(__name__)


class _Launcher(NamedTuple):
    name: Sandbox
    program: Path = Path()
    own_network: bool = True  # otherwise it shares the host's, and entry.py refuses it every socket


class _Container(subprocess.Popen[bytes]):
    def kill(self) -> None:
        """The process runs cleanup.py, which kills all in it and cleans up before it ends."""
        self.terminate()


def choose_sandbox(execution: Execution) -> Sandbox:
    """The sandbox that works on this node, found by starting it. If none does, nothing may be executed."""
    return _launcher(execution).name


@contextmanager
def launch(
    image: Image,
    execution: Execution,
    harness: Path,
    arguments: Sequence[str] = (),
    *,
    stderr: IO[bytes] | int | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Run the folder `harness` with the image's Python, until the block ends, `stdout` is closed or crosstest dies."""
    launcher = _launcher(execution)
    if launcher.name == "apptainer" and execution.image_format == "sif":
        image = with_sif(image)
    inside = str(harness.absolute()) if launcher.name in ("landlock", "none") else "/harness"
    with _start(launcher, image, harness, [inside, *arguments], stderr) as container:
        yield container


def _launcher(execution: Execution) -> _Launcher:
    if execution.sandbox == "none":
        return _Launcher("none")
    with _choosing:
        return _first_working(execution.sandbox, execution.image_format, cache_folder())


@cache
def _first_working(wanted: Sandbox | None, image_format: str, _cache: Path) -> _Launcher:
    image = ensure_image("base")
    names: list[Sandbox] = [name for name in _PROGRAMS if wanted in (name, None)]
    tried: list[Path] = []
    faults: list[str] = []
    for own_network, name in product((True, False), names):
        try:
            for program in apptainer.programs(_PROGRAMS[name], name):
                launcher = _Launcher(name, program, own_network)
                fault = _try(launcher, ensure_image("base", (), image_format) if name == "apptainer" else image)
                if fault is None:
                    if name != names[0]:
                        log.warning("Using bubblewrap, since Apptainer does not work here. %s", faults[0])
                    return launcher
                tried.append(program)
                faults.append(f"{program}: {fault}")
        except JobError as error:
            faults.append(str(error))
    if wanted in ("landlock", None):
        if not (fault := support.why_not() or _try(_Launcher("landlock"), image)):
            if faults:
                log.warning("Using Landlock, since no container can start here. %s", faults[0])
            return _Launcher("landlock")
        faults.append(f"Landlock: {fault}")
    remedies = [support.namespace_remedy(tried)] if tried else []
    if wanted:
        remedies.append("With execution.sandbox not set, crosstest tries its other launchers.")
    remedies.append("If this is already a throwaway container, you can set execution.sandbox to `none`.")
    heading = "No sandbox works on this machine, so nothing was executed."
    raise JobError("\n".join([heading, *dict.fromkeys(faults), *remedies]))


def _try(launcher: _Launcher, image: Image) -> str | None:
    """Why the launcher does not work, if it does not."""
    trial = _LANDLOCK_TRIAL if launcher.name == "landlock" else _TRIAL
    with _start(launcher, image, image.root / "harness", ["-S", "-c", trial], subprocess.PIPE) as container:
        try:
            output, errors = container.communicate(timeout=300)
        except subprocess.TimeoutExpired:
            return "it did not start in five minutes"
    if output == b"ready\n":
        return None
    plain = re.sub(r"\x1b\[[\d;]*m", "", errors.decode(errors="replace"))  # Apptainer colours it even in a pipe
    return " ".join(plain.split())[-400:] or f"exit status {container.returncode}"


@contextmanager
def _start(
    launcher: _Launcher, image: Image, harness: Path, arguments: list[str], stderr: IO[bytes] | int | None
) -> Iterator[_Container]:
    scratch = Path(tempfile.gettempdir(), f"crosstest-{secrets.token_hex(6)}")  # cleanup.py makes and removes it
    python = image.root / image.python.lstrip("/")
    if launcher.name == "none":
        environment = ENVIRONMENT | {"PATH": f"{python.parent}:/bin", "HOME": str(scratch), "TMPDIR": str(scratch)}
        command = [str(python), *arguments]
    elif launcher.name == "landlock":
        environment = ENVIRONMENT | {"PATH": str(python.parent), "LOCPATH": str(image.root / "lib64" / "locale")}
        environment["PYTHONTZPATH"] = str(python.parents[1] / "share" / "zoneinfo")
        command = [str(python), "-ISB", "-c", _LANDLOCK.format(str(PACKAGE.parent))]
        command += [str(image.root), str(harness.absolute()), str(python), *arguments]
    elif launcher.name == "apptainer":
        environment = apptainer.environment(launcher.program, scratch)
        command = apptainer.command(launcher.program, image.sif or image.root, harness.absolute(), launcher.own_network)
        command += _entry(image, SCRATCH_BYTES, launcher, arguments)
    else:
        environment = {}
        command = _bubblewrap(launcher, image.root, harness.absolute()) + _entry(image, 0, launcher, arguments)
    # The image's Python needs nothing from the user's environment, as the user's own may (LD_LIBRARY_PATH).
    cleanup = [str(python), "-ISB", str(_HERE / "cleanup.py"), str(scratch)]
    with forks.kept_out:
        container = _Container(
            cleanup + command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=environment,
            start_new_session=True,
        )
        forks.running.add(container)
    try:
        yield container
    finally:
        container.terminate()
        container.wait()
        for pipe in filter(None, (container.stdin, container.stdout, container.stderr)):
            with suppress(BrokenPipeError):
                pipe.close()
        forks.running.discard(container)


def _entry(image: Image, scratch_bytes: int, launcher: _Launcher, arguments: list[str]) -> list[str]:
    variables = [f"{name}={value}" for name, value in ENVIRONMENT.items()]
    source, network = (_HERE / "entry.py").read_text(), "own" if launcher.own_network else "shared"
    return [image.python, "-ISB", "-c", source, str(scratch_bytes), network, *variables, "--", image.python, *arguments]


def _bubblewrap(launcher: _Launcher, root: Path, harness: Path) -> list[str]:
    if os.geteuid() == 0:
        # In a user namespace root would still be root to the kernel's limits, so the entry code changes user instead.
        user = ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID", "--cap-add", "CAP_SYS_ADMIN"]
    else:
        user = ["--unshare-user", "--uid", str(NOBODY), "--gid", str(NOBODY)]
    command = [str(launcher.program), *user, "--unshare-pid", "--unshare-ipc", "--unshare-uts"]
    command += ["--unshare-net"] * launcher.own_network
    command += ["--unshare-cgroup-try", "--as-pid-1", "--die-with-parent", "--new-session", "--hostname", "sandbox"]
    command += ["--ro-bind", str(root), "/", "--ro-bind", str(harness), "/harness", "--proc", "/proc", "--dev", "/dev"]
    for folder in ("/tmp", "/var/tmp", "/dev/shm"):
        command += ["--perms", "1777", "--size", str(SCRATCH_BYTES), "--tmpfs", folder]
    return [*command, "--remount-ro", "/dev", "--chdir", "/tmp"]
