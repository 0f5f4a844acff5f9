"""A finished study as one ZIP file. docs/formats.md describes it."""

import hashlib
import io
import json
import os
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from crosstest.analysis.settings import own_selector
from crosstest.archive.unpack import ABOUT, FORMAT, MANIFEST
from crosstest.datasets.sources import files_read, is_pattern
from crosstest.errors import InputError
from crosstest.generation.revisions import known_revision
from crosstest.plan import launch
from crosstest.plan.fingerprints import source_hash
from crosstest.plan.integrity import asking_jobs, lost_replies
from crosstest.plan.ownership import written_in
from crosstest.plan.targets import outputs, usage_files
from crosstest.reading.opening import read_study
from crosstest.report.tables import TABLES as REPORT_TABLES
from crosstest.results.folder import Folder
from crosstest.store.sharing import copy_used
from crosstest.store.shelf import is_store_file
from crosstest.study.whole import Study
from crosstest.system.files import WORKFLOW, replacing, visible_files
from crosstest.system.user_code import bundle

Entries = dict[str, Path | bytes]


def write_archive(folder: Folder, output: Path) -> list[Path]:
    """Write the archive, and return the user's files that it holds. Its bytes depend on the folder's contents alone."""
    if output.is_dir() or (output.exists() and not _is_archive(output)):
        raise InputError(f"{output} exists and is no archive of crosstest's. Name a new file, such as study.zip.")
    lock = launch.take(folder) if os.access(folder.root, os.W_OK) else None
    try:
        with (
            tempfile.TemporaryDirectory() as scratch,
            replacing(output, durable=True) as file,
            zipfile.ZipFile(file, "w") as archive,
        ):
            entries = _entries(folder) | _store(folder, Path(scratch))
            manifest = "".join(f"{_add(archive, name, entries[name])}  {name}\n" for name in sorted(entries))
            _add(archive, MANIFEST, manifest.encode())
    finally:
        if lock is not None:
            lock.release()
    return [file for name, file in entries.items() if name.startswith("inputs/") and isinstance(file, Path)]


def _is_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return {ABOUT, MANIFEST} <= set(archive.namelist())
    except (zipfile.BadZipFile, OSError):
        return False


def _entries(folder: Folder) -> Entries:
    study = read_study(folder)
    if not study.scored:
        result = study.last_file(folder)
        raise InputError(
            f"{folder.root} holds {result.stem}, which have no scores to verify. Share its {result.name} instead."
        )
    for loss in lost_replies(study, folder):
        raise InputError(
            f"{loss}. Restore {folder.store} from a copy, or run the study again, which asks for them anew."
        )
    # A folder that the last release finished has no newer table, and is still whole.
    older = not folder.own_scores.exists()
    results = [*outputs(study, folder), folder.report, folder.finished]
    results = [path for path in results if path.exists() or not (older and path.parent.name == "tables")]
    for path in results:
        if not path.is_file():
            raise InputError(f"{path} is missing. Run the study again, which rebuilds it from the store.")
    results += filter(Path.exists, [folder.own_scores, *usage_files(study, folder)])
    results += filter(Path.exists, (job.used for job in asking_jobs(study, folder)))
    results += filter(is_store_file, visible_files(folder.root / "choices"))
    trees = (folder.figures, folder.table("any").parent)
    results += [file for file in written_in(folder, REPORT_TABLES).files if file.parent in trees and file.is_file()]
    entries: Entries = {path.relative_to(folder.root).as_posix(): path for path in results}

    inputs, portable = _with_inputs(study, folder)
    entries |= inputs
    entries["study.json"] = portable.model_dump_json(indent=1).encode()
    text, yaml = io.BytesIO(), YAML(typ="safe", pure=True)
    yaml.default_flow_style = False
    yaml.dump(portable.model_dump(mode="json"), text)
    entries["study.yaml"] = text.getvalue()

    entries |= {f"locks/{path.relative_to(WORKFLOW / 'envs')}": path for path in _locks(study, folder)}
    revisions = {name: known_revision(folder.store, study.models[name]) for _, name in study.asked}
    versions = json.loads(folder.finished.read_bytes())
    entries[ABOUT] = _json(
        {"format": 1 if older else FORMAT, "model_revisions": revisions, "versions": versions["versions"]}
    )
    entries["ro-crate-metadata.json"] = _json(
        _crate(study, versions, sorted({name.split("/")[0] + "/" * ("/" in name) for name in (*entries, "store/")}))
    )
    return entries


