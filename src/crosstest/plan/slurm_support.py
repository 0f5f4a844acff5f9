"""What crosstest refuses on SLURM, since it could not follow the jobs."""

import os
import re
from importlib.metadata import version

from crosstest.errors import InputError

PLUGIN = "snakemake-executor-plugin-slurm"
TESTED_VERSION = "2.8.0"  # scripts/watch_slurm.py replaces some of its private methods

_ARRAYS = re.compile(r"""slurm[-_]array[-_]jobs(?!": (null|false|""))|--array\b|SBATCH_ARRAY_INX""")
# The resources `cluster`, `clusters` and `slurm_cluster`, but not crosstest's own `cluster: true`.
_CLUSTERS = re.compile(
    r"""\b(slurm_)?clusters?(=|": (?!true|false|null))|--clusters?\b|(?<=[\s"'=])-M|SBATCH_CLUSTERS"""
)


def check_plugin() -> None:
    if (installed := version(PLUGIN)) != TESTED_VERSION:
        raise InputError(
            f"crosstest works with {PLUGIN} {TESTED_VERSION}, and {installed} is installed. "
            f"Run `pip install {PLUGIN}=={TESTED_VERSION}`."
        )


def check_options(options: str, place: str) -> None:
    """Refuse array jobs and other clusters, in `options` (a profile or resources, as JSON) and in the environment."""
    variables = " ".join(name for name in ("SBATCH_ARRAY_INX", "SBATCH_CLUSTERS") if os.environ.get(name))
    for text, where in ((options, place), (variables, "The environment")):
        if found := _ARRAYS.search(text):
            raise InputError(f"{where}: remove `{found[0]}`. crosstest cannot follow array jobs, and needs none.")
        if found := _CLUSTERS.search(text):
            name = found[0].rstrip('=": ')
            raise InputError(
                f"{where}: remove `{name}`. crosstest cannot follow jobs on another cluster. "
                "Run it on that cluster's login node."
            )
