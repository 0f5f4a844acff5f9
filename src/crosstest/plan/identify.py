"""Deciding, before a run starts, which stored replies belong to each model. docs/models.md gives the rules."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from crosstest.errors import InputError, suggest
from crosstest.generation.choices import note_scored
from crosstest.generation.models import Model
from crosstest.generation.origins import known_origins, record_origin, unaccepted_name, weights_seen
from crosstest.generation.revisions import identity
from crosstest.generation.serving import ask_what_it_serves, two_ways_on, weights_changed
from crosstest.generation.settings import Origin
from crosstest.generation.setups import setup_of
from crosstest.reading.opening import read_study
from crosstest.results.folder import Folder
from crosstest.study.whole import Study
from crosstest.system.files import digest


class Declared(NamedTuple):
    """What the user has said of the entries whose identity is in doubt."""

    same: Collection[str] = ()
    new: Collection[str] = ()


class Identified(NamedTuple):
    study: Study  # each model that can be asked has its `origin`
    learned: list[tuple[Model, Origin]]  # of replies that are already stored
    old_views: list[tuple[str, Path]]  # the views of replies that an earlier release made, each with its model's mark

    def record(self, folder: Folder) -> None:
        """Call it once the folder has its store, and before any job runs."""
        for model, origin in self.learned:
            record_origin(folder.store, model, origin)
        for mark, view in self.old_views:
            if view.exists():
                note_scored(folder.root, mark, view)


@dataclass
class _Entry:
    name: str
    model: Model
    found: Origin  # as things are now, with no mark
    shelf: str | None  # the name of the shelf that its replies share with those of the same name and revision
    has_replies: bool  # whether that shelf does
    known: list[Origin]  # the origins of the replies there
    before: Origin | None = None  # its origin in the last run, if that has replies
    taken: set[str] = field(default_factory=set)  # the marks of the study's entries that differ from it

    @property
    def traits(self) -> object:
        """Entries that differ in these never share a reply. A gateway can choose the model by the API key."""
        return self.found.setup, self.found.url, self.model.key_variable

    def taking_over(self, origin: Origin) -> Origin:
        serves = origin.serves if self.found.serves is None else self.found.serves
        return self.found.model_copy(update={"mark": origin.mark, "inherits": origin.inherits, "serves": serves})


def identify(study: Study, folder: Folder, declared: Declared | None = None) -> Identified:
    """Give each model its origin, or stop if only the user can tell. It asks servers, and writes nothing."""
    models = {name: model for name, model in study.models.items() if not model.imported}
    declared = _by_entry(declared or Declared(), models)
    if not models:
        return Identified(study, [], [])
    stores = [folder.store, *([Path(study.store)] if study.store else [])]
    earlier, old_views = _last_run(folder)
    serves = asyncio.run(_ask_servers(models))
    entries = [_entry(name, model, serves.get(name), folder, stores, earlier) for name, model in models.items()]
    # A folder of which only the store was kept is still this study's.
    only_store = not folder.study.exists() and not study.store
    for entry in entries:
        entry.before = _latest(entry) if only_store else _predecessor(entry, earlier, models)

    origins: dict[str, Origin] = {}
    doubts: dict[str, str] = {}
    # An entry that is where it was keeps its replies, so those entries go first.
    for entry in sorted(entries, key=lambda entry: not (entry.before and _same_place(entry.before, entry.found))):
        rivals = [other for other in entries if other.shelf == entry.shelf and other.traits != entry.traits]
        entry.taken = {origins[other.name].mark for other in rivals if other.name in origins}
        origins[entry.name], doubt = _decide(entry, declared, sole_user=only_store and not rivals)
        if doubt:
            doubts[entry.name] = doubt
    if open_doubts := [doubts[entry.name] for entry in entries if _must_ask(entry, entries, doubts)]:
        raise InputError("\n".join(open_doubts))

    learned = [(model, model.origin) for model in earlier.values() if model.origin and model.origin.inherits]
    for entry in entries:
        origin = origins[entry.name]
        if origin.inherits or any(known.mark == origin.mark for known in entry.known):
            learned.append((entry.model, origin))
    identified = {name: model.model_copy(update={"origin": origins[name]}) for name, model in models.items()}
    return Identified(study.model_copy(update={"models": study.models | identified}), learned, old_views)


def _decide(entry: _Entry, declared: Declared, *, sole_user: bool) -> tuple[Origin, str | None]:
    """The entry's origin, and what is in doubt about it."""
    name, found = entry.name, entry.found
    before = entry.before if entry.before and entry.before.mark not in entry.taken else None
    if entry.has_replies and not entry.known:
        heir = _fresh(entry).model_copy(update={"inherits": "all"})
        plain = entry.model.served and not (entry.model.command or entry.model.serve_args)
        if name in declared.new:
            return _fresh(entry), None
        if plain or sole_user or name in declared.same:
            return heir, None
        return heir, (
            f"models.{name}: the store has replies of {entry.model.model} from an earlier release, which did not "
            f"record the server that wrote them. {two_ways_on(name)}"
        )
    if before is None:
        return _recognised(entry), None
    alias_is_now = unaccepted_name(entry.known, before.mark, found.url)
    if name in declared.same:
        return entry.taking_over(before).model_copy(update={"answers_as": alias_is_now}), None
    if name in declared.new and alias_is_now:
        return _fresh(entry), None
    if before.setup != found.setup:
        return _recognised(entry), None

    seen = weights_seen(entry.known, before.mark)
    been_here = any(known.mark == before.mark and known.url == found.url for known in entry.known)
    if found.serves is not None and seen and found.serves not in seen:
        doubt = weights_changed(name, entry.model, seen, found.serves)
    elif been_here or (found.serves and found.serves in seen):
        return entry.taking_over(before), None
    else:
        doubt = (
            f"models.{name}: its replies came from {before.url}, and nothing shows that {found.url} serves the same "
            f"model. {two_ways_on(name)}"
        )
    if name in declared.new:
        entry.taken.add(before.mark)
        return _recognised(entry), None
    return before, doubt


