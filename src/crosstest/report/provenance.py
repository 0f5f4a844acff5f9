"""How the study was run, and how to run it again."""

import json
from importlib.metadata import version
from typing import NamedTuple

from crosstest.judge.probes import not_enforced, sandboxes_used
from crosstest.results.folder import Folder
from crosstest.study.whole import Study


class Provenance(NamedTuple):
    version: str
    sandboxes: list[str]
    not_enforced: list[str]
    images: list[str]
    settings: str
    imported: list[str]  # the models whose samples were made elsewhere, under settings that are not known


def provenance(folder: Folder, study: Study) -> Provenance:
    records = [json.loads(folder.image(dataset).read_bytes()) for dataset in sorted(dict(study.pairs))]
    sandboxes = {*(sandboxes_used(folder.store) or [record["sandbox"] for record in records]), study.execution.sandbox}
    images = {
        " ".join([image["name"], *image["packages"], f"(Python {image['python']}, key {image['key']})"])
        for record in records
        for image in record["images"]
    }
    settings = study.model_dump(mode="json", exclude={"models", "datasets"})
    for section in ("datasets", "models"):
        # A report gets shared, and these can hold a password or name a private host.
        private = {"url", "command", "serve_args", "origin"}
        entries = getattr(study, section).items()
        settings[section] = {
            name: entry.model_dump(mode="json", exclude_none=True, exclude=private) for name, entry in entries
        }
    imported = [name for name, model in study.models.items() if model.imported]
    # Each model shows the sampling that it really had, and an imported one has none.
    del settings["sampling"]
    for name, entry in settings["models"].items():
        entry.pop("sampling", None)
        if name not in imported:
            entry["sampling"] = study.sampling_of(name).model_dump(mode="json")
    return Provenance(
        version("crosstest"),
        sorted(filter(None, sandboxes)),
        not_enforced(folder.store),
        sorted(images),
        json.dumps(settings, indent=2, ensure_ascii=False),
        imported,
    )
