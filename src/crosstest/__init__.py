"""Run every sampled program against every sampled test, and measure how much the tests help.

`load` reads a finished study (docs/data.md), and `Judge` runs programs with no study (docs/library.md).
The other names score selectors on verdicts (docs/selectors.md).
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crosstest.analysis.evidence import Evidence
    from crosstest.analysis.picking import pass_at_k, pick_chances
    from crosstest.analysis.selectors import SELECTORS, score_programs
    from crosstest.analysis.statistics import Interval, interval
    from crosstest.archive.load import load
    from crosstest.library.judge import Judge

_MODULES = {
    "SELECTORS": "analysis.selectors",
    "Evidence": "analysis.evidence",
    "Interval": "analysis.statistics",
    "Judge": "library.judge",
    "interval": "analysis.statistics",
    "load": "archive.load",
    "pass_at_k": "analysis.picking",
    "pick_chances": "analysis.picking",
    "score_programs": "analysis.selectors",
}
__all__ = [
    "SELECTORS",
    "Evidence",
    "Interval",
    "Judge",
    "interval",
    "load",
    "pass_at_k",
    "pick_chances",
    "score_programs",
]


def __getattr__(name: str) -> object:
    # Every job imports this package, and most need no NumPy.
    if name not in _MODULES:
        raise AttributeError(f"module 'crosstest' has no attribute {name!r}")
    if name == "Judge":
        import_module("crosstest.system.linux").require_linux()
    return getattr(import_module(f"crosstest.{_MODULES[name]}"), name)
