"""The `models` and `sampling` sections."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from crosstest.generation.engines import ENGINES
from crosstest.generation.engines.engine import Engine
from crosstest.study.section import Count, CountOrZero, Section

_OWN_FIELDS = {"model", "messages", "prompt", "n", "stream", "max_tokens"}
_DROPPABLE_FIELDS = {"seed", "temperature", "top_p"}


class Sampling(Section):
    """How programs and suites are sampled."""

    programs: Count = 10
    """Programs for each task and seed."""
    suites: CountOrZero = 10
    """Test suites for each task and seed."""
    temperature: float = Field(1.0, ge=0)
    """The sampling temperature."""
    top_p: float = Field(0.95, gt=0, le=1)
    """The nucleus of probability that tokens are drawn from."""
    max_tokens: Count = 32768
    """The longest reply."""


if TYPE_CHECKING:
    EngineName = str
else:
    EngineName = Literal[tuple(ENGINES)]


class Price(Section):
    """The price of a million tokens, in any one currency."""

    prompt: float = Field(ge=0)
    """Of the prompt."""
    reply: float = Field(ge=0)
    """Of the reply, reasoning included."""

    def of(self, prompt_tokens: float, reply_tokens: float) -> float:
        return (prompt_tokens * self.prompt + reply_tokens * self.reply) / 1e6


class Slurm(Section):
    """What a model's GPU jobs ask SLURM for, in place of what the profile says."""

    gpu_model: str | None = None
    """The type of GPU, as in `--gpus=a100:4`."""
    constraint: str | None = None
    """The features that the node must have."""
    qos: str | None = None
    """The quality of service."""
    account: str | None = None
    """The account to charge."""
    partition: str | None = None
    """The partition."""


class Point(Section):
    """Which point of a sweep a model is. crosstest fills this in."""

    of: str
    """The model that had the `sweep`."""
    values: dict[str, str]
    """Its value for each swept key."""


class Origin(Section):
    """Which stored replies are a model's own. crosstest works this out when a run starts."""

    mark: str
    """What its replies are marked with in the store."""
    setup: str
    """A hash of the engine, and of the server flags and their files that can change a reply."""
    files: dict[str, str] = {}
    """The hash of each file that a server flag names."""
    url: str | None = None
    """The server's address."""
    serves: str | None = None
    """What the server says it serves. It is empty if the server does not say, and unset if it was never reached."""
    answers_as: str | None = None
    """The name that the server's replies give, if it is not `model`. It is how a host says what an alias stands for."""
    inherits: list[str] | Literal["all"] = []
    """Earlier releases marked no reply. The unmarked ones that these entries asked for are its own too."""


class _SharedKeys(Section):
    engine: EngineName
    """How the model is reached."""
    model: str | None = None
    """The model's name on the Hugging Face hub or on the server, or a folder."""
    revision: str | None = None
    """The model's revision. If unset, it is resolved once and recorded in the store."""
    datasets: list[str] | None = Field(None, min_length=1)
    """Use the model on these datasets only."""
    chat: bool = True
    """False for a base model, which continues the prompt."""
    system: str | None = None
    """A system message for every request to a chat model."""
    sampling: Sampling | None = None
    """Sampling settings for this model. Keys left out come from the study's `sampling`."""
    extra: dict[str, Any] = {}
    """Further fields for every request, such as `top_k`. A null leaves out `seed`, `temperature` or `top_p`."""
    prompts: dict[str, str] = {}
    """Templates for this model alone, in place of the study's `prompts`."""
    logprobs: bool = False
    """Ask for each program's log-probabilities, which the `likelihood` selector needs."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}
    """Make a model for each value of some of its keys, as in `{sampling.temperature: [0.2, 0.8]}`."""
    point: Point | None = None
    """Which point of a sweep this model is."""
    origin: Origin | None = None
    """Which stored replies are its own. A value in a study file is ignored."""
    concurrency: Count = 256
    """Requests in flight at once."""
    requests_per_minute: float | None = Field(None, gt=0)
    """The most requests to send in a minute. Without it, crosstest finds the host's limit from its refusals."""
    price: Price | None = None
    """What tokens cost, for `tables/usage.csv`, `--dry-run` and `max_cost`."""
    gpu_memory_gb: Count | None = None
    """`vllm`: the memory that each GPU needs, for `--dry-run` and `doctor`."""
    weights_gb: Count | None = None
    """`vllm`: the size of the download, for `--dry-run` and `doctor`."""
    gpus: CountOrZero = 1
    """`vllm`: GPUs on one node."""
    dtype: str = "auto"
    """`vllm`, `transformers`: the type of the weights."""
    quantization: str | None = None
    """`vllm`: the quantisation method."""
    context_length: Count | None = None
    """The most tokens in a prompt and its reply. By default the model's own limit."""
    trust_remote_code: bool = False
    """`vllm`, `transformers`: run code from the model's repository, outside the sandbox."""
    memory_mb: Count | None = None
    """Host memory for this model's cluster jobs."""
    minutes: Count | None = None
    """Time for this model's cluster jobs."""
    partition: str | None = None
    """The partition for this model's GPU jobs, in place of the profile's."""
    slurm: Slurm = Slurm()
    """More settings for this model's GPU jobs."""

    @field_validator("extra")
    @classmethod
    def _leaves_our_fields_alone(cls, extra: dict[str, Any]) -> dict[str, Any]:
        for field, value in extra.items():
            if field in _OWN_FIELDS or (field in _DROPPABLE_FIELDS and value is not None):
                raise ValueError(f"crosstest sets `{field}` itself, from `sampling`, `seeds` or the task. Remove it.")
        return extra


if TYPE_CHECKING:
    from crosstest.generation.engines import files, openai, vllm

    class _AllKeys(files.Keys, openai.Keys, vllm.Keys, _SharedKeys):
        """The engines' keys that typed code outside their own modules reads."""

else:

    class _AllKeys(*reversed([engine.keys for engine in ENGINES.values() if engine.keys]), _SharedKeys):
        pass


class Model(_AllKeys):
    """A model, or files of its samples."""

    @property
    def declaration(self) -> Engine:
        return ENGINES[self.engine]

    @property
    def imported(self) -> bool:
        """Whether it has only samples, and cannot be asked."""
        return self.samples is not None

    @property
    def served(self) -> bool:
        """Whether crosstest starts a server for it."""
        return self.declaration.launch is not None

    @property
    def local_folder(self) -> Path | None:
        path = Path(str(self.model))
        return path if self.served and path.is_absolute() else None

    @model_validator(mode="after")
    def _suits_its_engine(self) -> Self:
        for key in self.declaration.required:
            if getattr(self, key) is None:
                raise ValueError(f"the {self.engine} engine needs `{key}`. Add that key.")
        for other in ENGINES.values():
            own = other.keys.model_fields if other.keys and other is not self.declaration else ()
            for key in (*own, *(key for key in self.declaration.refused if key not in other.refused)):
                if getattr(self, key):
                    raise ValueError(f"`{key}` is for the {other.name} engine. Remove it, or change `engine`.")
        if self.system is not None and not self.chat:
            raise ValueError("a base model takes no `system` message. Remove it, or replace the `*_base` prompts.")
        return self
