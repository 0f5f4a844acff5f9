import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from crosstest.sandbox.containers.images import ensure_image
from crosstest.system.files import PACKAGE, WORKFLOW

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", default=bool(os.environ.get("CI")), help="run the slow tests too")
    parser.addoption("--by-hand", action="store_true", help="run the tests that CI leaves out too")


def pytest_collection_modifyitems(config, items):
    # The workflow's tests are the longest, and would otherwise leave one process to finish alone.
    items.sort(key=lambda item: item.path.parent.name != "workflow")
    for marker, flag in (("slow", "--slow"), ("by_hand", "--by-hand")):
        for item in () if config.getoption(flag) else items:
            if item.get_closest_marker(marker):
                item.add_marker(pytest.mark.skip(reason=f"pass {flag} to run it"))


@pytest.fixture(scope="session")
def data():
    """The folder of public benchmark files."""
    if not os.environ.get("CROSSTEST_DATA"):
        pytest.skip("needs the public data: set CROSSTEST_DATA to its folder")
    return Path(os.environ["CROSSTEST_DATA"])


@pytest.fixture(scope="module")
def site():
    """A copy of crosstest and a cache that any user can read, with awkward characters in their path."""
    with tempfile.TemporaryDirectory(prefix="a site ") as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copytree(PACKAGE, folder / "crosstest")
        shutil.copytree(WORKFLOW / "envs", folder / "crosstest/workflow/envs", dirs_exist_ok=True)
        root = ensure_image("base").root
        link = os.link if root.stat().st_dev == folder.stat().st_dev else shutil.copy2
        unused = shutil.ignore_patterns("scipy*", "sympy", "mpmath", "include", "share", "tests", "idlelib", "t[ck]*8*")
        shutil.copytree(root, folder / "cache/images" / root.name, symlinks=True, ignore=unused, copy_function=link)
        for writable in (folder / "tmp", folder / "stores"):
            writable.mkdir()
            writable.chmod(0o1777)
        yield folder
