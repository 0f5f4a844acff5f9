"""Where a shard is kept once it has its new inputs."""

from pathlib import Path


def fuzzed_shard(shard: Path) -> Path:
    return shard.with_name(f"fuzzed-{shard.name}")
