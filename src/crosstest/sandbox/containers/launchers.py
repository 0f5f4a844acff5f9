"""Starting the harness in an image, under Apptainer, bubblewrap or nothing. See docs/images.md."""

import logging
import os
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
from crosstest.sandbox.containers import apptainer, forks
from crosstest.sandbox.containers.images import ENVIRONMENT, Image, ensure_image, with_sif
from crosstest.sandbox.containers.rootfs import NOBODY
from crosstest.sandbox.settings import Execution
from crosstest.system.files import cache_folder

Sandbox = Literal["apptainer", "bubblewrap", "none"]

SCRATCH_BYTES = 512 << 20  # for each of /tmp, /var/tmp and /dev/shm

_HERE = Path(__file__).parent
_PROGRAMS = {"apptainer": "apptainer", "bubblewrap": "bwrap"}
_TRIAL = "import os; assert os.getpid() == 1 and os.getuid() != 0 and not os.access('/', os.W_OK); print('ready')"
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
    inside = str(harness.absolute()) if launcher.name == "none" else "/harness"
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
    names: list[Sandbox] = [wanted] if wanted else ["apptainer", "bubblewrap"]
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
                faults.append(f"{program}: {fault}")
        except JobError as error:
            faults.append(str(error))
    raise JobError(
        "\n".join(["No sandbox works on this machine, so nothing was executed.", *dict.fromkeys(faults)])
        + f"\nInstall {' or '.join(names)} set-uid, or allow user namespaces. "
        "If this is already a throwaway container, set execution.sandbox to `none`."
    )


def _try(launcher: _Launcher, image: Image) -> str | None:
    """Why the launcher does not work, if it does not."""
    with _start(launcher, image, image.root / "harness", ["-S", "-c", _TRIAL], subprocess.PIPE) as container:
        try:
            output, errors = container.communicate(timeout=300)
        except subprocess.TimeoutExpired:
            return "it did not start in five minutes"
    if output == b"ready\n":
        return None
    return " ".join(errors.decode(errors="replace").split())[-400:] or f"exit status {container.returncode}"


@contextmanager
def _start(
    launcher: _Launcher, image: Image, harness: Path, arguments: list[str], stderr: IO[bytes] | int | None
) -> Iterator[_Container]:
    scratch = Path(tempfile.gettempdir(), f"crosstest-{secrets.token_hex(6)}")  # cleanup.py makes and removes it
    if launcher.name == "none":
        python = image.root / image.python.lstrip("/")
        environment = ENVIRONMENT | {"PATH": f"{python.parent}:/bin", "HOME": str(scratch), "TMPDIR": str(scratch)}
        command = [str(python), *arguments]
    elif launcher.name == "apptainer":
        environment = apptainer.environment(launcher.program, scratch)
        command = apptainer.command(launcher.program, image.sif or image.root, harness.absolute(), launcher.own_network)
        command += _entry(image, SCRATCH_BYTES, launcher, arguments)
    else:
        environment = {}
        command = _bubblewrap(launcher, image.root, harness.absolute()) + _entry(image, 0, launcher, arguments)
    # The image's Python needs nothing from the user's environment, as the user's own may (LD_LIBRARY_PATH).
    cleanup = [str(image.root / image.python.lstrip("/")), "-ISB", str(_HERE / "cleanup.py"), str(scratch)]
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
