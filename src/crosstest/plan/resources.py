"""What each job asks for, on a cluster or locally."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from crosstest.generation.models import Model
from crosstest.plan.slurm import Shortage, ask
from crosstest.study.whole import Study


class Workload(Enum):
    """What a rule's jobs spend their time on, besides the requests that a `.pending` input counts."""

    PLAIN = auto()
    CELLS = auto()
    DRAWING = auto()


class JobSize(NamedTuple):
    """The fields after `threads` are resources that Snakemake's SLURM plugin knows by these names."""

    threads: int
    mem_mb: int
    runtime: int  # minutes
    gpu: int | None = None
    slurm_partition: str | None = None
    slurm_account: str | None = None
    qos: str | None = None
    constraint: str | None = None
    gpu_model: str | None = None


@dataclass(frozen=True)
class Site:
    """Where jobs run. The fields are the keys under `config` in a profile."""

    cores: int  # for a job that runs cells
    cluster: bool = False
    account: str | None = None
    partition: str | None = None
    qos: str | None = None
    gpu_account: str | None = None
    gpu_partition: str | None = None
    gpu_qos: str | None = None
    gpu_constraint: str | None = None
    gpu_model: str | None = None
    max_minutes: int | None = None
    max_memory_mb: int | None = None

    @classmethod
    def of(cls, config: Mapping[str, Any], local_cores: int) -> "Site":
        given: dict[str, Any] = {
            field.name: (int if field.name in COUNTS else str)(config[field.name])
            for field in fields(cls)
            if config.get(field.name)
        }
        cluster = bool(config.get("cluster"))
        given.update(cluster=cluster, cores=given.get("cores", 8) if cluster else local_cores)
        return cls(**given)

    def shards(self, study: Study) -> int:
        return study.execution.shards or (8 if self.cluster else 1)

    def size(
        self, study: Study, work: Workload, model: Model | None = None, ran_out: Sequence[Shortage] = ()
    ) -> JobSize:
        """`model` is the one that the job has requests for. What it `ran_out` of in earlier tries is doubled."""
        threads = {Workload.PLAIN: 1, Workload.CELLS: self.cores, Workload.DRAWING: min(self.cores, 4)}[work]
        memory, minutes = (4000 + threads * study.execution.memory_mb, 240) if work is Workload.CELLS else (8000, 60)
        place = JobSize(0, 0, 0, None, self.partition, self.account, self.qos)
        if model:
            gpus = model.gpus if model.declaration.uses_gpus else 0
            if model.served and not gpus:
                threads, memory = self.cores, memory + 16000
            elif gpus:
                threads = max(threads, 2 * gpus + 2) if self.cluster else min(threads, 8)
                place = place._replace(
                    gpu=gpus,
                    slurm_partition=model.slurm.partition or model.partition or self.gpu_partition or self.partition,
                    slurm_account=model.slurm.account or self.gpu_account or self.account,
                    qos=model.slurm.qos or self.gpu_qos or self.qos,
                    constraint=model.slurm.constraint or self.gpu_constraint,
                    gpu_model=model.slurm.gpu_model or self.gpu_model,
                )
            if not self.cluster:  # or replicas that each want every core would take turns
                threads = max(1, threads // model.replicas)
            memory, minutes = model.memory_mb or memory + 32000 * gpus, model.minutes or 720
        memory, minutes = memory * 2 ** ran_out.count("memory"), minutes * 2 ** ran_out.count("time")
        wanted = threads, min(memory, self.max_memory_mb or memory), min(minutes, self.max_minutes or minutes)
        offered = largest_node(_nodes(), place) if self.cluster else None
        threads, memory, minutes = map(min, zip(wanted, offered or wanted, strict=True))
        return place._replace(threads=threads, mem_mb=memory, runtime=minutes)


COUNTS = ("cores", "max_minutes", "max_memory_mb")


@cache
def _nodes() -> str:
    return ask("sinfo", "--noheader", "--exact", "--format=%P|%c|%m|%l|%G|%f") or ""


def largest_node(listing: str, job: JobSize) -> tuple[int, int, int] | None:
    """The cores, memory and minutes of the largest node that has the job's partition, GPUs and features."""
    nodes = []
    pattern = r"^([^|\n]+)\|(\d+)\+?\|(\d+)\+?\|([^|\n]+)\|([^|\n]*)\|(.*)$"
    for name, cores, memory, limit, gres, features in re.findall(pattern, listing, re.MULTILINE):
        chosen = name.rstrip("*") in job.slurm_partition.split(",") if job.slurm_partition else name.endswith("*")
        cards = re.findall(r"\bgpu(?::([^:,(]+))?:(\d+)", gres)
        gpus = sum(int(count) for kind, count in cards if job.gpu_model in (None, kind))
        ways = (set(re.findall(r"[\w.-]+", way)) for way in (job.constraint or "").split("|"))
        if chosen and gpus >= (job.gpu or 0) and any(way <= set(features.split(",")) for way in ways):
            clock = re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)
            days, hours, minutes = (int(part or 0) for part in clock.groups()) if clock else (365, 0, 0)
            # Sites keep some memory back for the system.
            nodes.append((int(cores), max(1, int(memory) * 9 // 10), (days * 24 + hours) * 60 + minutes))
    return max(nodes, default=None)
