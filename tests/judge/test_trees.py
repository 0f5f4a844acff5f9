import ast

import pytest

from crosstest.judge.shortcuts.purity import survey
from crosstest.judge.trees import tree_key
from crosstest.sandbox.container import HARNESS


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("x = [1,2]  # note", "x = [\n  1, 0x2,\n]", True),
        ("x = 'a'", 'x = "a"', True),
        ("x = 1", "x = 1.0", False),
        ("x = 1", "x = True", False),
        ("x = 'a'", "x = b'a'", False),
        ("x = ['a', 'b']", "x = [\"a' ='b\"]", False),
        ("x[1:]", "x[:1]", False),
        ("{**a, b: c}", "{b: c, **a}", False),
        ("if a:\n  b\nc", "if a:\n  b\n  c", False),
        ("try: a\nexcept E: b\nelse: c", "try: a\nexcept E: b\nfinally: c", False),
        ("def f(a, /): pass", "def f(a): pass", False),
        ("sys.maxsize", "sys.float_info", False),
        ("import inspect", "import inspect  # which can read this", False),
        ("def f(:", "def  f(:", False),
    ],
)
def test_keys_follow_the_tree(first, second, same):
    assert (tree_key(first) == tree_key(second)) == same


@pytest.mark.parametrize(
    ("source", "pure"),
    [
        ("import math, re\nfrom typing import *\nre.compile('x')", True),
        ("import sys\nsys.setrecursionlimit(sys.maxsize)", True),
        ("class A:\n    def __init__(self): self._x = 1", True),
        ("assert ____.___(f.__doc__).__eq__(1)", True),
        ("____._os", False),
        ("import os", True),
        ("import os\nos.sep", False),
        ("from os import *", False),
        ("import sys\nsys.modules", False),
        ("import sys as s\ns.maxsize", False),
        ("from sys import modules\nmodules", False),
        ("import typing\ntyping.sys", False),
        ("from random import _os as x\nx", False),
        ("math.pi = 3", False),
        ("().__class__", False),
        ("g = open", False),
        ("import numpy as np\nnp.linalg.norm(np.arange(3))", True),
        ("import pandas as pd\npd.DataFrame().set_index('a').to_dict()", True),
        ("import numpy as np\nnp.seterr(all='raise')", False),
        ("import pandas as pd\npd.DataFrame().to_csv('a')", False),
        ("from pandas import set_option\nset_option('a', 1)", False),
        ("from numpy import *", False),
        ("class A:\n    def __del__(self): pass", False),
    ],
)
def test_what_may_share_a_process(source, pure):
    assert survey(source).traits().pure == pure


def test_an_import_counts_when_other_code_can_use_it():
    assert not survey("import os").traits(frozenset({"os"})).pure


def test_the_harness_is_python_3_10():
    for path in HARNESS.rglob("*.py"):
        assert ast.parse(path.read_text(), feature_version=(3, 10)).body
