"""Content hashes of what a rule depends on and Snakemake does not see."""

from functools import cache
from pathlib import Path

from crosstest.records.section import PUBLIC
from crosstest.system.files import PACKAGE, WORKFLOW, digest, file_sha256, visible_files
from crosstest.system.user_code import fingerprint

# What any stage may use without naming it.
_FOUNDATIONS = ("records", "results", "store", "syntax", "system")


@cache
def code_hash(script: str, *parts: str) -> str:
    """A hash of a rule's script, the foundations, and the files and folders of the package that the rule names."""
    paths = [WORKFLOW / "scripts" / f"{script}.py", *(PACKAGE / part for part in (*_FOUNDATIONS, *parts))]
    if "sandbox" in parts:
        paths.append(WORKFLOW / "envs" / "images")
    return digest([_hash_once(path) for path in paths])


def source_hash(source: str | None, within: Path | None = None) -> str | None:
    """A hash of a user's file or folder. A public file is pinned by the code. For Python, see `fingerprint`."""
    if source is None or source.startswith(PUBLIC):
        return source
    path = Path(source)
    return fingerprint(path, within) if path.suffix == ".py" and path.is_file() else _content_hash(path)


def _content_hash(path: Path) -> str:
    if path.is_dir():
        return digest([(str(file.relative_to(path)), file_sha256(file)) for file in visible_files(path)])
    return file_sha256(path)


def weights_stamp(model: str | None) -> str | None:
    """The sizes and times of a local model's files, which are too large to read at every launch."""
    if model is None or not Path(model).is_absolute():
        return None
    return digest([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in visible_files(Path(model))])


_hash_once = cache(_content_hash)
