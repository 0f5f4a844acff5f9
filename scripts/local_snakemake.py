"""Snakemake's own command, without the executors of clusters. It is no stage: `crosstest run` starts it.

Snakemake imports every plugin that it finds, and SLURM's imports pandas, which a run on one machine would wait for.
"""

import gc
import pkgutil
import runpy
import sys
from importlib import import_module
from unittest.mock import patch

if __name__ == "__main__":
    gc.set_threshold(100_000)  # starting makes a million objects, nearly all of which stay
    sys.modules["pandas"] = None  # type: ignore[assignment]  # or Snakemake imports it, in case a param is a data frame
    modules = [each for each in pkgutil.iter_modules() if not each.name.startswith("snakemake_executor_plugin_")]
    with patch("pkgutil.iter_modules", lambda: modules):
        import_module("snakemake.cli")  # this collects the executors
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
