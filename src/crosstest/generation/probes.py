"""Whether this node can serve models, for `crosstest doctor`. Nothing is built, downloaded or asked."""

import os
import platform
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from crosstest.errors import InputError
from crosstest.generation.engines.gpu_locks import visible_gpus
from crosstest.generation.models import Model
from crosstest.system.files import cache_folder

# What the environment in envs/engines/vllm.lock needs.
_GLIBC = (2, 31)
_DRIVER = 580  # the first for CUDA 13
_VLLM_GB = 15
_TRANSFORMERS_GB = 4


class ModelProbe(NamedTuple):
    name: str
    ok: bool
    remedy: str  # what to do if it is not


def require_driver(settings: Model) -> None:
    """Before gigabytes are installed and downloaded. A login node has no GPU, so there is nothing to check there."""
    if settings.declaration.uses_gpus and settings.gpus and not settings.command and 0 < (found := _driver()) < _DRIVER:
        raise InputError(
            f"This machine's NVIDIA driver is {found}, and crosstest's vLLM needs {_DRIVER} or later. Upgrade it, or "
            "give the model a `command` that starts a vLLM built for this driver."
        )


def probe_models(models: Mapping[str, Model]) -> Iterator[ModelProbe]:
    """Whether this node has the GPUs, and the room for the weights, that a study says it needs."""
    sizes = [int(megabytes) / 1000 for megabytes in _query("memory.total") if megabytes.isdigit()]
    for name, model in models.items():
        if model.declaration.uses_gpus and model.gpus:
            enough = sum(size >= 0.95 * (model.gpu_memory_gb or 0) for size in sizes) >= model.gpus
            yield ModelProbe(f"{name} needs {gpus_of(model)}, and this node has them", enough, "Run it where they are.")
    if wanted := weights_gb(models):
        home = Path(os.environ.get("HF_HOME") or Path.home() / ".cache" / "huggingface")
        free = shutil.disk_usage(next(folder for folder in (home, *home.parents) if folder.exists())).free / 1e9
        remedy = f"It has {free:,.0f} GB free. Unless they are there already, point HF_HOME at a larger disk."
        yield ModelProbe(f"{home} has room for about {wanted} GB of weights", free >= wanted, remedy)


def gpus_of(model: Model) -> str:
    return f"{model.gpus} GPU{'s' * (model.gpus > 1)}" + (
        f" of {model.gpu_memory_gb} GB" if model.gpu_memory_gb else ""
    )


def weights_gb(models: Mapping[str, Model]) -> int:
    return sum({model.model: model.weights_gb or 0 for model in models.values()}.values())


def probe_engines() -> list[ModelProbe]:
    cache = next(folder for folder in (cache_folder(), *cache_folder().parents) if folder.exists())
    free_gb = shutil.disk_usage(cache).free / 1e9
    gpus = visible_gpus()

    def room(engine: str, gigabytes: int) -> ModelProbe:
        built = any(cache_folder().glob(f"environments/{engine}-*/.finished"))
        remedy = f"It takes about {gigabytes} GB. Point CROSSTEST_CACHE at a writable folder with that much room."
        fits = free_gb >= gigabytes and os.access(cache, os.W_OK)
        return ModelProbe(f"{engine}: its environment is built, or has room", built or fits, remedy)

    probes = [
        room("transformers", _TRANSFORMERS_GB),
        ModelProbe(
            "vllm: an NVIDIA GPU can be seen",
            bool(gpus),
            "Use `engine: transformers` or `openai` here, or --profile slurm. A login node needs no GPU.",
        ),
    ]
    if not gpus:
        return probes
    glibc = tuple(int(part) for part in platform.libc_ver()[1].split(".")[:2] if part)
    own_build = "give the model a `command` that starts a vLLM built for this node."
    return [
        *probes,
        room("vllm", _VLLM_GB),
        ModelProbe(
            f"vllm: the NVIDIA driver is {_DRIVER} or later", _driver() >= _DRIVER, f"Upgrade it, or {own_build}"
        ),
        ModelProbe(
            "vllm: x86-64 with glibc {}.{} or later".format(*_GLIBC),
            platform.machine() == "x86_64" and glibc >= _GLIBC,
            f"Use another node, or {own_build}",
        ),
        ModelProbe(
            "vllm: a C compiler is there for its kernels",
            any(map(shutil.which, filter(None, (os.environ.get("CC"), "gcc", "clang")))),
            "Install gcc, or load its module.",
        ),
    ]


def _driver() -> int:
    return next(
        (int(major) for version in _query("driver_version") if (major := version.partition(".")[0]).isdigit()), 0
    )


def _query(field: str) -> list[str]:
    command = ["nvidia-smi", f"--query-gpu={field}", "--format=csv,noheader,nounits"]
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout.split()
    except (OSError, subprocess.SubprocessError):
        return []
