"""Sandbox images: a root file system made from a lock, known by its inputs. See docs/images.md."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from crosstest.environments import built_once
from crosstest.environments.locks import PackageLock, check_requirements, extend, read_lock, save_locks
from crosstest.errors import InputError, JobError, suggest
from crosstest.languages import LANGUAGES
from crosstest.languages.language import Compiled
from crosstest.sandbox.containers import rootfs
from crosstest.system.files import WORKFLOW, cache_folder, digest
from crosstest.system.locks import locked

SPECS = WORKFLOW / "envs" / "images"

# All that a program sees of the environment. Thread pools hang in a forked child, and make CPU time depend on the node.
ENVIRONMENT = {
    "PATH": f"{rootfs.PREFIX}/bin",
    "HOME": "/tmp",
    "TMPDIR": "/tmp",
    "USER": "nobody",
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHONNOUSERSITE": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "MPLBACKEND": "Agg",
    "QT_QPA_PLATFORM": "offscreen",
    "CUDA_VISIBLE_DEVICES": "",
    "MALLOC_ARENA_MAX": "2",  # each arena takes 64 MB of the address space that the memory limit counts
    "QISKIT_PARALLEL": "FALSE",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    **dict.fromkeys(
        (
            "OMP_NUM_THREADS",
            "OPENBLAS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "NUMEXPR_NUM_THREADS",
            "NUMBA_NUM_THREADS",
            "RAYON_NUM_THREADS",
            "OPENCV_FOR_THREADS_NUM",
            "TF_NUM_INTRAOP_THREADS",
            "TF_NUM_INTEROP_THREADS",
            "LOKY_MAX_CPU_COUNT",
        ),
        "1",
    ),
}


@dataclass(frozen=True)
class Image:
    key: str
    root: Path
    preload: str  # source that the supervisor runs once, before it forks
    sif: Path | None = None
    python: str = f"{rootfs.PREFIX}/bin/python"  # as seen from inside


def image_key(name: str, packages: Sequence[str] = ()) -> str:
    """A digest of all in an image that can change a verdict. It builds nothing."""
    return _key(name, tuple(packages), cache_folder() if packages else None)


@cache
def _key(name: str, packages: tuple[str, ...], _cache: Path | None) -> str:
    return digest(_contents(name, image_lock(name, packages)), _preload(name), ENVIRONMENT)


def ensure_image(name: str, packages: Sequence[str] = (), image_format: str = "folder") -> Image:
    """The image, built if it is not in the cache."""
    lock = image_lock(name, packages)
    root = cache_folder() / "images" / f"{name}-{_contents(name, lock)[:12]}"
    built_once(root, f"the {name} image", lambda folder: rootfs.build(lock, folder, _language(name)))
    image = Image(image_key(name, packages), root, _preload(name))
    return with_sif(image) if image_format == "sif" else image


def with_sif(image: Image) -> Image:
    """The same image, also packed in one file."""
    from crosstest.sandbox.containers.apptainer import build_sif

    folder = image.root.with_name(f"{image.root.name}-sif")
    built_once(folder, "a SIF file", lambda _: build_sif(image.root, folder / "image.sif"))
    return replace(image, sif=folder / "image.sif")


def image_lock(name: str, packages: Sequence[str] = (), recorded: PackageLock | None = None) -> PackageLock:
    """An image's exact packages. A user's own are resolved once for the cache, unless a study has `recorded` them."""
    shipped = _shipped(name)
    if not packages:
        return shipped
    path = cache_folder() / "locks" / f"{name}-{digest(shipped, check_requirements(packages))[:12]}.lock"
    if not path.exists():
        with locked(path.with_suffix(".held")):
            if not path.exists():
                save_locks(path, [recorded or _resolve(shipped, packages)])
    return read_lock(path)


def _resolve(shipped: PackageLock, packages: Sequence[str]) -> PackageLock:
    try:
        return extend(shipped, packages)
    except InputError as error:
        raise InputError(
            f"packages: cannot install {', '.join(packages)}. Check the names and versions: "
            f"each needs a wheel for Python {shipped.python} on {shipped.platform}.\n{error}"
        ) from None
    except JobError as error:
        raise JobError(f"Cannot look up {', '.join(packages)}. That needs the network, once.\n{error}") from None


@cache
def _shipped(name: str) -> PackageLock:
    known = sorted(path.stem for path in SPECS.glob("*.lock"))
    if name not in known:
        raise InputError(f"There is no image {name!r}. {suggest(name, known)}")
    return read_lock(SPECS / f"{name}.lock")


@cache
def _preload(name: str) -> str:
    return str(tomllib.loads((SPECS / f"{name}.toml").read_text()).get("preload", ""))


def _language(name: str) -> Compiled | None:
    return LANGUAGES[name].compiled if name in LANGUAGES else None


def _contents(name: str, lock: PackageLock) -> str:
    language = _language(name)
    return digest(rootfs.LAYOUT, lock.conda, lock.pypi, *([language.version] if language else []))
