"""The store's list of where its replies came from.

Models with the same name and revision share a shelf and its keys. A reply's mark says which of them wrote it.
"""

from pathlib import Path
from typing import Any

from crosstest.generation.models import Model
from crosstest.generation.revisions import identity
from crosstest.generation.settings import Origin
from crosstest.store import Shelf

_SHELF = "origins"
NOBODY = ""  # the mark of a server that was seen, and whose reply was not stored


def known_origins(store: Path, settings: Model) -> list[Origin]:
    """The origins of the replies under a model's name and revision, oldest first. A mark can have several."""
    key = identity(store, settings)
    return [Origin.model_validate(value) for value in Shelf(store, _SHELF).get(key)] if key else []


def record_origin(store: Path, settings: Model, origin: Origin) -> None:
    if key := identity(store, settings):
        with Shelf(store, _SHELF) as shelf:
            if (value := origin.model_dump()) not in shelf.get(key):
                shelf.put(key, value)


def weights_seen(origins: list[Origin], mark: str) -> set[str]:
    """All that servers have said they serve, of the model that has this mark."""
    return {origin.serves for origin in origins if origin.mark == mark and origin.serves is not None}


def names_seen(origins: list[Origin], mark: str, url: str | None) -> set[str]:
    """The names that replies from one address have given, for the model that has this mark."""
    return {origin.answers_as for origin in origins if (origin.mark, origin.url) == (mark, url) and origin.answers_as}


def unaccepted_name(origins: list[Origin], mark: str, url: str | None) -> str | None:
    """A name that stopped a job, and that the model with this mark has not been said to have."""
    stopped = [origin.answers_as for origin in origins if (origin.mark, origin.url) == (NOBODY, url)]
    accepted = names_seen(origins, mark, url)
    return next((name for name in reversed(stopped) if accepted and name not in accepted), None)


def belongs_to(origin: Origin | None, value: dict[str, Any]) -> bool:
    """Whether a stored reply is this model's. A study that an earlier release froze has no origins, and no marks."""
    if origin is None:
        return "origin" not in value
    if "origin" in value:
        return bool(value["origin"] == origin.mark)
    return origin.inherits == "all" or value.get("model", "") in origin.inherits