def _recognised(entry: _Entry) -> Origin:
    """The latest origin with the same setup, and the same weights or else the same address. Failing that, a new one."""
    found = entry.found
    for known in reversed(entry.known):
        seen = weights_seen(entry.known, known.mark)
        same_weights = bool(found.serves) and found.serves in seen
        no_other_weights = found.serves is None or not seen or found.serves in seen
        free = known.setup == found.setup and known.mark not in entry.taken
        if free and (same_weights or (known.url == found.url and no_other_weights)):
            return entry.taking_over(known)
    return _fresh(entry)


def _fresh(entry: _Entry) -> Origin:
    """The mark is no random number, so that the same study always gives the same files."""
    used = entry.taken | {known.mark for known in entry.known}
    marks = (digest(entry.traits, entry.found.serves, number)[:12] for number in count())
    return entry.found.model_copy(update={"mark": next(mark for mark in marks if mark not in used)})


def _must_ask(entry: _Entry, entries: list[_Entry], doubts: dict[str, str]) -> bool:
    """Revisions can be served in turn at one address. The one that is not there keeps its replies, and buys none."""
    if entry.name not in doubts or entry.before is None or entry.before.url != entry.found.url:
        return entry.name in doubts
    here = [other for other in entries if (other.found.url, other.model.model) == (entry.found.url, entry.model.model)]
    return all(other.name in doubts or other.shelf == entry.shelf for other in here)


def _entry(
    name: str, model: Model, serves: str | None, folder: Folder, stores: list[Path], earlier: dict[str, Model]
) -> _Entry:
    shelf = next(filter(None, (identity(store, model) for store in stores)), None)
    # In this order, since a study that is running records an origin before its first reply.
    has_replies = any(shelf and (store / "replies" / shelf).exists() for store in stores)
    known = [origin for store in stores for origin in known_origins(store, model)]
    known += [
        old.origin
        for old in earlier.values()
        if old.origin and old.origin.inherits and old.origin not in known and identity(folder.store, old) == shelf
    ]
    last_seen = [*known, *(old.origin for old in earlier.values() if old.origin)]
    found = _as_found(model, folder, {path: seen for origin in last_seen for path, seen in origin.files.items()})
    return _Entry(name, model, found.model_copy(update={"serves": serves}), shelf, has_replies, known)


