"""The `vllm` engine: `vllm serve`, started inside the job that asks it."""

import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from pydantic import Field, ValidationInfo, field_validator

from crosstest.generation.engines.engine import Engine, Launch, Prepared
from crosstest.generation.settings import SharedKeys
from crosstest.records.section import Section

# These flags have a key, which the rest of crosstest reads.
_KEY_FOR_FLAG = {
    "model": "model",
    "revision": "revision",
    "dtype": "dtype",
    "quantization": "quantization",
    "q": "quantization",
    "max-model-len": "context_length",
    "generation-config": "extra",
    "override-generation-config": "extra",
}
_SECRET_FLAGS = {"api-key", "hf-token"}
_OWN_FLAGS = {"uds", "host", "port", "served-model-name", *_SECRET_FLAGS}
_PARALLEL = {"tensor-parallel-size", "tp", "pipeline-parallel-size", "pp", "data-parallel-size", "dp"}
# For the locked build, which must start with no network. A user's own may have FlashInfer's kernels installed.
WITHOUT_FLASHINFER = {
    "PYTHONPATH": str(Path(__file__).parent / "inside" / "without_flashinfer"),
    "VLLM_USE_FLASHINFER_SAMPLER": "0",
    "VLLM_HAS_FLASHINFER_CUBIN": "0",
    # vLLM tries this address to see if kernels could be downloaded. With a path, it opens no connection.
    "FLASHINFER_CUBINS_REPOSITORY": os.devnull,
}


def flag_name(argument: str) -> str:
    """`max-model-len` for `--max_model_len=8`; empty for what is no flag."""
    return argument.lstrip("-").partition("=")[0].replace("_", "-") if argument.startswith("-") else ""


class VllmKeys(Section):
    command: list[str] | None = Field(None, min_length=1)
    """`vllm`: a launch command to use in place of `vllm serve` from crosstest's own environment."""
    serve_args: list[str] = []
    """`vllm`: further arguments for the server."""

    @field_validator("command", "serve_args")
    @classmethod
    def _leaves_our_flags_alone(cls, arguments: list[str] | None, info: ValidationInfo) -> list[str] | None:
        for flag in map(flag_name, arguments or ()):
            # A command's other flags may belong to a wrapper, and not to vLLM.
            if info.field_name == "command" and flag not in _SECRET_FLAGS:
                continue
            if flag in _KEY_FOR_FLAG:
                raise ValueError(f"--{flag} changes the replies. Use the model's `{_KEY_FOR_FLAG[flag]}` key.")
            if flag in _OWN_FLAGS:
                raise ValueError(f"remove --{flag}: the server has a private socket, and reads a token from $HF_TOKEN.")
        return arguments


class VllmSettings(VllmKeys, SharedKeys):
    """The keys of a model that this engine reads."""


@asynccontextmanager
async def launch(settings: VllmSettings, prepared: Prepared, socket: Path) -> AsyncIterator[Launch]:
    from crosstest.generation.engines import gpu_locks

    async with gpu_locks.gpus(settings, own_command=bool(settings.command)) as gpus:
        with gpu_locks.compile_cache() as cache:
            variables = environment(cache.name) | ({} if settings.command else WITHOUT_FLASHINFER)
            yield Launch(
                command(settings, prepared.prefix, prepared.weights, str(socket)),
                variables | gpu_locks.visible(gpus) | {"VLLM_RPC_BASE_PATH": str(socket.parent)},
                [held.lock for held in (*gpus, cache)],
            )


def command(settings: VllmSettings, prefix: Path | None, weights: str, socket_path: str) -> list[str]:
    start = settings.command or [f"{prefix}/bin/vllm", "serve"]
    given = {flag_name(argument) for argument in (*start, *settings.serve_args)}
    options = {
        "served-model-name": settings.model,
        "uds": socket_path,
        # Otherwise the model's generation_config.json fills in top_k and the like, which no key would show.
        "generation-config": "vllm",
        "revision": settings.revision if settings.command and not Path(str(settings.model)).is_absolute() else None,
        "dtype": None if settings.dtype == "auto" else settings.dtype,
        "quantization": settings.quantization,
        "max-model-len": settings.context_length,
        "tensor-parallel-size": settings.gpus if settings.gpus > 1 and not given & _PARALLEL else None,
        # For models such as Qwen3-Next, vLLM picks FlashInfer without looking whether it is there.
        "gdn-prefill-backend": None if settings.command or "gdn-prefill-backend" in given else "triton",
        # Its default is a fixed port, on which two engines of one machine would collide.
        "data-parallel-rpc-port": _free_port() if given & {"data-parallel-size", "dp"} else None,
    }
    return [
        *start,
        *([weights] if start[-1] == "serve" else ["--model", weights]),
        *(word for name, value in options.items() if value is not None for word in (f"--{name}", str(value))),
        *(["--trust-remote-code"] if settings.trust_remote_code else []),
        *settings.serve_args,
    ]


def environment(compile_cache: str) -> dict[str, str]:
    return {
        "VLLM_NO_USAGE_STATS": "1",
        "VLLM_HOST_IP": "127.0.0.1",
        "VLLM_CACHE_ROOT": f"{compile_cache}/vllm",
        "TRITON_CACHE_DIR": f"{compile_cache}/triton",
        # FlashInfer's sampler would compile kernels under the home folder, which needs a CUDA compiler too.
        "VLLM_USE_FLASHINFER_SAMPLER": os.environ.get("VLLM_USE_FLASHINFER_SAMPLER", "0"),
        "FLASHINFER_WORKSPACE_BASE": f"{compile_cache}/flashinfer",
        "CUDA_CACHE_PATH": f"{compile_cache}/cuda",
        # gpt-oss's system prompt would hold today's date, which no key shows.
        "VLLM_SYSTEM_START_DATE": "2025-08-05",
        "TORCHINDUCTOR_CACHE_DIR": f"{compile_cache}/inductor",
    }


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


ENGINE = Engine("vllm", VllmKeys, launch=launch, uses_gpus=True)
