"""The `results` engine: a model of another study's folder or archive. Such a model cannot be asked anything."""

from crosstest.generation.engines.engine import Engine
from crosstest.records.section import Section


class ResultsKeys(Section):
    path: str | None = None
    """`results`: the other study's results folder or archive. `model` is the model's name in that study."""


ENGINE = Engine("results", ResultsKeys, required=("path",), refused=("quantization",))