def _store(folder: Folder, scratch: Path) -> Entries:
    """Of a store that several studies share, only the records that this one used."""
    store = folder.store
    if store.is_symlink():
        copy_used(folder.store, sorted(folder.used.glob("*.json")), store := scratch)
    files = list(filter(is_store_file, visible_files(store)))
    # A copy's name holds the time, which would make each archive differ.
    names = [file.with_name(f"{n}.segment") if store is scratch else file for n, file in enumerate(files)]
    return {f"store/{name.relative_to(store).as_posix()}": file for name, file in zip(names, files, strict=True)}


def _with_inputs(study: Study, folder: Folder) -> tuple[Entries, Study]:
    """The files that the user brought, and the study with paths to those copies."""
    entries: Entries = {}
    moved = {}
    hashes = json.loads(folder.finished.read_bytes())["inputs"]
    for number, (source, expected) in enumerate(zip(study.user_files, hashes, strict=True)):
        if not source.is_absolute():
            source = folder.root / source  # in an unpacked archive
        if not (source.exists() or is_pattern(source)) or source_hash(str(source)) != expected:
            needed = ", or a file that it uses," * (source.suffix == ".py")
            raise InputError(f"{source}{needed} has changed or moved since the study ran. Run the study again first.")
        moved[str(study.user_files[number])] = place = f"inputs/{number}/{source.name}"
        if source.is_dir():
            entries |= {f"{place}/{file.relative_to(source).as_posix()}": file for file in visible_files(source)}
        elif source.suffix == ".py":
            files = bundle(source)
            entries |= {f"inputs/{number}/{name}": file for name, file in files.items()}
            moved[str(study.user_files[number])] = f"inputs/{number}/{next(iter(files))}"
        else:
            root, read = files_read(source)
            entries |= {f"inputs/{number}/{file.relative_to(root).as_posix()}": file for file in read}
            moved[str(study.user_files[number])] = f"inputs/{number}/{source.relative_to(root).as_posix()}"
    settings = study.located(lambda _, source: moved[source]).model_dump()
    for section in (*settings["datasets"].values(), *settings["models"].values()):
        section.update({key: moved[section[key]] for key in ("path", "samples", "tests") if section.get(key) in moved})
    if selectors := settings["selection"]["selectors"]:
        own = (own_selector(entry) or entry for entry in selectors)
        selectors[:] = [each if isinstance(each, str) else f"{moved[each[0]]}:{each[1]}" for each in own]
    return entries, Study.model_validate(settings | {"store": None})


def _locks(study: Study, folder: Folder) -> list[Path]:
    images = [image for name in study.datasets for image in json.loads(folder.image(name).read_bytes())["images"]]
    used = {image["name"] for image in images} | {model.engine for model in study.models.values()}
    return [path for path in sorted(WORKFLOW.glob("envs/*/*.lock")) if path.stem in used or path.parent.name == "tools"]


def _crate(study: Study, versions: dict[str, Any], parts: list[str]) -> dict[str, Any]:
    root = {
        "@id": "./",
        "@type": "Dataset",
        "name": study.name,
        "description": f"A crosstest study of {', '.join(study.models)} on {', '.join(study.datasets)}.",
        "datePublished": versions["date"],
        "license": "Benchmarks and model output keep the terms of their sources.",
        "hasPart": [{"@id": part} for part in parts],
    }
    descriptor = {
        "@id": "ro-crate-metadata.json",
        "@type": "CreativeWork",
        "conformsTo": {"@id": "https://w3id.org/ro/crate/1.1"},
        "about": {"@id": "./"},
    }
    files = [{"@id": part, "@type": "Dataset" if part.endswith("/") else "File"} for part in parts]
    return {"@context": "https://w3id.org/ro/crate/1.1/context", "@graph": [descriptor, root, *files]}


def _add(archive: zipfile.ZipFile, name: str, content: Path | bytes) -> str:
    """Add an entry with a fixed date and mode, and return its SHA-256."""
    entry = zipfile.ZipInfo(name)
    entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
    entry.file_size = len(content) if isinstance(content, bytes) else content.stat().st_size
    sha256 = hashlib.sha256()
    with (
        io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as source,
        archive.open(entry, "w") as sink,
    ):
        while block := source.read(1 << 20):
            sha256.update(block)
            sink.write(block)
    return sha256.hexdigest()


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1, sort_keys=True).encode() + b"\n"
