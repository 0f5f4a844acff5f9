"""Checks that span sections, and defaults that depend on other keys."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from crosstest.analysis.settings import Selection, own_selector
from crosstest.datasets.benchmarks import BENCHMARKS
from crosstest.datasets.settings import Dataset, Examples
from crosstest.errors import Key, StudyError, suggest
from crosstest.generation.models import Model
from crosstest.records.section import HUB, PUBLIC
from crosstest.study.whole import Study

BaseOf = Callable[[Key], Path]

# Names become file names, wildcards and arguments of sbatch.
NAME = r"\w[\w.+-]{0,79}"


def resolve(study: Study, base_of: BaseOf) -> Study:
    """The study with absolute paths and nothing left implicit. `base_of` gives the folder that a key's path is in."""
    if not re.fullmatch(r"[^./\0-\x1f][^/\0-\x1f]{0,59}", study.name):
        raise StudyError(
            ("name",), f"{study.name!r} cannot name a folder. Use 1 to 60 characters, with no `/` or first dot."
        )
    _check_distinct(("seeds",), study.seeds)
    _check_distinct(("selection", "k"), study.selection.k)
    if study.baseline is not None and study.baseline not in study.models:
        raise StudyError(
            ("baseline",), f"the study has no model {study.baseline!r}. {suggest(study.baseline, study.models)}"
        )
    if study.max_cost is not None and not any(model.price for model in study.models.values()):
        raise StudyError(
            ("max_cost",), "no model has a `price`, so nothing would be counted. Give each paid model one."
        )
    study = study.model_copy(
        update={
            "baseline": study.baseline or next(iter(study.models)),
            "store": study.store and str((base_of(("store",)) / Path(study.store).expanduser()).resolve()),
            "selection": _selection(study, base_of),
            "datasets": {name: _dataset(name, study, base_of) for name in sorted(study.datasets)},
            "models": {name: _model(name, study, base_of) for name in sorted(study.models)},
        }
    )
    for name in study.datasets.keys() - {dataset for dataset, _ in study.pairs}:
        raise StudyError(("datasets", name), "no model is used on it. Remove it, or add it to a model's `datasets`.")
    return study.located(partial(_existing, base_of=base_of))


def _selection(study: Study, base_of: BaseOf) -> Selection:
    key, entries = ("selection", "selectors"), list(study.selection.selectors or ())
    for index, entry in enumerate(entries):
        if own := own_selector(entry):
            entries[index] = f"{_existing((*key, index), own[0], base_of)}:{own[1]}"
    _check_distinct(key, [entry.rpartition(":")[2] for entry in entries])
    if "likelihood" in entries and not any(model.logprobs or model.imported for model in study.models.values()):
        raise StudyError(key, "`likelihood` needs log-probabilities. Set `logprobs: true` for a model.")
    return study.selection.model_copy(update={"selectors": entries or None})


def _dataset(name: str, study: Study, base_of: BaseOf) -> Dataset:
    dataset, key = study.datasets[name], ("datasets", name)
    _check_name(key, name)
    if dataset.path is not None:
        if dataset.benchmark:
            raise StudyError(key, "has both `benchmark` and `path`. Keep one; a file's format is recognised.")
        return dataset.model_copy(update={"path": _tasks_path((*key, "path"), dataset.path, base_of)})
    if dataset.columns:
        raise StudyError((*key, "columns"), "is for a dataset with a `path`. Give one, or remove this.")
    benchmark = dataset.benchmark or name
    if benchmark not in BENCHMARKS:
        raise StudyError(key, f"unknown dataset. {suggest(name, BENCHMARKS)} Your own tasks need a `path`.")
    examples = dataset.examples or (Examples() if BENCHMARKS[benchmark].examples else None)
    return dataset.model_copy(update={"benchmark": benchmark, "examples": examples})


def _model(name: str, study: Study, base_of: BaseOf) -> Model:
    model, key = study.models[name], ("models", name)
    _check_name(key, name)
    _check_known((*key, "datasets"), model.datasets or [], study.datasets)
    if model.tests_from is not None:
        _check_lender((*key, "tests_from"), name, model.tests_from, study)
    update: dict[str, Any] = {"origin": None}
    for field in ("samples", "tests", "path"):
        if (source := getattr(model, field)) is not None:
            update[field] = _existing((*key, field), source, base_of)
    if model.served and model.model:
        local = base_of((*key, "model")) / Path(model.model).expanduser()
        if model.model.startswith(("/", ".", "~")) or (local / "config.json").is_file():
            update["model"] = _existing((*key, "model"), model.model, base_of)
    if model.serve_args:
        update["serve_args"] = [_anchored(word, base_of((*key, "serve_args"))) for word in model.serve_args]
    if model.sampling:
        update["sampling"] = study.sampling.model_copy(update=model.sampling.model_dump(exclude_unset=True))
    return model.model_copy(update=update)


def _check_lender(key: Key, name: str, lender: str, study: Study) -> None:
    if lender not in study.models:
        raise StudyError(key, f"the study has no model {lender!r}. {suggest(lender, study.models)}")
    model = study.models[lender]
    sampling = model.sampling if model.sampling and "suites" in model.sampling.model_fields_set else study.sampling
    if model.tests_from or not ((model.tests or model.path) if model.imported else sampling.suites):
        raise StudyError(key, f"{lender} has no suites of its own. Name a model that has.")
    for dataset in sorted(set(study.datasets_of(name)) - set(study.datasets_of(lender))):
        raise StudyError(key, f"{lender} is not used on {dataset}. Give the two models the same `datasets`.")


def _anchored(argument: str, base: Path) -> str:
    """A server starts in the results folder, so a path that is relative to the study file is made absolute."""
    start, equals, value = argument.rpartition("=")
    relative = re.search("[./]", value) and not value.startswith("/")
    if relative and os.path.exists(base / value):  # noqa: PTH110 (an inline template is too long a name)
        return f"{start}{equals}{(base / value).resolve()}"
    return argument


def _tasks_path(key: Key, source: str, base_of: BaseOf) -> str:
    if source.startswith(HUB):
        return source
    from crosstest.datasets.sources import is_pattern, matches

    path = (base_of(key) / Path(source).expanduser()).resolve()
    return str(path) if is_pattern(path) and matches(path) else _existing(key, source, base_of)


def _existing(key: Key, source: str, base_of: BaseOf) -> str:
    if source.startswith(PUBLIC):
        return source
    path = (base_of(key) / Path(source).expanduser()).resolve()
    if not source or not path.exists():
        raise StudyError(key, f"{path} does not exist. Paths are relative to {base_of(key).resolve()}; check this one.")
    return str(path)


def _check_name(key: Key, name: str) -> None:
    if not re.fullmatch(NAME, name):
        raise StudyError(key, f"{name!r} cannot name a file. Use up to 80 letters, digits and `_ . + -`.")


def _check_distinct(key: Key, values: Sequence[object]) -> None:
    for index, value in enumerate(values):
        if value in values[:index]:
            raise StudyError((*key, index), "repeats an earlier entry. Remove it.")


def _check_known(key: Key, names: Sequence[str], known: Iterable[str]) -> None:
    for index, name in enumerate(names):
        if name not in known:
            raise StudyError((*key, index), f"the study has no {name!r}. {suggest(name, known)}")
