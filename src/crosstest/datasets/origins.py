"""Where a public file comes from, and how it is recognised."""

from typing import NamedTuple


class PublicFile(NamedTuple):
    url: str
    checksum: str | None  # SHA-256. None for a file that nobody here could fetch and check.
    # A table that also circulates as JSONL is accepted too if a digest of these fields is `digest`.
    fields: tuple[str, ...] = ()
    digest: str = ""
    last_date: str = "9999"  # no task in it is later
    older: str | None = None  # an earlier version, which is used if CROSSTEST_DATA has it and not this one


def github(repository: str, commit: str, path: str, checksum: str) -> PublicFile:
    return PublicFile(f"https://raw.githubusercontent.com/{repository}/{commit}/{path}", checksum)


def hub(dataset: str, path: str, revision: str = "main") -> str:
    return f"hf://datasets/{dataset}@{revision}/{path}"
