"""Content hashes of what a rule depends on and Snakemake does not see."""

from functools import cache
from pathlib import Path

from crosstest.datasets.sources import files_read
from crosstest.plan.code_files import code_files
from crosstest.records.section import HUB, PUBLIC
from crosstest.system.files import WORKFLOW, digest, file_sha256, visible_files
from crosstest.system.user_code import fingerprint


@cache
def code_hash(script: str) -> str:
    """A hash of a rule's script and of all the code and data that it uses. It does not depend on where they are."""
    files = code_files(WORKFLOW / "scripts" / f"{script}.py")
    return digest(sorted((path.name, _hash_once(path)) for path in files))


def source_hash(source: str | None, within: Path | None = None) -> str | None:
    """A hash of a user's file or folder. A public file is pinned by the code. For Python, see `fingerprint`."""
    if source is None or source.startswith((PUBLIC, HUB)):
        return source
    path = Path(source)
    return fingerprint(path, within) if path.suffix == ".py" and path.is_file() else _content_hash(path)


def _content_hash(path: Path) -> str:
    if path.is_dir():
        return digest([(str(file.relative_to(path)), file_sha256(file)) for file in visible_files(path)])
    root, files = files_read(path)
    if files == [path]:
        return file_sha256(path)
    return digest([(str(file.relative_to(root)), file_sha256(file)) for file in files])


def weights_stamp(model: str | None) -> str | None:
    """The sizes and times of a local model's files, which are too large to read at every launch."""
    if model is None or not Path(model).is_absolute():
        return None
    return digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in visible_files(Path(model))])


_hash_once = cache(file_sha256)
