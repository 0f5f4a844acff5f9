"""A model with a `sweep` becomes one model for each combination of its values."""

import copy
import json
import re
from itertools import islice, product
from typing import Any

from crosstest.errors import Key, StudyError
from crosstest.experiments import MODEL_LISTS

MOST_POINTS = 200


def expand(settings: dict[str, Any]) -> dict[Key, Key]:
    """Change a study's settings in place. Return, for a key of each new model, the key that the user wrote for it."""
    models: dict[str, Any] = {}
    written: dict[Key, Key] = {}
    made: dict[str, list[str]] = {}
    for name, model in settings["models"].items():
        sweep = model.get("sweep") or {}
        combinations = list(islice(product(*map(_labelled, sweep.values())), MOST_POINTS + 1))
        if len(combinations) > MOST_POINTS:
            raise StudyError(("models", name, "sweep"), f"makes over {MOST_POINTS} models. Give fewer values.")
        for combination in combinations:
            point, new = copy.deepcopy({key: value for key, value in model.items() if key != "sweep"}), name
            for dotted, (label, _) in zip(sweep, combination, strict=True):
                new += f"-{dotted.rpartition('.')[2]}-{label}"
            for dotted, (_, value) in zip(sweep, combination, strict=True):
                _set(point, dotted, value, ("models", name, "sweep", dotted))
                written["models", new, *dotted.split(".")] = ("models", name, "sweep", dotted)
            if sweep:
                point["point"] = {
                    "of": name,
                    "values": {key: label for key, (label, _) in zip(sweep, combination, strict=True)},
                }
                written["models", new] = ("models", name)
            if new in models or (sweep and new in settings["models"]):
                raise StudyError(("models", name), f"two models would be named {new!r}. Remove a value, or rename one.")
            models[new] = point
            made.setdefault(name, []).append(new)
    settings["models"] = models
    if settings.get("baseline") in made:
        settings["baseline"] = made[settings["baseline"]][0]
    for section, key in MODEL_LISTS:
        if names := (settings.get(section) or {}).get(key):
            settings[section][key] = [point for name in names for point in made.get(name, [name])]
    return written


def _labelled(values: list[Any]) -> list[tuple[str, Any]]:
    """A value is its own label if all are short and can be part of a file's name. Otherwise they are numbered."""
    texts = [value if isinstance(value, str) else json.dumps(value) for value in values]
    for labels in (texts, [text.rpartition("/")[2] for text in texts]):
        if all(re.fullmatch(r"[\w.+-]{1,40}", label) for label in labels) and len(set(labels)) == len(set(texts)):
            return list(zip(labels, values, strict=True))
    return [(str(number), value) for number, value in enumerate(values, 1)]


def _set(model: dict[str, Any], dotted: str, value: Any, key: Key) -> None:
    *path, last = dotted.split(".")
    for step in path:
        model[step] = model.get(step) or {}
        if not isinstance(model := model[step], dict):
            raise StudyError(key, f"`{step}` has no keys of its own. Sweep it as a whole.")
    model[last] = value
