"""Rewards for TRL and verl: 1 if a completion passes its task's whole hidden test, and else 0. See docs/library.md."""

import json
import logging
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from crosstest.errors import InputError
from crosstest.library.judge import Judge
from crosstest.library.results import JudgeResult
from crosstest.library.trainers import text_of, trl_task, verl_task

__all__ = ["compute_score", "trl_reward"]

_NOT_COLUMNS = ("completion_ids", "environments")  # TRL's own lists

log = logging.getLogger(__name__)
_verl_task = lru_cache(maxsize=16)(verl_task)  # a prompt's completions come together


def trl_reward(
    prompts: Sequence[Any],
    completions: Sequence[Any],
    *,
    accept_unprotected: bool = False,
    execution: Mapping[str, Any] | None = None,
    **columns: Any,
) -> list[float]:
    """For TRL's `reward_funcs`. The data set's columns are the task. `execution` has the settings of a `Judge`."""
    lists = {
        name: values
        for name, values in columns.items()
        if isinstance(values, list | tuple) and len(values) == len(completions) and name not in _NOT_COLUMNS
    }
    pairs = (
        (trl_task(prompt, {name: values[at] for name, values in lists.items()}), text_of(completion, "assistant"))
        for at, (prompt, completion) in enumerate(zip(prompts, completions, strict=True))
    )
    return [_reward(result, accept_unprotected) for result in _judge(**execution or {}).run_many(pairs)]


def compute_score(
    data_source: str,
    solution_str: str,
    ground_truth: str | Mapping[str, Any],
    extra_info: Mapping[str, Any] | None = None,
    *,
    accept_unprotected: bool = False,
    execution: Mapping[str, Any] | None = None,
    **_: Any,
) -> float:
    """For verl's `custom_reward_function`. `ground_truth` holds the tests, or a whole task."""
    text = ground_truth if isinstance(ground_truth, str) else json.dumps(ground_truth, default=lambda a: a.tolist())
    task = _verl_task(str(data_source or "the task"), text)
    return _reward(_judge(**execution or {}).run(task, solution_str), accept_unprotected)


def _reward(result: JudgeResult, accept_unprotected: bool) -> float:
    if not result.readable:
        raise InputError(result.message)
    if result.passed is None:  # all of the task's completions get the same, so none is favoured
        _warn_once(result.message)
        return 0.0
    if not (result.protected or accept_unprotected):
        raise InputError(
            "A task's hidden test has to run in the program's own process, so a model could learn to forge its "
            "verdict. Keep only the tasks for which `Judge().run(task, '').protected` is true, or write the test as "
            "assertions on calls with plain values. To train on it all the same, pass accept_unprotected=True."
        )
    return float(result.passed)


@cache
def _judge(**settings: Any) -> Judge:
    """It stays warm until the process ends."""
    return Judge(**settings)


@lru_cache(maxsize=1024)
def _warn_once(reason: str) -> None:
    log.warning("Every completion gets a reward of 0: %s", reason)