def _as_found(model: Model, folder: Folder, last_seen: dict[str, str]) -> Origin:
    setup = setup_of(model, folder.root, last_seen)
    url = model.url and model.url.rstrip("/").replace("://localhost:", "://127.0.0.1:")
    return Origin(mark="", setup=setup.hash, files=setup.files, url=url)


def _same_place(one: Origin, other: Origin) -> bool:
    return (one.setup, one.url) == (other.setup, other.url)


def _predecessor(entry: _Entry, earlier: dict[str, Model], models: dict[str, Model]) -> Origin | None:
    """The last run's entry of the same name, or else one that has gone, since this may be it under a new name."""
    marks = {known.mark for known in entry.known}
    stored = {name: old.origin for name, old in earlier.items() if old.origin and old.origin.mark in marks}
    gone = [origin for name, origin in stored.items() if name not in models and origin.setup == entry.found.setup]
    here = [origin for origin in stored.values() if _same_place(origin, entry.found)]
    return stored.get(entry.name) or next(iter([*here, *gone]), None)


def _latest(entry: _Entry) -> Origin | None:
    alike = [origin for origin in reversed(entry.known) if origin.setup == entry.found.setup]
    return next((origin for origin in alike if origin.url == entry.found.url), alike[0] if alike else None)


def _last_run(folder: Folder) -> tuple[dict[str, Model], list[tuple[str, Path]]]:
    """The models of the folder's last run, and their views of replies if an earlier release made it.

    Such a release recorded no origin, so its settings stand for one. It gave the same replies to entries that differed
    only in address or flags. Those go to the entry that asked for them. Store format 1 does not name that entry, so
    what either may have asked for goes to neither.
    """
    try:
        study = read_study(folder)
    except InputError:
        return {}, []
    models = {name: model for name, model in study.models.items() if not model.imported}
    shelves = {name: identity(folder.store, model) for name, model in models.items() if model.origin is None}
    found = {
        name: _as_found(models[name], folder, {})
        for name, shelf in shelves.items()
        if shelf and (folder.store / "replies" / shelf).exists()
    }
    views = []
    for name, origin in found.items():
        sharing = [other for other in found if shelves[other] == shelves[name]]
        alike = [other for other in sharing if _same_place(found[other], origin)]
        rivals = [other for other in sharing if other not in alike]
        contested = any(_asked_alike(study, one, other) for one in alike for other in rivals)
        inherits = [*alike, *([] if contested else [""])] if rivals else "all"
        mark = digest("unmarked", origin.setup, origin.url)[:12]
        update = {"mark": mark, "inherits": inherits}
        models[name] = models[name].model_copy(update={"origin": origin.model_copy(update=update)})
        views += [(mark, folder.replies(dataset, name)) for dataset in study.datasets_of(name)]
    return models, views


def _asked_alike(study: Study, one: str, other: str) -> bool:
    first, second = sorted((one, other))
    sampled_alike = all(requests.sampled_alike for requests, _ in study.requests)
    return any(
        first in study.twins_before(dataset, second, sampled_alike=sampled_alike)
        for dataset in study.datasets_of(second)
    )


async def _ask_servers(models: dict[str, Model]) -> dict[str, str | None]:
    places = {name: (model.url, model.model, model.key_variable) for name, model in models.items() if model.url}
    asked = {place: models[name] for name, place in places.items()}
    said = dict(zip(asked, await asyncio.gather(*map(ask_what_it_serves, asked.values())), strict=True))
    return {name: said[place] for name, place in places.items()}


def _by_entry(declared: Declared, models: dict[str, Model]) -> Declared:
    """The name of a sweep stands for all its points."""

    def entries(flag: str, given: str) -> list[str]:
        names = [name for name, model in models.items() if given in (name, model.point and model.point.of)]
        if not names:
            raise InputError(f"{flag} {given}: the study asks no model of that name. {suggest(given, models)}")
        return names

    same = {name for given in declared.same for name in entries("--same-model", given)}
    new = {name for given in declared.new for name in entries("--new-model", given)}
    if both := same & new:
        raise InputError(f"{min(both)} is given to both --same-model and --new-model. Remove one.")
    return Declared(same, new)
