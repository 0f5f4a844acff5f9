"""Other people's files: pinned by a checksum where one could be verified, and fetched from its origin on first use."""

import logging
import os
from pathlib import Path

from crosstest.datasets import hub
from crosstest.datasets.benchmarks import adapters
from crosstest.datasets.origins import PublicFile
from crosstest.errors import InputError, JobError, suggest
from crosstest.records.section import HUB, PUBLIC
from crosstest.system.files import cache_folder, digest, file_sha256
from crosstest.system.locks import locked
from crosstest.system.rows import first_bytes, read_rows

log = logging.getLogger(__name__)


def public_files() -> dict[str, PublicFile]:
    return {name: origin for adapter in adapters() for name, origin in adapter.FILES.items()}


def locate(source: str) -> Path:
    """The file behind a path or `public:NAME`: from CROSSTEST_DATA, else the cache, else its origin."""
    if not source.startswith(PUBLIC):
        return Path(source)
    name, known = source.removeprefix(PUBLIC), public_files()
    if name not in known:
        raise InputError(f"{source}: crosstest knows no such public file. {suggest(name, known)}")
    origin = known[name]
    saved_as = _saved_as(name, origin)

    if folder := os.environ.get("CROSSTEST_DATA"):
        for path in (Path(folder, each).expanduser().absolute() for each in (name, saved_as)):
            if path.is_file():
                if not _is_pinned(path, origin):
                    raise InputError(
                        f"{path} is not the pinned file: its checksum differs. Replace it with {origin.url}, "
                        "or give its path in the study to use it as it is."
                    )
                return path
        if origin.older and Path(folder, origin.older).expanduser().is_file():
            log.warning("Using %s from CROSSTEST_DATA, which is older than %s. Scores will differ.", origin.older, name)
            return locate(PUBLIC + origin.older)

    cached = cache_folder() / "downloads" / saved_as
    if not _is_pinned(cached, origin):
        try:
            with locked(cache_folder() / "locks" / f"{name}.held"):
                _download(origin, cached)
        except Exception as error:  # those of the hub's HTTP client share no base with OSError
            raise JobError(
                f"Cannot download {origin.url}: {error}. Run again, or fetch it elsewhere and save it as {cached}, "
                f"or as {saved_as} in a folder that CROSSTEST_DATA names."
            ) from None
    return cached


def is_at_hand(name: str) -> bool:
    """Whether a public file is there to be read without a download."""
    if (origin := public_files().get(name)) is None:
        return True  # reading it says what is wrong
    folders = filter(None, (os.environ.get("CROSSTEST_DATA"), str(cache_folder() / "downloads")))
    return any(
        Path(folder, each).expanduser().is_file() for folder in folders for each in (name, _saved_as(name, origin))
    )


def _saved_as(name: str, origin: PublicFile) -> str:
    return Path(name).with_suffix(".parquet").name if origin.url.endswith(".parquet") else name


def checksum(path: Path, fields: tuple[str, ...]) -> str:
    # Copies of a table differ in the order of their rows, and in the blank lines around a field.
    return digest(sorted([str(row.fields.get(field)).strip("\n") for field in fields] for row in read_rows(path)))


def _is_pinned(path: Path, origin: PublicFile) -> bool:
    try:
        if origin.checksum is None:
            return path.is_file() and first_bytes(path).lstrip()[:1] not in (b"<", b"")  # as a proxy's page is
        return file_sha256(path) == origin.checksum or (
            bool(origin.fields) and checksum(path, origin.fields) == origin.digest
        )
    except (FileNotFoundError, NotADirectoryError, InputError):
        return False
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the file.") from None


def _download(origin: PublicFile, target: Path) -> None:
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)

    if _is_pinned(target, origin):  # another job got it while this one waited
        return
    target.unlink(missing_ok=True)
    log.info("Downloading %s", origin.url)
    if origin.url.startswith(HUB):
        hub.download(origin.url, target.with_name(f"{target.name}.part")).replace(target)
    else:
        pooch.retrieve(origin.url, None if origin.fields else origin.checksum, target.name, target.parent)
    if not _is_pinned(target, origin):
        target.unlink()
        raise ValueError("what arrived has the wrong checksum, or is a page and not data")
