"""Load this folder as a package, wherever it is mounted, and serve requests."""

import importlib
import os
import sys
from types import ModuleType

if __name__ == "__main__":
    package = ModuleType("crosstest_harness")
    package.__path__ = [os.path.dirname(__file__)]
    sys.modules[package.__name__] = package
    sys.path[:] = [folder for folder in sys.path if folder not in package.__path__]
    importlib.import_module("crosstest_harness.supervisor").main()
