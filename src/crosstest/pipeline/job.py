"""What every script does: take a rule's arguments, call one stage, and record how it failed."""

import gc
import inspect
import json
import logging
import os
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_origin

from pydantic import validate_call

from crosstest.errors import InputError, JobError
from crosstest.system import progress
from crosstest.system.files import write_text
from crosstest.system.processes import end_with_parent


def run(stage: Callable[..., object], then: Callable[..., None] | None = None) -> None:
    """Call a stage as its rule says (rules/common.smk). `then` is called next, with the stage's result first."""
    log, cores, parent = sys.argv[1:]
    # SLURM cancels with SIGTERM. Unwinding as for Ctrl-C saves the store and stops engines and containers.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, _interrupt_once)
    os.environ["CROSSTEST_CORES"] = cores
    progress.report_to(Path(log).parent / "progress" / f"{Path(log).stem}.json")
    failure = Path(log).parent / "failures" / Path(log).name
    try:
        end_with_parent(int(parent), signal.SIGTERM)
        logging.basicConfig(format="%(message)s", handlers=[logging.StreamHandler(), logging.FileHandler(log)])
        logging.getLogger("crosstest").setLevel(logging.INFO)
        failure.unlink(missing_ok=True)
        # Stages build millions of small objects with few cycles, and what is imported by now stays to the end.
        gc.freeze()
        gc.set_threshold(50_000)
        job = json.load(sys.stdin)
        calls = [(function, _arguments(function, job)) for function in (stage, then) if function]
        if unused := job["arguments"].keys() - {name for _, arguments in calls for name in arguments}:
            raise TypeError(f"The rule names {', '.join(sorted(unused))}, which its stage does not take.")
        results: list[object] = []
        for function, arguments in calls:
            results = [validate_call(function)(*results, **arguments)]
        if "store" in job["arguments"] and not then:
            from crosstest.store.sharing import save_used

            save_used(Path("work", "used", f"{Path(log).stem}.json"))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        expected = isinstance(error, InputError | JobError | OSError)
        message = str(error) if expected else traceback.format_exc().rstrip()
        if not isinstance(error, InputError):
            message = f"{Path(log).stem} failed: {message}"
        try:
            with Path(log).open("a") as file:
                traceback.print_exc(file=file)
            write_text(failure, json.dumps({"message": message, "mistake": isinstance(error, InputError)}))
        except OSError:
            print(message, file=sys.stderr)
        sys.exit(1)


def _arguments(function: Callable[..., object], job: dict[str, dict[str, Any]]) -> dict[str, Any]:
    arguments = {}
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        if name in (given := job["wildcards"] | job["arguments"]):
            value = given[name]
            if get_origin(parameter.annotation) is dict and isinstance(value, list):
                keys = (job["keys"][path] for path in value)
                value = dict(zip((tuple(key) if isinstance(key, list) else key for key in keys), value, strict=True))
            arguments[name] = value
    return arguments


def _interrupt_once(*_: object) -> None:
    # The scheduler and the parent's end both send the signal, and the second must not cut the clean-up short.
    signal.signal(signal.SIGTERM, lambda *_: None)
    signal.raise_signal(signal.SIGINT)
