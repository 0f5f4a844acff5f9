"""The `sampling` section, and the keys of a model that every engine shares."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from crosstest.records.section import Count, CountOrZero, Section
from crosstest.records.usage import Price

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


class SharedKeys(Section):
    engine: str  # `Model` narrows it to the names in the table of engines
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
    tests_from: str | None = None
    """Another model of the study, whose suites this one's programs meet. It then writes none of its own."""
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
    """Requests in flight at once, in each replica."""
    replicas: Count = 1
    """Jobs that ask the model at once, each with a share of the tasks and an engine of its own."""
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
