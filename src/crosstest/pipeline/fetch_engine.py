"""The step on the submit host before a stage that asks a model."""

from pathlib import Path

from crosstest.generation.connect import prepare_engine
from crosstest.generation.engines.openai import api_key
from crosstest.generation.models import Model
from crosstest.system.files import write_text


def fetch_engine(missing: int, pending: Path, store: Path, settings: Model) -> None:
    """Record how many requests are missing, which sizes the stage's job. If any are, fetch what the engine needs."""
    if missing:
        api_key(settings)  # an unset key shows now, not after a wait in the queue
        prepare_engine(store, settings)
    write_text(pending, f"{missing}\n")
