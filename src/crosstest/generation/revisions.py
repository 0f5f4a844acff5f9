"""Which weights a model's settings stand for."""

import hashlib
import os
import re
from pathlib import Path

from crosstest.generation.models import Model
from crosstest.store import Shelf
from crosstest.system.files import digest

_SHELF = "revisions"
_BLOCK = 4096
_BLOCKS = 64
_MODEL_FILES = {".safetensors", ".bin", ".gguf", ".json", ".jinja", ".model", ".txt", ".tiktoken", ".py"}


def from_hub(settings: Model) -> bool:
    """Whether crosstest itself downloads the weights."""
    return settings.served and settings.command is None and not settings.local_folder


def known_revision(store: Path, settings: Model) -> str | None:
    """The hub's commit or a folder's fingerprint, if known without the network; for a server, `revision` as given."""
    folder = settings.local_folder
    if folder and folder.is_dir():
        return _fingerprint(folder)
    if not (folder or from_hub(settings)) or re.fullmatch("[0-9a-f]{40}", settings.revision or ""):
        return settings.revision
    # A hub model stays at the commit first seen. A folder that is gone is taken to be as it was last seen.
    records = Shelf(store, _SHELF).get(digest(settings.model, settings.revision))
    return records[-1 if folder else 0]["revision"] if records else None


def record_revision(store: Path, settings: Model, revision: str) -> None:
    key = digest(settings.model, settings.revision)
    record = {"model": settings.model, "asked": settings.revision, "revision": revision}
    with Shelf(store, _SHELF) as shelf:
        if shelf.get(key)[-1:] != [record]:
            shelf.put(key, record)


def identity(store: Path, settings: Model) -> str | None:
    """The model's part of a reply's key. None until the revision has been resolved."""
    revision = known_revision(store, settings)
    if revision is None and from_hub(settings):
        return None
    # A folder is known by its contents, so moving it loses no reply.
    name = None if revision and settings.local_folder else settings.model
    return digest(name, revision, settings.dtype, settings.quantization, settings.context_length)


def sampled_bytes(path: Path, whole_up_to: int = 2**20) -> bytes:
    """A file's contents. Weights run to hundreds of GB, so a large file is read at evenly spaced places."""
    size = path.stat().st_size
    with path.open("rb") as file:
        if size <= whole_up_to:
            return file.read()
        places = ((size - _BLOCK) * place // (_BLOCKS - 1) for place in range(_BLOCKS))
        return b"".join(os.pread(file.fileno(), _BLOCK, place) for place in places)


def _fingerprint(folder: Path) -> str:
    total = hashlib.sha256()
    for path in sorted(path for path in folder.iterdir() if path.suffix in _MODEL_FILES and path.is_file()):
        total.update(f"{path.name}\0{path.stat().st_size}\0".encode() + sampled_bytes(path))
    return f"folder-{total.hexdigest()[:32]}"
