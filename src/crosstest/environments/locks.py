"""Specs, which people write, and locks, which hold names, versions and hashes and no address."""

import json
import platform
import re
import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from crosstest.errors import InputError, JobError
from crosstest.system.files import write_text

PLATFORMS = {"linux-64": "x86_64", "linux-aarch64": "aarch64"}

_NAME = r"[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?"
_BOUND = r" *(?:[=~!]=|[<>]=?) *[0-9][A-Za-z0-9.*+!]*"
_REQUIREMENT = re.compile(rf"{_NAME}(?:\[{_NAME}(?:, *{_NAME})*\])?(?:{_BOUND}(?: *,{_BOUND})*)?")
_ARCHIVES = (".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".lz", ".tlz", ".lzma", ".zst")


@dataclass(frozen=True)
class PackageLock:
    """The exact packages of one environment on one platform."""

    platform: str
    glibc: str  # the oldest that the packages run on
    conda: list[str]
    pypi: list[str] = field(default_factory=list)
    requirements: list[str] = field(default_factory=list)  # what `pypi` was resolved from
    from_source: list[str] = field(default_factory=list)

    @property
    def python(self) -> str:
        return next(found[1] for pin in self.conda if (found := re.search(r"/python-(\d+\.\d+\.\d+)-", pin)))

    @property
    def target(self) -> str:
        return f"{PLATFORMS[self.platform]}-manylinux_{self.glibc.replace('.', '_')}"


def this_platform() -> str:
    return {machine: name for name, machine in PLATFORMS.items()}.get(platform.machine(), platform.machine())


def read_lock(path: Path) -> PackageLock:
    """The part of a lock file for this machine."""
    locks = {entry["platform"]: PackageLock(**entry) for entry in json.loads(path.read_bytes())}
    if this_platform() not in locks:
        raise JobError(f"{path.stem} is locked for {' and '.join(locks)}, and this machine is {this_platform()}.")
    return locks[this_platform()]


def save_locks(path: Path, locks: Sequence[PackageLock]) -> None:
    write_text(path, json.dumps([asdict(lock) for lock in locks], indent=1) + "\n")


def write_lock(spec: Path) -> Path:
    """Resolve a spec afresh, and write its lock beside it."""
    from crosstest.environments import conda, pypi

    shared = tomllib.loads(spec.read_text())
    locks = []
    for name in shared.get("platforms", PLATFORMS):
        wanted = {
            key: shared.get(key, []) + shared.get(name, {}).get(key, []) for key in ("conda", "pypi", "from_source")
        }
        glibc = shared.get("glibc", "2.28")
        lock = PackageLock(
            name, glibc, conda.resolve(wanted["conda"], name, glibc), [], wanted["pypi"], wanted["from_source"]
        )
        if lock.requirements:
            lock = replace(lock, pypi=pypi.resolve(lock.requirements, lock.python, lock.target, lock.from_source))
        locks.append(lock)
    save_locks(spec.with_suffix(".lock"), locks)
    return spec.with_suffix(".lock")


def check_requirements(packages: Sequence[str]) -> list[str]:
    """A user's requirements, in one order. Options, addresses and paths are refused: they could run code here."""
    for package in packages:
        if not _REQUIREMENT.fullmatch(package.strip()) or _name(package, normal=False).lower().endswith(_ARCHIVES):
            raise InputError(
                f"packages: {package!r} is not a PyPI requirement. "
                "Give a name and perhaps a version, such as 'sympy' or 'pandas>=2,<3'."
            )
    return sorted({package.replace(" ", "").strip() for package in packages})


def extend(lock: PackageLock, packages: Sequence[str]) -> PackageLock:
    """Add a user's requirements. Theirs overrule the lock's, whose other versions are kept if they can be."""
    from crosstest.environments import pypi

    packages = check_requirements(packages)
    overruled = {_name(package) for package in packages if re.search("[<>=]", package)}
    requirements = [line for line in lock.requirements if _name(line) not in overruled] + packages
    versions = [pin.split()[0] for pin in lock.pypi if _name(pin) not in overruled]
    try:
        pins = pypi.resolve(requirements, lock.python, lock.target, lock.from_source, keep=versions)
    except InputError:
        pins = pypi.resolve(requirements, lock.python, lock.target, lock.from_source)
    return replace(lock, pypi=pins, requirements=requirements)


def _name(requirement: str, normal: bool = True) -> str:
    name = re.split(r"[^\w.-]", requirement.strip(), maxsplit=1)[0]
    return re.sub(r"[-_.]+", "-", name).lower() if normal else name
