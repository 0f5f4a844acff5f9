"""Reading a study file: YAML, overrides and validation, with every mistake traced to its line."""

import re
from collections.abc import Sequence
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from crosstest.errors import InputError, Key, StudyError, suggest
from crosstest.experiments import MODEL_LISTS
from crosstest.sandbox.settings import Execution
from crosstest.study.resolving import resolve
from crosstest.study.sweeps import expand
from crosstest.study.whole import Study
from crosstest.study.yaml import line_of, parse_yaml
from crosstest.system.files import WORKFLOW
from crosstest.system.rows import read_text


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted((WORKFLOW / "config").glob("*.yaml"))}


def find_study(name: str) -> Path:
    """The file of a study given by path, by folder or by shipped name."""
    path = Path(name).expanduser()
    for candidate in (path, shipped_studies().get(name), path / "study.yaml"):
        if candidate and candidate.is_file():
            return candidate
    raise InputError(f"{name}: no such study file or shipped study. {suggest(name, shipped_studies())}")


def load_study(path: Path, overrides: Sequence[str] = (), defaults: dict[str, Any] | None = None) -> Study:
    """Read and resolve a study file. Each override is `key.path=value`, with the value in YAML."""
    text = read_text(path)
    settings = parse_yaml(text, str(path))
    if not isinstance(settings, dict):
        raise InputError(f"{path}:1: a study needs `datasets` and `models`. `crosstest init DIR` writes an example.")
    settings |= {key: value for key, value in (defaults or {}).items() if settings.get(key) is None}
    settings.setdefault("name", path.stem.lstrip(".")[:60] or "study")
    return build_study(settings, overrides, path.parent, str(path), text)


def build_study(settings: dict[str, Any], overrides: Sequence[str], base: Path, origin: str, text: str = "") -> Study:
    """Validate settings whose paths are relative to `base`. `origin` and `text` locate mistakes."""
    overridden = {_override(settings, override): override.partition("=")[0] for override in overrides}
    written: dict[Key, Key] = {}
    try:
        try:
            if _has_sweeps(settings):
                written = expand(settings)
            study = Study.model_validate(settings)
        except ValidationError as invalid:
            raise _explain(invalid.errors(), settings) from None
        return resolve(study, lambda key: Path() if _set_by(key, overridden) else base)
    except StudyError as error:
        # A mistake in a point of a sweep is shown where the user wrote it.
        for new, old in written.items():
            if error.key[: len(new)] == new or (len(error.key) > 2 and new[: len(error.key)] == error.key):
                error.key = old if "sweep" in old else old + error.key[len(new) :]
                break
        if flag := _set_by(error.key, overridden):
            place = f"--set {flag}"
        else:
            place = f"{origin}:{line_of(text, error.key)}" if text else origin
        raise InputError(f"{place}: {'.'.join(map(str, error.key))}: {error.problem}") from None


def _has_sweeps(settings: dict[str, Any]) -> bool:
    """False too if the models are so malformed that validation must speak first."""
    models = settings.get("models")
    if not isinstance(models, dict) or not all(isinstance(model, dict) for model in models.values()):
        return False
    sweeps = [model["sweep"] for model in models.values() if model.get("sweep")]
    shaped = all(isinstance(each, dict) and all(isinstance(v, list) and v for v in each.values()) for each in sweeps)
    return bool(sweeps) and shaped and all(isinstance(settings.get(name) or {}, dict) for name, _ in MODEL_LISTS)


def execution_from(overrides: Sequence[str]) -> Execution:
    """The default execution settings with overrides, for commands that read no study file."""
    for override in overrides:
        if not override.startswith("execution."):
            raise InputError(f"--set {override.partition('=')[0]}: only `execution` keys apply here. Remove it.")
    return load_study(shipped_studies()["starter"], ["execution={}", *overrides]).execution


def _override(settings: dict[str, Any], override: str) -> Key:
    dotted, equals, value = override.partition("=")
    if not equals or not dotted:
        raise InputError(f"--set {override}: write it as key.path=value, such as sampling.programs=20.")
    parts, key = dotted.split("."), list[str | int]()
    inner: Any = settings
    while True:
        step: str | int
        if isinstance(inner, dict):
            # A name may hold dots, as in models.qwen2.5.gpus.
            size = next((n for n in range(len(parts), 0, -1) if ".".join(parts[:n]) in inner), 1)
            step, parts = ".".join(parts[:size]), parts[size:]
            inner.setdefault(step, None)
        elif isinstance(inner, list) and parts[0].isdecimal() and int(parts[0]) < len(inner):
            step = int(parts.pop(0))
        else:
            raise InputError(f"--set {dotted}: {'.'.join(map(str, key))} has no {parts[0]!r}. Set it as a whole.")
        key.append(step)
        if not parts:
            inner[step] = parse_yaml(value, f"--set {dotted}", str(step))
            return tuple(key)
        if inner[step] is None:
            inner[step] = {}
        inner = inner[step]


def _set_by(key: Key, overridden: dict[Key, str]) -> str | None:
    return next((flag for other, flag in reversed(overridden.items()) if key[: len(other)] == other), None) or next(
        (flag for other, flag in overridden.items() if len(key) > 1 and other[: len(key)] == key), None
    )


def _explain(errors: list[ErrorDetails], settings: dict[str, Any]) -> StudyError:
    # A mistyped key also leaves the right one missing, and the first is the cause.
    error = min(errors, key=lambda error: error["type"] != "extra_forbidden")
    key = error["loc"]
    if error["type"] == "extra_forbidden":
        return StudyError(key, f"unknown key. {suggest(str(key[-1]), _section_at(key[:-1]).model_fields)}")
    if error["type"] == "missing":
        return StudyError(key, "this key is required. Add it.")
    if error["type"] == "value_error":
        return StudyError(key, str(error["ctx"]["error"]))
    key = _present(key, settings)
    if error["type"] == "literal_error":
        known = re.findall(r"'([^']*)'", error["ctx"]["expected"])
        return StudyError(key, f"unknown value {error['input']!r}. {suggest(str(error['input']), known)}")
    if error["type"] in ("model_type", "dict_type"):
        return StudyError(key, "should hold `key: value` pairs. Write them, or {} for none.")
    if error["type"] == "list_type":
        return StudyError(key, "should be a list. Write it in square brackets.")
    if error["type"] == "too_short":
        return StudyError(key, "is empty. Give it at least one entry.")
    wanted = [other["msg"].removeprefix("Input should be ") for other in errors if other["loc"][: len(key)] == key]
    return StudyError(key, f"cannot be {error['input']!r:.60}. It should be {', or '.join(wanted)}.")


def _present(key: Key, value: Any) -> Key:
    """A key without the names of union members that Pydantic appends."""
    for size, step in enumerate(key):
        if not (isinstance(value, dict) and step in value) and not (isinstance(value, list) and isinstance(step, int)):
            return key[:size]
        value = value[step]  # type: ignore[index]
    return key


def _section_at(key: Key) -> type[BaseModel]:
    kind: Any = Study
    for step in key:
        kind = get_args(kind)[-1] if get_origin(kind) in (dict, list) else kind.model_fields[step].annotation
        if get_origin(kind) in (Union, UnionType):
            kind = get_args(kind)[0]
    section: type[BaseModel] = kind
    return section
