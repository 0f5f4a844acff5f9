"""Whether this kernel can isolate without namespaces, and what to do where no launcher works."""

import errno
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from crosstest.harness.process import landlock
from crosstest.sandbox.containers.landlock.calls import ARCHITECTURES

SWITCHES = Path("/proc/sys")

_CAUSES = {
    errno.ENOSYS: "This kernel has no Landlock, or the container around crosstest hides it. "
    "It needs Linux 6.2 or later, and under Docker, version 23 or later.",
    errno.EOPNOTSUPP: "Landlock is turned off. Add `landlock` to the kernel's `lsm=` boot option, and reboot.",
}
_PROFILE = """\
AppArmor refuses user namespaces to a program that has no profile. An administrator can give it one:
sudo tee /etc/apparmor.d/crosstest <<'END'
abi <abi/4.0>,
{}
END
sudo apparmor_parser --replace /etc/apparmor.d/crosstest"""


def why_not() -> str | None:
    machine = os.uname()
    if machine.machine not in ARCHITECTURES:
        return f"crosstest has no system-call filter for {machine.machine}."
    try:
        found = landlock.version()
    except OSError as error:
        return _CAUSES.get(error.errno or 0, _CAUSES[errno.ENOSYS])
    if found < landlock.NEEDED:
        return (
            f"In Linux {machine.release}, Landlock cannot stop a program from emptying a file. It needs 6.2 or later."
        )
    return None


def namespace_remedy(programs: Sequence[Path]) -> str:
    """For the launchers that were tried, as commands that can be pasted."""
    if _switch("kernel/apparmor_restrict_unprivileged_userns") == "1":
        # Apptainer makes its namespaces in a helper.
        helpers = [found for each in programs for found in each.parents[1].glob("libexec/*/bin/starter")]
        paths = dict.fromkeys(path.resolve() for path in (*programs, *helpers))
        lines = [f'profile crosstest-{n} "{path}" flags=(unconfined) {{ userns, }}' for n, path in enumerate(paths, 1)]
        return _PROFILE.format("\n".join(lines))
    for name, value in (("user/max_user_namespaces", 15000), ("kernel/unprivileged_userns_clone", 1)):
        if _switch(name) == "0":
            setting = f"{name.replace('/', '.')}={value}"
            return f"User namespaces are turned off. An administrator can allow them: sudo sysctl -w {setting}"
    return (
        "Under Docker, start the container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
        "--security-opt systempaths=unconfined`. Elsewhere, install Apptainer set-uid, or allow user namespaces."
    )


def _switch(name: str) -> str | None:
    with suppress(OSError):
        return (SWITCHES / name).read_text().strip()
    return None
