import shutil
import subprocess
import sys

import pytest

from crosstest.errors import InputError
from crosstest.system import user_code
from crosstest.system.files import file_sha256
from crosstest.system.user_code import bundle, fingerprint, load_module

HERE = "import sys, importlib, json\nfrom pathlib import Path\nhere = Path(__file__).resolve().parent\n"
# What mine.py says, and the files that lead it to print 7. The last holds the 7.
WAYS = {
    "plain": ("from helper import x", {"helper.py": "x = 7"}),
    "in a function": ("def f():\n import helper\n return helper.x\nx = f()", {"helper.py": "x = 7"}),
    "in a circle": ("from a import x", {"a.py": "from b import x", "b.py": "import a\nx = 7"}),
    "package": (
        "from p import x",
        {"p/__init__.py": "from .q.a import x", "p/q/a.py": "from .. import b\nx = b.x", "p/b.py": "x = 7"},
    ),
    "namespace": ("import p.a\nx = p.a.x", {"p/a.py": "x = 7"}),
    "by name": ("x = importlib.import_module('helper').x", {"helper.py": "x = 7"}),
    "by a made name": ("x = importlib.import_module(f'p.v{1}').x", {"p/v1.py": "x = 7"}),
    "added folder": ("sys.path.insert(0, str(here / 'lib'))\nfrom helper import x", {"lib/helper.py": "x = 7"}),
    "folder above": ("sys.path.append(str(here.parent))\nfrom helper import x", {"../helper.py": "x = 7"}),
    "absolute folder": ("sys.path.append('FAR')\nfrom helper import x", {"../../far/helper.py": "x = 7"}),
    "data": ("x = json.loads((here / 'data' / 'w.json').read_text())", {"data/w.json": "7"}),
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(("code", "needed"), WAYS.values(), ids=WAYS)
def test_a_bundle_runs_elsewhere_and_its_fingerprint_follows_only_what_is_needed(tmp_path, code, needed):
    home, copy = tmp_path / "own" / "project" / "study", tmp_path / "copy" / "0"
    code = code.replace("FAR", str(tmp_path / "own" / "far"))
    write(home, {"mine.py": f"{HERE}{code}\nprint(x)", **needed, "other/unused.py": "", "notes.txt": ""})
    files, before = bundle(home / "mine.py"), fingerprint(home / "mine.py")
    assert len(files) == 1 + len(needed)
    for name, path in files.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy / name)
    write(home, {"other/unused.py": "x = 1"})
    assert fingerprint(home / "mine.py") == before
    last = list(needed)[-1]
    write(home, {last: needed[last].replace("7", "8")})
    assert fingerprint(home / "mine.py") != before

    shutil.rmtree(tmp_path / "own")
    first = copy / next(iter(files))
    assert fingerprint(first, within=copy) == before
    assert subprocess.check_output([sys.executable, "-B", first], text=True) == "7\n"


def test_a_file_alone_keeps_the_hash_that_earlier_releases_recorded(tmp_path):
    write(tmp_path, {"mine.py": "import numpy, os.path\nfrom crosstest import load"})
    assert fingerprint(tmp_path / "mine.py") == file_sha256(tmp_path / "mine.py")


def test_two_files_cannot_take_each_others_module(tmp_path, monkeypatch):
    monkeypatch.setattr(user_code, "_loaded", {})
    monkeypatch.setattr(sys, "path", list(sys.path))
    for n in "12":
        write(tmp_path / n, {"mine.py": "from their_own import x", "their_own.py": f"x = {n}"})
    assert load_module(str(tmp_path / "1" / "mine.py")).x == 1
    with pytest.raises(InputError, match="both imported as their_own"):
        load_module(str(tmp_path / "2" / "mine.py"))
