"""The table of benchmarks. Every job imports it, so it names each benchmark's module and imports none."""

from collections.abc import Iterable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from crosstest.datasets.origins import PublicFile
    from crosstest.records.tasks import Task
    from crosstest.system.rows import Row


class Benchmark(NamedTuple):
    module: str  # in this package; it is an Adapter
    file: str  # a key of that module's FILES, or a TOML file in this package
    size: int  # the tasks that may be run, for an estimate before any download
    examples: bool = False  # whether worked examples are on by default
    more: tuple[str, ...] = ()  # further files
    ids: range | None = None  # the values of `task_id` that make its test split


BENCHMARKS = {
    "starter": Benchmark("own", "starter.toml", 20),
    "humaneval": Benchmark("humaneval", "HumanEval.jsonl.gz", 164),
    "humaneval-plus": Benchmark("evalplus.tasks", "HumanEvalPlus-v0.1.10.jsonl.gz", 164),
    "mbpp": Benchmark("mbpp", "mbpp.jsonl", 500, ids=range(11, 511)),
    "mbpp-sanitized": Benchmark("mbpp", "sanitized-mbpp.json", 257, ids=range(11, 511)),
    "mbpp-plus": Benchmark("evalplus.tasks", "MbppPlus-v0.2.0.jsonl.gz", 378),
    "odex": Benchmark("odex", "odex_en_test.jsonl", 433),
    "bigcodebench-hard": Benchmark("bigcodebench", "BigCodeBench-Hard-v0.1.4.jsonl", 141),
    "bigcodebench": Benchmark("bigcodebench", "BigCodeBench-v0.1.4.parquet", 1111),
    "livecodebench": Benchmark(
        "livecodebench",
        "livecodebench-test.jsonl",
        1055,
        more=tuple(f"livecodebench-test{n}.jsonl" for n in range(2, 7)),
    ),
    "apps": Benchmark("apps", "apps-test.jsonl", 5000),
    "codecontests": Benchmark("codecontests", "codecontests-test.parquet", 165),
    "leetcode": Benchmark("leetcode", "LeetCodeDataset-v0.3.1-test.jsonl.gz", 228),
    "qiskit-sim": Benchmark("qiskit", "qiskit_human_eval-0.1.2.json", 143),
    "qiskit-simx": Benchmark("qiskit", "qiskit_human_eval-0.1.2.json", 143, examples=True),
}


class Adapter(Protocol):
    """What a benchmark's module defines."""

    FILES: "dict[str, PublicFile]"  # its public files, by name
    MARKS: tuple[str, ...]  # the fields that tell its format from the others; none if it is in crosstest's own

    def read(self, rows: "Iterable[Row]") -> "Iterator[Task]": ...


def adapters() -> list[Adapter]:
    modules = sorted({benchmark.module for benchmark in BENCHMARKS.values()})
    return [import_module(f"{__package__}.{module}") for module in modules]
