"""Snakemake's own command, made quick to start and end on one machine. It is no stage: `crosstest run` starts it."""

import gc
import pkgutil
import runpy
import sys
import threading
from importlib import import_module

from crosstest.plan.warm_starts import start_servers


def import_snakemake() -> None:
    """Without what a run on one machine never uses. Snakemake does without each if it cannot be imported."""
    sys.modules.update(dict.fromkeys(["numpy", "pandas", "snakemake.report"]))  # type: ignore[arg-type]
    iter_modules = pkgutil.iter_modules
    modules = [each for each in iter_modules() if not each.name.startswith("snakemake_executor_plugin_")]
    pkgutil.iter_modules = lambda: iter(modules)  # type: ignore[assignment,misc]
    import_module("snakemake.cli")  # this collects the executors
    import_module("yte")  # which reads the profile
    pkgutil.iter_modules = iter_modules
    del sys.modules["numpy"]


if __name__ == "__main__":
    gc.set_threshold(1_000_000)  # starting makes as many objects, nearly all of which stay
    import_module("crosstest.plan.workflow")  # once, for both Snakemake and the servers
    start_servers()
    import_snakemake()
    try:
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    finally:
        # Its scheduler leaves a timer of one second, for which Python would wait.
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.cancel()
