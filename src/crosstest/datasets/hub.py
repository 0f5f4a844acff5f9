"""Files of data sets on the Hugging Face hub, named as hf://datasets/OWNER/NAME[@REVISION]/PATH."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crosstest.errors import InputError, JobError
from crosstest.system.files import cache_folder, digest, write_text

_ADDRESS = re.compile(r"hf://datasets/([\w.-]+/[\w.-]+)(?:@(refs/convert/\w+|[^/]+))?(?:/(.*))?")


class HubAddress(NamedTuple):
    dataset: str
    revision: str | None
    path: str  # a file, a folder or a pattern


def hub_address(source: str) -> HubAddress:
    if not (found := _ADDRESS.fullmatch(source)):
        raise InputError(f"{source}: this is no address of a data set. Write hf://datasets/OWNER/NAME/PATH.")
    return HubAddress(found[1], found[2] and unquote(found[2]), (found[3] or "").strip("/"))


def download(source: str, folder: Path) -> Path:
    """One file, into a folder. The library retries, resumes, shows progress and sends the user's token."""
    from huggingface_hub import hf_hub_download

    dataset, revision, path = hub_address(source)
    return Path(hf_hub_download(dataset, path, repo_type="dataset", revision=revision, local_dir=folder))


def fetched(source: str) -> list[Path]:
    """The files that an address gave when it was first used, so that a study's tasks do not change under it."""
    listing = _listing(source)
    paths = list(map(Path, json.loads(listing.read_bytes()))) if listing.exists() else []
    return paths if all(path.exists() for path in paths) else []


def fetch(source: str, choose: Callable[[list[str], str], list[str]]) -> list[Path]:
    """The files that `choose` takes from the data set's names for the address's path, all of one commit."""
    if paths := fetched(source):
        return paths
    from huggingface_hub import dataset_info, hf_hub_download

    dataset, revision, path = hub_address(source)
    with _explained(source):
        info = dataset_info(dataset, revision=revision)
        names = [each.rfilename for each in info.siblings or ()]
        chosen = choose(names, path)
        paths = [Path(hf_hub_download(dataset, name, repo_type="dataset", revision=info.sha)) for name in chosen]
    if not paths:
        raise InputError(f"{source}: no file of tasks fits this. The data set has {', '.join(names[:20])}.")
    write_text(_listing(source), json.dumps(list(map(str, paths))))
    return paths


def _listing(source: str) -> Path:
    return cache_folder() / "downloads" / "hub" / f"{digest(source)}.json"


@contextmanager
def _explained(source: str) -> Iterator[None]:
    from huggingface_hub.errors import RepositoryNotFoundError, RevisionNotFoundError

    try:
        yield
    except (RepositoryNotFoundError, RevisionNotFoundError):
        raise InputError(
            f"{source}: the hub has no such data set or revision, or not for you. Check the name. For a private or "
            "gated one, set HF_TOKEN."
        ) from None
    except Exception as error:  # those of the library's HTTP client share no base with its own
        raise JobError(f"Cannot download {source}: {error}. Run again, or give the path of a copy.") from None
