"""The `files` engine: samples that were made elsewhere. Such a model cannot be asked anything."""

from crosstest.generation.engines.engine import Engine
from crosstest.records.section import Section


class FilesKeys(Section):
    samples: str | None = None
    """`files`: the programs."""
    tests: str | None = None
    """`files`: the test suites."""
    column: str | None = None
    """`files`: the field that holds the code, if it has an unusual name."""


ENGINE = Engine("files", FilesKeys, required=("samples",), refused=("quantization",))
